package io.proverb.core.poll;

import io.proverb.core.shard.WaitStrategy;

/** Spins for a fixed time, then yields between polls for another, and then sleeps. */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only saves time; nothing depends on it.
public final class BackoffWait implements WaitStrategy {
  private static final int POLLS_PER_ROUND = 32;

  private final long spinNs;
  private final long totalNs;

  /** Makes a strategy that sleeps after {@code totalNs}, and yields from {@code spinNs} on. */
  public BackoffWait(long spinNs, long totalNs) {
    this.spinNs = spinNs;
    this.totalNs = totalNs;
  }

  /** Never gives up the processor: the least latency, for a thread that has a core to itself. */
  public static BackoffWait spinning() {
    return new BackoffWait(Long.MAX_VALUE, Long.MAX_VALUE);
  }

  @Override
  public boolean spin(Source source, long timeoutNs) {
    long startNs = System.nanoTime();
    long spunNs = 0;
    do {
      for (int i = spunNs < spinNs ? POLLS_PER_ROUND : 1; i > 0; i--) {
        if (source.poll(i == 1 ? spunNs : 0) == Found.READY) {
          return true;
        }
        Thread.onSpinWait();
      }
      if (spunNs >= spinNs) {
        Thread.yield();
      }
      spunNs = System.nanoTime() - startNs;
    } while (spunNs < Math.min(totalNs, timeoutNs) && !Thread.currentThread().isInterrupted());
    return false;
  }
}
