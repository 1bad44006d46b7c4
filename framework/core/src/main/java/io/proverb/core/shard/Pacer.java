package io.proverb.core.shard;

import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.IntConsumer;

/**
 * Decides which thread polls a shard, and how it waits. Called from inside it, unless a method says
 * otherwise.
 */
public interface Pacer {
  /** Starts whatever runs in the background. Called from outside. */
  void start();

  /** See {@link Shard#await}. */
  long await(Signal signal, long timeoutNs);

  /**
   * Polls once, for a caller that will not wait.
   *
   * @param regularly whether that caller is likely to keep polling, so that others need not
   */
  void assist(boolean regularly);

  /** Hears that a call which may wait is about to read or write. This may poll. */
  default void onBlockingCall(boolean reads) {}

  /** Ends the poller's sleep, if it sleeps. Any thread may call this. */
  void wake();

  /** Makes sure that the poller does not sleep past this time. */
  void wakeBy(long deadlineNs);

  /** See {@link Reactor#watch}. */
  Reactor.Watch watch(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException;

  /** Returns once the channels that were closed have really given up their ports. */
  void releaseClosedChannels();

  /** Hears of an exception that nothing expected. */
  default void onFault(Throwable fault) {}

  /** Stops for good. Called from outside. */
  void stop();
}
