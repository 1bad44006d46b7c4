package io.proverb.plugin;

import java.io.IOException;

/**
 * The plugin's side of an established connection. No method waits. The application's memory may be
 * touched only during the call that passes it. An {@link IOException} goes to the application and
 * changes nothing; an unchecked one fails the endpoint.
 */
public sealed interface Transport permits StreamTransport, MessageTransport {
  /**
   * The application is done. Deliver what it sent, then call {@link Endpoint#finish}. Called once.
   */
  void close();

  /**
   * Drop everything and tell the peer, then call {@link Endpoint#finish}. May follow {@link
   * #close}. The scope is closed by force a second later.
   */
  void abort();

  /**
   * The bytes that were taken from the application and would be lost if this process ended now.
   * Asked before an abort and as the endpoint fails, for the sender's warning.
   */
  default long undelivered() {
    return 0;
  }
}
