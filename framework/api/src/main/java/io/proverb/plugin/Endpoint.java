package io.proverb.plugin;

import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import java.io.IOException;
import java.util.Map;

/**
 * The framework's side of one connection. It ends with {@link #finish} or {@link #fail}, after
 * which every call is ignored. The framework fails a handshake that takes longer than {@code
 * connect-timeout}, and aborts a close that takes longer than a {@code linger} that the user set.
 */
public interface Endpoint {
  /** The URI's settings, over the protocol's configured defaults as they were at the start. */
  Settings settings();

  /** Lends this connection what it needs. A callback that throws fails the endpoint. */
  Scope scope();

  /** This connection's row in the status. */
  Metrics metrics();

  /** Adds a line to the path's notes, such as that buffers were shrunk. */
  void note(String text);

  /** Hands the connection to the application. */
  void establish(
      Transport transport, Device device, String version, Map<String, String> negotiated);

  /** Says that there may be something new to read: data, an end or an error. Cheap. */
  void signalReadable();

  /** Says that a write or send may now get further, or fail. Cheap. */
  void signalWritable();

  /** Says that a message from the peer revoked the window with this key. */
  void signalInvalidated(int remoteKey);

  /**
   * After {@link Transport#close}, says that all that was sent, and the clean end after it, no
   * longer depend on this process. The process may then exit without waiting for {@link #finish},
   * which says the same.
   */
  default void signalDelivered() {}

  /**
   * Runs {@code action} inside the shard before it returns, for a {@link ConcurrentStream}'s calls
   * from outside. It does nothing once the endpoint has ended, and allocates nothing.
   */
  default void enter(Runnable action) {
    action.run();
  }

  /** Says that the work that {@link Transport#close} began is done, and closes the scope. */
  void finish();

  /**
   * Ends the connection and closes the scope. The transport is not called again, and the
   * application gets {@code cause}. A transport that still holds data for the application stays
   * open instead, and throws once that is read.
   */
  void fail(IOException cause);
}
