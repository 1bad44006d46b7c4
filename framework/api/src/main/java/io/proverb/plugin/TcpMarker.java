package io.proverb.plugin;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Optional;

/**
 * Puts a protocol's option into the SYN or SYN-ACK of chosen sockets, and tells whether the peer's
 * had it. It is a service of its own, so that it outlives the protocol's plugin. Thread-safe.
 */
public interface TcpMarker {
  /** The protocol whose option this is. */
  String scheme();

  /** Why this process cannot mark sockets, and what to do. If present, nothing else is called. */
  Optional<String> problem();

  /** Opens an unbound socket whose SYN will carry the option. */
  SocketChannel openClient(StandardProtocolFamily family) throws IOException;

  /** As {@link #openClient(StandardProtocolFamily)}, with a socket from {@code channels}. */
  default SocketChannel openClient(StandardProtocolFamily family, SelectorProvider channels)
      throws IOException {
    return openClient(family);
  }

  /** Opens an unbound listening socket that will answer the option with the option. */
  ServerSocketChannel openServer() throws IOException;

  /** As {@link #openServer()}, with a socket from {@code channels}. */
  default ServerSocketChannel openServer(SelectorProvider channels) throws IOException {
    return openServer();
  }

  /**
   * Whether both SYN and SYN-ACK had the option. Asked once, of a marked socket or one that it
   * accepted.
   */
  boolean wasAgreed(SocketChannel connected) throws IOException;
}
