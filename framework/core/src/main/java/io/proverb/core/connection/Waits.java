package io.proverb.core.connection;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** How every blocking call treats its timeout and interrupts. */
public final class Waits {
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

  /** Waits for a signal, or throws if the wait may not go on. Returns the time that is left. */
  public static long await(Shard shard, Signal signal, long leftNs, String what)
      throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException(what + " was interrupted");
    }
    if (leftNs <= 0) {
      throw new SocketTimeoutException(what + " timed out");
    }
    return shard.await(signal, leftNs);
  }
}
