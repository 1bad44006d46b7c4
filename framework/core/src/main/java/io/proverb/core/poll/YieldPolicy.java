package io.proverb.core.poll;

/**
 * When a spinning poller offers its processor to other threads. If the peer is waiting for that
 * very processor, yielding is far cheaper than sleeping and being woken. If some busy thread is,
 * yielding loses a whole time slice. How long the last yield took tells the two apart.
 */
final class YieldPolicy {
  private static final long SPIN_FIRST_NS = 4_000;

  /** A yield that ran no other thread returns sooner than this. */
  private static final long SWITCH_NS = 1_500;

  private static final long TIME_SLICE_NS = 500_000;

  /**
   * Losing a time slice pauses yielding for as long again, and for ever longer if it keeps
   * happening, until about one percent of the time is lost.
   */
  private static final int MAX_PAUSE_FACTOR = 100;

  private static final int PAUSE_GROWTH = 4;
  private static final long MAX_PAUSE_NS = 1_000_000_000;

  /** Yields that together save more than a time slice, and so make up for losing one. */
  private static final int REDEEMING_YIELDS = 500;

  /**
   * Quick yields in a row that each ran one other thread, after which that is taken for the peer.
   */
  private static final int SHARED_STREAK = 32;

  private static final long PEER_TURN_NS = 20_000;
  private static final long HOLD_NS = 4_000_000;

  // Of the whole process, since a hold that fails costs every thread on that processor.
  private static volatile long lastHoldNs = System.nanoTime() - MAX_PAUSE_NS;
  private static volatile long holdIntervalNs = HOLD_NS;

  private int sharedYields;
  private boolean sharesProcessor;
  private boolean paused;
  private long pauseEndsNs;
  private int pauseFactor = 1;
  private int quickYields;

  /** Whether the peer seems to need this processor, so that polling without yielding is futile. */
  boolean sharesProcessor() {
    return sharesProcessor;
  }

  /** Whether a busy thread seems to want this processor, so that a spin does not yield. */
  boolean isPaused() {
    return paused;
  }

  /**
   * How long this wait should keep its processor, which is nearly always not at all. Two threads
   * that yield to each other can stay on one processor for many milliseconds while another is idle,
   * since the system moves only a thread that has been kept waiting. So one is kept waiting, at
   * intervals that grow for as long as that does not part them.
   */
  long holdNanos(long nowNs) {
    if (sharedYields < SHARED_STREAK || nowNs - lastHoldNs < holdIntervalNs) {
      return 0;
    }
    boolean again = nowNs - lastHoldNs < 2 * holdIntervalNs;
    holdIntervalNs = again ? Math.min(4 * holdIntervalNs, MAX_PAUSE_NS) : HOLD_NS;
    lastHoldNs = nowNs;
    sharedYields = 0;
    sharesProcessor = false;
    return Runtime.getRuntime().availableProcessors() > 1 ? HOLD_NS : 0;
  }

  boolean isDue(long spunNs, long nowNs) {
    paused = paused && nowNs - pauseEndsNs < 0;
    return !paused && (sharesProcessor || spunNs >= SPIN_FIRST_NS);
  }

  void onYielded(long tookNs, long nowNs) {
    paused = tookNs >= TIME_SLICE_NS;
    sharesProcessor = tookNs >= SWITCH_NS && !paused;
    sharedYields = sharesProcessor && tookNs < PEER_TURN_NS ? sharedYields + 1 : 0;
    if (paused) {
      pauseEndsNs = nowNs + Math.min(tookNs * pauseFactor, MAX_PAUSE_NS);
      pauseFactor = Math.min(pauseFactor * PAUSE_GROWTH, MAX_PAUSE_FACTOR);
      quickYields = 0;
    } else if (++quickYields == REDEEMING_YIELDS) {
      pauseFactor = 1;
    }
  }
}
