package io.proverb.core.poll;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * How often the threads of a process give up their processors to wait. When many do so all the time
 * they are queueing for the processors, and one that yields finds its reply at its next turn.
 * Thread-safe.
 */
final class WaitRate {
  /** Waits are counted this many at a time, so that cores seldom share the counter. */
  static final int BATCH = 8;

  private static final long WINDOW_NS = 20_000_000;

  /** For each processor, a wait at least this often. */
  private static final long DENSE_SPACING_NS = 100_000;

  /** And at least this many connections that take turns on it. */
  private static final int CROWD = 4;

  private final int processors;
  private final AtomicInteger waits = new AtomicInteger();
  private volatile long windowStartNs;

  /** The time between waits on one processor, in the last window. */
  private volatile long spacingNs = Long.MAX_VALUE;

  WaitRate(int processors, long nowNs) {
    this.processors = processors;
    windowStartNs = nowNs;
  }

  /** Counts a batch of waits. */
  void add(long nowNs) {
    waits.addAndGet(BATCH);
    long elapsedNs = nowNs - windowStartNs;
    if (elapsedNs >= WINDOW_NS) {
      windowStartNs = nowNs;
      spacingNs = elapsedNs * processors / Math.max(1, waits.getAndSet(0));
    }
  }

  /** Whether a connection whose waits are {@code intervalNs} apart is one of such a crowd. */
  boolean isCrowd(long intervalNs, long nowNs) {
    long spacing = spacingNs;
    return spacing <= DENSE_SPACING_NS
        && intervalNs >= CROWD * spacing
        && nowNs - windowStartNs < 2 * WINDOW_NS;
  }
}
