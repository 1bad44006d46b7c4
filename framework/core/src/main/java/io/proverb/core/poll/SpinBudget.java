package io.proverb.core.poll;

/**
 * How long to spin before sleeping. It halves whenever spinning did not pay. Two peers that both
 * sleep would never find out that spinning pays again, so now and then one wait gets the full time.
 */
final class SpinBudget {
  private static final long FLOOR_NS = 1_000;
  private static final int FIRST_PROBE_AFTER = 16;
  private static final int LAST_PROBE_AFTER = 1024;

  private static final long EARNED_BY_WAIT_NS = 100;
  private static final int MAX_EARNED_FACTOR = 200;

  private final long maxNs;
  private long earnedNs;
  private long currentNs;
  private int misses;
  private int probeAfter = FIRST_PROBE_AFTER;

  SpinBudget(long maxNs) {
    this.maxNs = maxNs;
    this.currentNs = maxNs;
  }

  long nanos() {
    return misses == probeAfter ? maxNs : currentNs;
  }

  /**
   * A further time, which grows with an unbroken run of spins that paid. It carries busy peers over
   * a stall of one of them. Had the other slept, it might be woken on its peer's processor, and
   * share that for far longer than the stall.
   */
  long earnedNanos() {
    return Math.min(earnedNs, MAX_EARNED_FACTOR * maxNs);
  }

  void paid() {
    earnedNs += EARNED_BY_WAIT_NS;
    currentNs = maxNs;
    misses = 0;
    probeAfter = FIRST_PROBE_AFTER;
  }

  void wasted() {
    earnedNs = 0;
    currentNs = Math.max(currentNs / 2, Math.min(FLOOR_NS, maxNs));
    if (misses++ == probeAfter) {
      misses = 0;
      probeAfter = Math.min(2 * probeAfter, LAST_PROBE_AFTER);
    }
  }
}
