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
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's TCP, through non-blocking channels. */
public final class NioNetwork implements Network {
  private static final Logger LOG = LoggerFactory.getLogger(NioNetwork.class);

  private final SelectorProvider provider;

  /** The sockets that programs hold, and that carry a marker's option. */
  private final Map<NetworkChannel, TcpMarker> marked =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Makes a network whose channels come from {@code provider}. */
  public NioNetwork(SelectorProvider provider) {
    this.provider = provider;
  }

  @Override
  public ServerSocketChannel newServerSocket(@Nullable TcpMarker marker) throws IOException {
    return marker == null
        ? provider.openServerSocketChannel()
        : remember(marker.openServer(provider), marker);
  }

  @Override
  public SocketChannel newSocket(StandardProtocolFamily family, @Nullable TcpMarker marker)
      throws IOException {
    return marker == null
        ? provider.openSocketChannel(family)
        : remember(marker.openClient(family, provider), marker);
  }

  private <C extends NetworkChannel> C remember(C channel, TcpMarker marker) {
    marked.put(channel, marker);
    return channel;
  }

  @Override
  public Acceptor listen(
      Shard shard,
      InetSocketAddress address,
      int backlog,
      @Nullable TcpMarker marker,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    return listen(newServerSocket(marker), false, shard, address, backlog, onAccepted);
  }

  private Acceptor listen(
      ServerSocketChannel channel,
      boolean programsOwn,
      Shard shard,
      InetSocketAddress address,
      int backlog,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    try {
      if (!programsOwn) {
        channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      }
      if (channel.getLocalAddress() == null) {
        channel.bind(address, backlog);
      }
      channel.configureBlocking(false);
      int port = ((InetSocketAddress) channel.getLocalAddress()).getPort();
      return new NioAcceptor(
          shard,
          channel,
          new InetSocketAddress(address.getAddress(), port),
          marked.remove(channel),
          programsOwn,
          onAccepted);
    } catch (IOException | RuntimeException e) {
      closeQuietly(channel);
      throw e;
    }
  }

  @Override
  public Acceptor listenOn(
      ServerSocketChannel socket,
      Shard shard,
      InetSocketAddress address,
      int backlog,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    return listen(socket, true, shard, address, backlog, onAccepted);
  }

  @Override
  public TcpSocket open(InetSocketAddress remote, @Nullable TcpMarker marker) throws IOException {
    var family =
        remote.getAddress() instanceof Inet4Address
            ? StandardProtocolFamily.INET
            : StandardProtocolFamily.INET6;
    try {
      SocketChannel channel = newSocket(family, marker);
      return new NioSocket(channel, remote, marked.remove(channel), false);
    } catch (UnsupportedOperationException e) {
      throw new IOException("this host has no IPv6", e);
    }
  }

  @Override
  public TcpSocket adopt(SocketChannel socket, InetSocketAddress remote) throws IOException {
    return new NioSocket(socket, remote, marked.remove(socket), true);
  }

  @Override
  public DatagramChannel openDatagrams() throws IOException {
    return provider.openDatagramChannel();
  }

  @Override
  public InetAddress sourceFor(InetSocketAddress remote) throws IOException {
    if (remote.getAddress().isLoopbackAddress()) {
      return remote.getAddress() instanceof Inet4Address
          ? InetAddress.ofLiteral("127.0.0.1")
          : remote.getAddress();
    }
    try (var probe = provider.openDatagramChannel()) {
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

  /** Closes a channel that is of no more use, whatever goes wrong. */
  public static void closeQuietly(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("cannot close a channel", e);
    }
  }
}
