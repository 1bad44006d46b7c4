package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Acceptor;
import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's TCP, through non-blocking channels. */
public final class NioNetwork implements Network {
  private static final Logger LOG = LoggerFactory.getLogger(NioNetwork.class);

  /** Makes the network. It holds nothing. */
  public NioNetwork() {}

  @Override
  public Acceptor listen(
      Shard shard,
      InetSocketAddress address,
      int backlog,
      @Nullable TcpMarker marker,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    ServerSocketChannel channel = marker == null ? ServerSocketChannel.open() : marker.openServer();
    try {
      channel
          .setOption(StandardSocketOptions.SO_REUSEADDR, true)
          .bind(address, backlog)
          .configureBlocking(false);
      return new NioAcceptor(
          shard,
          channel,
          new InetSocketAddress(address.getAddress(), channel.socket().getLocalPort()),
          marker,
          onAccepted);
    } catch (IOException | RuntimeException e) {
      closeQuietly(channel);
      throw e;
    }
  }

  @Override
  public TcpSocket open(InetSocketAddress remote, @Nullable TcpMarker marker) throws IOException {
    var family =
        remote.getAddress() instanceof Inet4Address
            ? StandardProtocolFamily.INET
            : StandardProtocolFamily.INET6;
    try {
      return new NioSocket(
          marker == null ? SocketChannel.open(family) : marker.openClient(family), remote, marker);
    } catch (UnsupportedOperationException e) {
      throw new IOException("this host has no IPv6", e);
    }
  }

  @Override
  public InetAddress sourceFor(InetSocketAddress remote) throws IOException {
    if (remote.getAddress().isLoopbackAddress()) {
      return remote.getAddress() instanceof Inet4Address
          ? InetAddress.ofLiteral("127.0.0.1")
          : remote.getAddress();
    }
    try (var probe = DatagramChannel.open()) {
      probe.configureBlocking(false);
      return ((InetSocketAddress) probe.connect(remote).getLocalAddress()).getAddress();
    }
  }

  @Override
  public boolean isLocal(InetAddress address) {
    return address.isLoopbackAddress() || interfaceAddress(address).isPresent();
  }

  @Override
  public int prefixLength(InetAddress local) {
    return interfaceAddress(local)
        .map(found -> (int) found.getNetworkPrefixLength())
        .orElse(Byte.SIZE * local.getAddress().length);
  }

  private static Optional<InterfaceAddress> interfaceAddress(InetAddress address) {
    try {
      return Stream.ofNullable(NetworkInterface.getByInetAddress(address))
          .flatMap(found -> found.getInterfaceAddresses().stream())
          .filter(a -> a.getAddress().equals(address))
          .findAny();
    } catch (SocketException e) {
      LOG.debug("cannot list the network interfaces", e);
      return Optional.empty();
    }
  }

  static void closeQuietly(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("cannot close a channel", e);
    }
  }
}
