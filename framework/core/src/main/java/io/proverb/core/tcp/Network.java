package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Acceptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The host's TCP, or a simulation of it. */
public interface Network {
  /** Listens, and hands each new socket to {@code onAccepted} inside the shard. */
  Acceptor listen(
      Shard shard,
      InetSocketAddress address,
      int backlog,
      @Nullable TcpMarker marker,
      Consumer<TcpSocket> onAccepted)
      throws IOException;

  /** Opens a socket that is to connect to {@code remote}. */
  TcpSocket open(InetSocketAddress remote, @Nullable TcpMarker marker) throws IOException;

  /** Opens a socket for a program to set up, and to hand back to {@link #adopt}. */
  default SocketChannel newSocket(StandardProtocolFamily family, @Nullable TcpMarker marker)
      throws IOException {
    throw simulated();
  }

  /** Takes over a program's socket that is to connect to {@code remote}. */
  default TcpSocket adopt(SocketChannel socket, InetSocketAddress remote) throws IOException {
    throw simulated();
  }

  /** As {@link #newSocket}, for {@link #listenOn}. */
  default ServerSocketChannel newServerSocket(@Nullable TcpMarker marker) throws IOException {
    throw simulated();
  }

  /** As {@link #listen}, on a program's socket. One that is bound keeps its address. */
  default Acceptor listenOn(
      ServerSocketChannel socket,
      Shard shard,
      InetSocketAddress address,
      int backlog,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    throw simulated();
  }

  /** Opens an unbound UDP socket. */
  default DatagramChannel openDatagrams() throws IOException {
    throw simulated();
  }

  private static IOException simulated() {
    return new IOException("a simulation has no real sockets");
  }

  /** The local address from which {@code remote} is reached. Nothing is sent. */
  InetAddress sourceFor(InetSocketAddress remote) throws IOException;

  /** Whether the address is one of this host's. */
  boolean isLocal(InetAddress address);

  /** The prefix length of a local address's subnet. */
  int prefixLength(InetAddress local);
}
