package io.proverb.nio.channel;

import io.proverb.nio.select.Selectable;
import io.proverb.nio.select.Watchers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.nio.channels.SelectableChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's datagram channel behind one of ours. Its {@code disconnect} takes every key that it has
 * for one of the JDK's, so it cannot be in our selector itself.
 */
final class JdkDatagramChannel extends DatagramChannel implements Selectable {
  private final DatagramChannel jdk;
  private final Watchers watchers;
  private final Object adaptorLock = new Object();
  private @Nullable DatagramSocket adaptor;

  JdkDatagramChannel(StreamProvider provider, DatagramChannel jdk) {
    super(provider);
    this.jdk = jdk;
    watchers = provider.newWatchers();
  }

  /** An interrupt closes the JDK's channel, and this one must follow. */
  IOException followClose(IOException failure) throws IOException {
    if (!jdk.isOpen()) {
      close();
    }
    return failure;
  }

  @Override
  public @Nullable SocketAddress receive(ByteBuffer target) throws IOException {
    try {
      return jdk.receive(target);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int send(ByteBuffer source, SocketAddress target) throws IOException {
    try {
      return jdk.send(source, target);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    try {
      return jdk.read(target);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    try {
      return jdk.read(targets, offset, length);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    try {
      return jdk.write(source);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    try {
      return jdk.write(sources, offset, length);
    } catch (ClosedChannelException e) {
      throw followClose(e);
    }
  }

  @Override
  public DatagramChannel bind(@Nullable SocketAddress local) throws IOException {
    jdk.bind(local);
    return this;
  }

  @Override
  public DatagramChannel connect(SocketAddress remote) throws IOException {
    jdk.connect(remote);
    return this;
  }

  @Override
  public DatagramChannel disconnect() throws IOException {
    jdk.disconnect();
    return this;
  }

  @Override
  public <T> DatagramChannel setOption(SocketOption<T> option, T value) throws IOException {
    jdk.setOption(option, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    return jdk.getOption(option);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return jdk.supportedOptions();
  }

  @Override
  public boolean isConnected() {
    return jdk.isConnected();
  }

  @Override
  public @Nullable SocketAddress getLocalAddress() throws IOException {
    return jdk.getLocalAddress();
  }

  @Override
  public @Nullable SocketAddress getRemoteAddress() throws IOException {
    return jdk.getRemoteAddress();
  }

  @Override
  public MembershipKey join(InetAddress group, NetworkInterface via) throws IOException {
    return jdk.join(group, via);
  }

  @Override
  public MembershipKey join(InetAddress group, NetworkInterface via, InetAddress source)
      throws IOException {
    return jdk.join(group, via, source);
  }

  @Override
  public DatagramSocket socket() {
    synchronized (adaptorLock) {
      try {
        if (adaptor == null) {
          adaptor = new DatagramSocketAdaptor(this, jdk.socket());
        }
        return adaptor;
      } catch (SocketException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public SelectableChannel jdkChannel() {
    return jdk;
  }

  @Override
  public int readyOps(int interest) {
    return 0;
  }

  @Override
  public Watchers watchers() {
    return watchers;
  }

  @Override
  protected void implConfigureBlocking(boolean block) throws IOException {
    jdk.configureBlocking(block);
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    jdk.close();
  }
}
