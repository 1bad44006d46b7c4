package io.proverb.verbs;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.spi.SelectorProvider;
import java.util.function.IntConsumer;

/**
 * The event loop that hosts a driver: the one place that waits for all providers, sockets and
 * timers. Only {@link #execute} and {@link #selectorProvider} may be called from outside it.
 */
public interface Reactor {
  /** The time in nanoseconds, from an arbitrary origin. Compare times by subtraction. */
  long now();

  /** Runs {@code task} in the reactor soon, waking it if it sleeps. Any thread may call this. */
  void execute(Runnable task);

  /** Makes a timer that is not yet scheduled. */
  Timer timer(Runnable action);

  /**
   * Calls {@code handler} with the ready operations for as long as a non-blocking channel is ready
   * for any of {@code operations}, which are those of {@link SelectionKey}.
   */
  Watch watch(SelectableChannel channel, int operations, IntConsumer handler) throws IOException;

  /**
   * As {@link #watch}, for a channel on which new connections arrive. It is served at once even
   * while the application is busy elsewhere, at the price of a second wake-up for each event.
   */
  default Watch watchArrivals(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    return watch(channel, operations, handler);
  }

  /**
   * Opens every channel that a driver uses. The system's provider may be one that carries its
   * sockets over this very driver, so {@code SocketChannel.open} and its like must not be used.
   */
  default SelectorProvider selectorProvider() {
    return SelectorProvider.provider();
  }

  /** The registration of a channel. */
  interface Watch {
    /** Replaces the operations of interest. */
    void interest(int operations);

    /** Ends the calls to the handler, and leaves the channel open. */
    void cancel();
  }
}
