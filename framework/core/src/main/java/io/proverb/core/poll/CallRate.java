package io.proverb.core.poll;

/**
 * Whether the application calls into a shard so often that the next call is surely about to come.
 */
final class CallRate {
  private static final long WINDOW_NS = 500_000;
  private static final long BUSY_SPACING_NS = 50_000;

  private int calls;
  private int callsAtStart;
  private long startNs;
  private boolean busy;

  /** Counts a call, and returns {@link #calls}. */
  int count() {
    return ++calls;
  }

  /** The calls so far, which wraps. */
  int calls() {
    return calls;
  }

  boolean isBusy(long nowNs) {
    long elapsedNs = nowNs - startNs;
    if (elapsedNs >= WINDOW_NS || elapsedNs < 0) {
      busy = elapsedNs > 0 && (calls - callsAtStart) * BUSY_SPACING_NS >= elapsedNs;
      callsAtStart = calls;
      startNs = nowNs;
    }
    return busy;
  }
}
