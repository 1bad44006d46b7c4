package io.proverb.core.shard;

import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.function.IntConsumer;

/**
 * Sees to it that a shard is polled, and lets threads wait for it. A simulation has its own. Called
 * from inside the shard, unless a method says otherwise.
 */
public interface Poller {
  /** How a thread waits for a signal. */
  enum Manner {
    /** It polls for as long as its strategy says, and then sleeps. */
    SPIN_FIRST,
    /** It has done its polling elsewhere. */
    SLEEP,
    /** It waits for new connections, which the background thread notices, and never polls. */
    FOR_ARRIVALS
  }

  /** Makes a strategy for one thing that is waited for. Any thread may call this. */
  WaitStrategy newStrategy();

  /** Leaves the shard until the signal is raised, the time is up or the thread is interrupted. */
  void await(Signal signal, Manner manner, long timeoutNs);

  /** As {@link #await}, for a waiter that has done its polling and may be woken from anywhere. */
  void sleep(Waiter waiter, Manner manner, long timeoutNs);

  /** Whether the current thread may sleep in a provider. Called from outside. */
  default boolean mayBlockThread() {
    return false;
  }

  /**
   * From outside, says that a thread sleeps elsewhere, yet depends on this shard's being polled.
   */
  default void addSleeper() {}

  /** Undoes {@link #addSleeper}, from outside. */
  default void removeSleeper() {}

  /** Hears that the application reads or writes. This may poll on behalf of those who sleep. */
  default void onCall() {}

  /** Polls once, for a caller that is not going to wait yet. */
  void assist();

  /**
   * Polls once for a spinning thread, as {@link WaitStrategy.Source#poll}; returns the work done.
   */
  int poll(long spunNs);

  /** Hears that a sleeping waiter has been woken from inside. */
  default void onWoken(Waiter waiter) {}

  /** Hears, after {@link Shard#reviewOnLeaving}, that the thread inside is about to leave. */
  default void onLeaving() {}

  /** Has the shard polled soon. Any thread may call this. */
  default void wake() {}

  /** Makes sure that nobody who polls sleeps past this time. */
  default void wakeBy(long deadlineNs) {}

  /** See {@link Reactor#watch} and {@link Reactor#watchArrivals}. */
  Reactor.Watch watch(
      SelectableChannel channel, int operations, boolean arrivals, IntConsumer handler)
      throws IOException;

  /** See {@link Reactor#selectorProvider}. */
  default SelectorProvider selectorProvider() {
    return SelectorProvider.provider();
  }

  /** Returns once the channels that were closed have really given up their ports. */
  default void releaseClosedChannels() {}

  /** Hears of an exception that nothing expected. */
  default void onFault(Throwable fault) {}

  /** Stops for good. Called from outside. */
  default void stop() {}
}
