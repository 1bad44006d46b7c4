package io.proverb;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.function.IntConsumer;

/**
 * Serves many connections from one thread, which polls for completions itself while it is in {@link
 * #run}. Handlers run there and nowhere else.
 *
 * <p>Events are edge-triggered, and may be spurious. Each comes once after registration. After
 * that, {@code onReadable} is certain to come only if a {@code try} call has since found nothing,
 * and {@code onWritable} only if one has come up short. The end or loss of a connection gives both.
 */
public interface EventLoop extends AutoCloseable {
  /**
   * Sends a connection's events to {@code handler} until it is closed, in place of any earlier
   * handler.
   *
   * @throws IllegalArgumentException if Proverb did not make it, as with a decorator
   */
  void register(Connection connection, Handler handler);

  /** Runs {@code onAcceptable} when connections arrive, until the listener is closed. */
  void register(Listener<?> listener, Runnable onAcceptable);

  /**
   * Watches one of the JDK's channels too, which must be in non-blocking mode. As with a selector,
   * and unlike a connection's, its events are level-triggered: in each {@link #run} the handler
   * gets the ready {@link java.nio.channels.SelectionKey} operations, if there are any. Registering
   * it again replaces both arguments. A channel that was closed keeps its descriptor until the next
   * run.
   */
  default Registration register(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    throw Defaults.missing(this, "register");
  }

  /** Ends a connection's events. */
  void unregister(Connection connection);

  /** Ends a listener's events. */
  void unregister(Listener<?> listener);

  /**
   * Waits for events and runs their handlers. One thread calls this at a time. A handler's
   * exception comes out of this call, and the other events stay pending.
   *
   * @return how many connections, listeners and channels had events; 0 after a timeout, wake-up or
   *     interrupt
   */
  int run(Duration timeout);

  /** Makes the current or next {@link #run} return. */
  void wakeUp();

  /** Ends all events. The connections stay open. */
  @Override
  void close();

  /** Hears about one connection. */
  interface Handler {
    /** There may be data, an end or an error to read. */
    void onReadable();

    /** There may be room to write, or an error. */
    default void onWritable() {}

    /** A {@link Transfer} may have ended. */
    default void onTransferDone() {}
  }

  /** A channel's place in a loop. Any thread may use it, and a waiting loop notices. */
  interface Registration {
    /** Replaces the operations of interest. Ignored once the channel is closed. */
    void interest(int operations);

    /** Ends the channel's events. It may be put in blocking mode, or registered again, at once. */
    void cancel();
  }
}
