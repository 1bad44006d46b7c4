package io.proverb.core.poll;

/**
 * Whether the application calls into a shard so often that the next call is surely about to come.
 */
final class CallRate {
  private static final long WINDOW_NS = 500_000;
  private static final long BUSY_SPACING_NS = 50_000;
  private static final long BULK_SPACING_NS = 500_000;

  private int calls;
  private int callsAtStart;
  private long startNs;
  private long spacingNs = Long.MAX_VALUE;

  /** Counts a call, and returns {@link #calls}. */
  int count() {
    return ++calls;
  }

  /** The calls so far, which wraps. */
  int calls() {
    return calls;
  }

  boolean isBusy(long nowNs) {
    return spacingNs(nowNs) <= BUSY_SPACING_NS;
  }

  /** The same for a writer of bulk data, whose calls take long. */
  boolean isStreaming(long nowNs) {
    return spacingNs(nowNs) <= BULK_SPACING_NS;
  }

  /** The time between calls in the last window. */
  private long spacingNs(long nowNs) {
    long elapsedNs = nowNs - startNs;
    if (elapsedNs >= WINDOW_NS || elapsedNs < 0) {
      int made = calls - callsAtStart;
      spacingNs = elapsedNs > 0 && made > 0 ? elapsedNs / made : Long.MAX_VALUE;
      callsAtStart = calls;
      startNs = nowNs;
    }
    return spacingNs;
  }
}
