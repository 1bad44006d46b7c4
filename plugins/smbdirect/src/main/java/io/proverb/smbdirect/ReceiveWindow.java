package io.proverb.smbdirect;

import java.util.concurrent.TimeUnit;

/**
 * How many receives are kept posted. The window doubles when the peer spends most of it in a burst,
 * and halves again as lighter traffic uses up the receives, which cannot be taken back otherwise.
 */
final class ReceiveWindow {
  /** Messages this close together come from a sender that a larger window would speed up. */
  private static final long BURST_GAP_NS = TimeUnit.MILLISECONDS.toNanos(2);

  private static final long SHRINK_AFTER_NS = TimeUnit.SECONDS.toNanos(5);

  private final Buffers buffers;
  private final Credits credits;
  private final boolean shrinks;
  private int halvings;
  private long lastMessageNs;
  private long lastBurstNs;

  /**
   * Starts at the first size.
   *
   * @param shrinks false for a peer that may keep a reserve of credits from a larger window
   */
  ReceiveWindow(Buffers buffers, Credits credits, boolean shrinks, long nowNs) {
    this.buffers = buffers;
    this.credits = credits;
    this.shrinks = shrinks;
    halvings = buffers.halvings();
    lastMessageNs = nowNs - BURST_GAP_NS;
    credits.limit(size());
  }

  int size() {
    return buffers.credits() >> halvings;
  }

  /** Notes a message that has been charged to the peer. Returns the change in size. */
  int onMessage(long nowNs) {
    boolean burst = nowNs - lastMessageNs < BURST_GAP_NS && credits.isPeerLow();
    lastMessageNs = nowNs;
    if (burst) {
      lastBurstNs = nowNs;
      return halvings > 0 && credits.wouldGrantMore() ? grow() : 0;
    }
    if (halvings < buffers.halvings() && shrinks && nowNs - lastBurstNs > SHRINK_AFTER_NS) {
      lastBurstNs += SHRINK_AFTER_NS;
      buffers.receives().shrink();
      return resize(halvings + 1);
    }
    return 0;
  }

  private int grow() {
    int wanted = Buffers.buffersForWindow(buffers.credits() >> (halvings - 1));
    return buffers.receives().growTo(wanted) ? resize(halvings - 1) : 0;
  }

  private int resize(int newHalvings) {
    int before = size();
    halvings = newHalvings;
    credits.limit(size());
    return size() - before;
  }
}
