package io.proverb.core.poll;

/**
 * When a thread that moves bulk data offers its processor to others. It hardly ever sleeps, so a
 * thread that is woken behind it could wait out a whole time slice. A yield may lose one, though,
 * so there are none unless the process also has paced traffic, and they cost at most half the time.
 */
final class BulkYield {
  /** Calls this close together are one run, which yields once it has lasted as long. */
  private static final long RUN_NS = 100_000;

  private static final long RECENT_NS = 200_000_000;

  private final PacedTraffic paced;
  private long lastCallNs = System.nanoTime() - RECENT_NS;
  private long dueNs = lastCallNs;

  /** When a connection that carries no bulk last began a paced wait. */
  static final class PacedTraffic {
    private volatile long lastNs = System.nanoTime() - RECENT_NS;
  }

  BulkYield(PacedTraffic paced) {
    this.paced = paced;
  }

  /** Hears of a wait that came long after the one before it. */
  void onPacedWait(long nowNs) {
    if (nowNs - lastCallNs >= RECENT_NS && nowNs - paced.lastNs >= RECENT_NS / 4) {
      paced.lastNs = nowNs;
    }
  }

  /** Hears of a call that moves bulk data, and says whether to yield. */
  boolean isDue(long nowNs) {
    if (nowNs - lastCallNs > RUN_NS && nowNs - dueNs >= 0) {
      dueNs = nowNs + RUN_NS;
    }
    lastCallNs = nowNs;
    return nowNs - dueNs >= 0 && nowNs - paced.lastNs < RECENT_NS;
  }

  void onYielded(long tookNs, long nowNs) {
    lastCallNs = nowNs;
    dueNs = nowNs + RUN_NS + tookNs;
  }
}
