package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP socket on a non-blocking channel, which an interrupt therefore never closes. */
final class NioSocket implements TcpSocket {
  private static final Logger LOG = LoggerFactory.getLogger(NioSocket.class);

  private final SocketChannel channel;
  private final InetSocketAddress remote;
  private final @Nullable TcpMarker marker;
  private Reactor.@Nullable Watch watch;
  private IntConsumer handler = _ -> {};
  private boolean detached;
  private InetSocketAddress local = new InetSocketAddress(0);

  /** A socket that is the {@code programsOwn} keeps the options that the program gave it. */
  NioSocket(
      SocketChannel channel,
      InetSocketAddress remote,
      @Nullable TcpMarker marker,
      boolean programsOwn)
      throws IOException {
    this.channel = channel;
    this.remote = remote;
    this.marker = marker;
    try {
      if (!programsOwn) {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      }
      channel.configureBlocking(false);
      noteLocalAddress();
    } catch (IOException e) {
      NioNetwork.closeQuietly(channel);
      throw e;
    }
  }

  private void noteLocalAddress() throws IOException {
    if (channel.getLocalAddress() instanceof InetSocketAddress bound) {
      local = bound;
    }
  }

  @Override
  public void watch(Shard shard, IntConsumer newHandler) throws IOException {
    handler = newHandler;
    if (watch == null) {
      watch = shard.watch(channel, 0, ready -> handler.accept(ready));
    }
  }

  @Override
  public void interest(int operations) {
    if (watch != null) {
      watch.interest(operations);
    }
  }

  @Override
  public void bind(InetSocketAddress address) throws IOException {
    try {
      channel.bind(address);
    } catch (UnsupportedAddressTypeException e) {
      throw (BindException)
          new BindException("the local address is IPv6, and the peer's is IPv4").initCause(e);
    }
    noteLocalAddress();
  }

  @Override
  public boolean connect() throws IOException {
    boolean done;
    try {
      done =
          channel.isConnectionPending()
              ? channel.finishConnect()
              : channel.connect(remote) || channel.finishConnect();
    } catch (UnsupportedAddressTypeException e) {
      throw (SocketException)
          new SocketException("an IPv4 socket cannot reach an IPv6 address").initCause(e);
    }
    noteLocalAddress();
    return done;
  }

  @Override
  public InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public boolean optionAgreed() throws IOException {
    return marker != null && marker.wasAgreed(channel);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return channel.read(target);
  }

  @Override
  public int available() {
    try {
      return channel.socket().getInputStream().available();
    } catch (IOException _) {
      return 0; // The next read reports it.
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return channel.write(source);
  }

  @Override
  public void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  @Override
  public void resetOnClose() {
    try {
      channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    } catch (IOException e) {
      LOG.debug("cannot ask for a reset", e);
    }
  }

  @Override
  public Optional<SocketChannel> channel() {
    return Optional.of(channel);
  }

  @Override
  public void detach() {
    detached = true;
  }

  @Override
  public void close() {
    if (!detached) {
      NioNetwork.closeQuietly(channel);
    }
    unwatch();
  }

  @Override
  public void unwatch() {
    handler = _ -> {};
    if (watch != null) {
      watch.cancel();
      watch = null;
    }
  }
}
