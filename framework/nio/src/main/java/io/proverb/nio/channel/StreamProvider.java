package io.proverb.nio.channel;

import io.proverb.nio.select.LoopSelector;
import io.proverb.nio.select.Relay;
import io.proverb.nio.select.Watchers;
import io.proverb.sockets.StreamProfile;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/** Opens channels that use a stream profile for TCP, and the JDK's own for everything else. */
public final class StreamProvider extends SelectorProvider {
  final StreamProfile profile;
  final SelectorProvider jdk;
  final SocketPolicy policy;
  private final Relay relay;
  private volatile @Nullable StandardProtocolFamily defaultFamily;

  /** Makes a provider on top of {@code jdk}, which must be the one that Proverb itself uses. */
  public StreamProvider(StreamProfile profile, SelectorProvider jdk, SocketPolicy policy) {
    this.profile = profile;
    this.jdk = jdk;
    this.policy = policy;
    relay = new Relay(profile.proverb());
  }

  Watchers newWatchers() {
    return new Watchers(relay);
  }

  @Override
  public AbstractSelector openSelector() {
    return new LoopSelector(this, profile.proverb().newEventLoop());
  }

  @Override
  public SocketChannel openSocketChannel() throws IOException {
    return openSocketChannel(defaultFamily());
  }

  @Override
  public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
    return family == StandardProtocolFamily.INET || family == StandardProtocolFamily.INET6
        ? StreamChannel.unconnected(this, (StandardProtocolFamily) family)
        : StreamChannel.plain(this, jdk.openSocketChannel(family), family);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel() throws IOException {
    return openServerSocketChannel(defaultFamily());
  }

  @Override
  public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
    return new ListenerChannel(
        this,
        family == defaultFamily() ? profile.newServerSocket() : jdk.openServerSocketChannel(family),
        family);
  }

  /** The JDK takes IPv6 where it has it, and says so only by refusing. */
  StandardProtocolFamily defaultFamily() throws IOException {
    StandardProtocolFamily family = defaultFamily;
    if (family == null) {
      try {
        jdk.openSocketChannel(StandardProtocolFamily.INET6).close();
        family = StandardProtocolFamily.INET6;
      } catch (UnsupportedOperationException noIpv6) {
        family = StandardProtocolFamily.INET;
      }
      defaultFamily = family;
    }
    return family;
  }

  @Override
  public DatagramChannel openDatagramChannel() throws IOException {
    return new JdkDatagramChannel(this, jdk.openDatagramChannel());
  }

  @Override
  public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
    return new JdkDatagramChannel(this, jdk.openDatagramChannel(family));
  }

  @Override
  public Pipe openPipe() throws IOException {
    return jdk.openPipe();
  }

  @Override
  public @Nullable Channel inheritedChannel() throws IOException {
    return jdk.inheritedChannel();
  }
}
