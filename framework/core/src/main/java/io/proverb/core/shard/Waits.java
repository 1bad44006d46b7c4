package io.proverb.core.shard;

import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** How every blocking call treats its timeout and interrupts. */
public final class Waits {
  /** In place of a timeout: a call that returns at once. */
  public static final long NO_WAIT = -1;

  /** In place of the time left: a call that may not wait has had its one poll. */
  public static final long POLLED = -2;

  private static final Duration LONGEST = Duration.ofDays(365L * 70);

  private Waits() {}

  /** A timeout in nanoseconds. One of seventy years or more means no limit. */
  public static long nanos(Duration timeout) {
    if (timeout.isNegative()) {
      throw new IllegalArgumentException("a timeout cannot be negative: " + timeout);
    }
    // Even a zero timeout polls once.
    return timeout.compareTo(LONGEST) >= 0 ? Shard.FOREVER : Math.max(1, timeout.toNanos());
  }

  /** Throws if a wait with this much time left may not go on. */
  public static void check(long leftNs, String what) throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException(what + " was interrupted");
    }
    if (leftNs <= 0) {
      throw new SocketTimeoutException(what + " timed out");
    }
  }

  /** Waits for a signal, or throws if the wait may not go on. Returns the time that is left. */
  public static long await(Shard shard, Signal signal, long leftNs, String what)
      throws InterruptedIOException {
    check(leftNs, what);
    return shard.await(signal, leftNs);
  }

  /** As {@link #await}, but a call that may not wait polls once, and is then {@link #POLLED}. */
  public static long awaitOrPoll(Shard shard, Signal signal, long leftNs, String what)
      throws InterruptedIOException {
    if (leftNs >= 0) {
      return await(shard, signal, leftNs, what);
    }
    shard.poller().assist();
    return POLLED;
  }

  /** The start of a wait, for {@link #left}. A wait with no limit reads no clock. */
  public static long start(Shard shard, long timeoutNs) {
    return timeoutNs == Shard.FOREVER ? 0 : shard.now();
  }

  /** What is left of a timeout, which is never below zero. */
  public static long left(Shard shard, long timeoutNs, long startNs) {
    return timeoutNs == Shard.FOREVER
        ? timeoutNs
        : Math.max(0, timeoutNs - (shard.now() - startNs));
  }
}
