package io.proverb.core.poll;

import static io.proverb.core.poll.MixedTraffic.RECENT_NS;

/**
 * When a thread that moves bulk data offers its processor to others. It hardly ever sleeps, so a
 * thread that is woken behind it could wait out a whole time slice. A yield may lose one, though,
 * so there are none unless the process also has paced traffic, and they cost at most half the time.
 */
final class BulkYield {
  /** Calls this close together are one run, which yields once it has lasted as long. */
  private static final long RUN_NS = 100_000;

  /** Calls this close together are a stream, even if its thread does not have a processor. */
  private static final long STREAM_NS = 500_000;

  private final MixedTraffic traffic;
  private long lastCallNs = System.nanoTime() - RECENT_NS;
  private long dueNs = lastCallNs;

  BulkYield(MixedTraffic traffic) {
    this.traffic = traffic;
  }

  /**
   * Hears of a wait that came long after the one before it.
   *
   * @return whether it is beside the bulk of another connection
   */
  boolean onPacedWait(long nowNs) {
    if (nowNs - lastCallNs < RECENT_NS) {
      return false;
    }
    traffic.notePaced(nowNs);
    return traffic.hasBulk(nowNs);
  }

  /** Hears of a call that moves bulk data, and says whether to yield. */
  boolean isDue(long nowNs) {
    if (nowNs - lastCallNs <= STREAM_NS) {
      traffic.noteBulk(nowNs);
    }
    if (nowNs - lastCallNs > RUN_NS && nowNs - dueNs >= 0) {
      dueNs = nowNs + RUN_NS;
    }
    lastCallNs = nowNs;
    return nowNs - dueNs >= 0 && traffic.hasPaced(nowNs);
  }

  void onYielded(long tookNs, long nowNs) {
    lastCallNs = nowNs;
    dueNs = nowNs + RUN_NS + tookNs;
  }
}
