package io.proverb.plugin;

import java.io.IOException;

/**
 * A protocol that shakes hands over TCP and then connects queue pairs, directly or through a {@link
 * ConnectionManager}. The framework makes the TCP connection, and hands it over only once the peer
 * has shown that it speaks the protocol: by a {@link TcpMarker}, out of band, or by {@code
 * discovery=assume}. It owns the settings {@code discovery} and {@code fallback}, and carries plain
 * TCP itself.
 */
public non-sealed interface TcpProtocol extends Protocol {
  /**
   * Starts the protocol on one shard. Connections with one peer spread over all shards, so each
   * engine may meet several of a peer's engines.
   *
   * @param scope for what outlives a connection, such as a link group
   */
  Engine start(Scope scope);

  /**
   * The protocol's state on one dispatcher. An exception from {@code connect} or {@code accept}
   * fails that endpoint.
   */
  interface Engine {
    /** Starts the client's handshake. */
    void connect(Endpoint endpoint, TcpLink link) throws IOException;

    /** Starts the server's handshake. */
    void accept(Endpoint endpoint, TcpLink link) throws IOException;

    /**
     * Says that no more connections will come. The engine ends what it shares as soon as that is
     * unused, and then closes its scope.
     */
    void retire();
  }
}
