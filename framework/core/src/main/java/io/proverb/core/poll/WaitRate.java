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
  private final AtomicInteger batches = new AtomicInteger();
  private final AtomicInteger batchesInTurn = new AtomicInteger();
  private volatile long windowStartNs;

  /** The time between waits on one processor, in the last window. */
  private volatile long spacingNs = WINDOW_NS;

  /** Whether most of those waits were a crowd's, and not those of a few busy connections. */
  private volatile boolean crowded;

  WaitRate(int processors, long nowNs) {
    this.processors = processors;
    windowStartNs = nowNs;
  }

  /**
   * Counts a batch of waits, whose last came {@code intervalNs} after its connection's previous
   * one.
   */
  void add(long intervalNs, long nowNs) {
    batches.incrementAndGet();
    if (takesTurns(intervalNs)) {
      batchesInTurn.incrementAndGet();
    }
    long elapsedNs = nowNs - windowStartNs;
    if (elapsedNs >= WINDOW_NS) {
      windowStartNs = nowNs;
      int all = Math.max(1, batches.getAndSet(0));
      spacingNs = elapsedNs / BATCH * processors / all;
      crowded = 2 * batchesInTurn.getAndSet(0) > all && spacingNs <= DENSE_SPACING_NS;
    }
  }

  /** Whether a connection whose waits are {@code intervalNs} apart is one of such a crowd. */
  boolean isCrowd(long intervalNs, long nowNs) {
    return crowded && takesTurns(intervalNs) && nowNs - windowStartNs < 2 * WINDOW_NS;
  }

  private boolean takesTurns(long intervalNs) {
    return intervalNs >= CROWD * spacingNs;
  }
}
