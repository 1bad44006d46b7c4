package io.proverb.core.poll;

/** Whether a process has lately had paced traffic, and whether it has had bulk. Thread-safe. */
final class MixedTraffic {
  static final long RECENT_NS = 200_000_000;

  /** Many threads read these times, so they are seldom written. */
  private static final long NOTE_INTERVAL_NS = RECENT_NS / 4;

  private volatile long lastPacedNs = System.nanoTime() - RECENT_NS;
  private volatile long lastBulkNs = lastPacedNs;

  void notePaced(long nowNs) {
    if (nowNs - lastPacedNs >= NOTE_INTERVAL_NS) {
      lastPacedNs = nowNs;
    }
  }

  void noteBulk(long nowNs) {
    if (nowNs - lastBulkNs >= NOTE_INTERVAL_NS) {
      lastBulkNs = nowNs;
    }
  }

  boolean hasPaced(long nowNs) {
    return nowNs - lastPacedNs < RECENT_NS;
  }

  boolean hasBulk(long nowNs) {
    return nowNs - lastBulkNs < RECENT_NS;
  }
}
