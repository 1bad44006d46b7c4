package io.proverb.shm.memory;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;

/**
 * A driver's shared regions, until their last holder has left. A peer that leaves last returns the
 * pages itself and says nothing, so the addresses and the key are taken back here, in passing.
 */
public final class Reservations {
  /** More than one, so that regions are freed faster than they are made. */
  private static final int CHECKS_FOR_EACH_REGION = 4;

  private final Set<ReservedRegion> open = new HashSet<>();
  private final ArrayDeque<ReservedRegion> held = new ArrayDeque<>();

  private long bytes;

  /** The size of the open regions together. */
  long bytes() {
    return bytes;
  }

  void add(ReservedRegion region) {
    bytes += region.length;
    open.add(region);
    sweep(CHECKS_FOR_EACH_REGION);
  }

  void onClosed(ReservedRegion region) {
    open.remove(region);
    bytes -= region.length;
    freeOrHold(region);
  }

  public void onPeerGone(long peer) {
    open.forEach(region -> region.holders().leave(region.domain.bitOf(peer)));
    held.forEach(region -> region.holders().leave(region.domain.bitOf(peer)));
    sweep(Integer.MAX_VALUE);
  }

  /** Looks at up to {@code most} closed regions. Returns whether a peer may still hold any. */
  boolean sweep(int most) {
    for (int i = Math.min(most, held.size()); i > 0; i--) {
      freeOrHold(held.remove());
    }
    return !held.isEmpty();
  }

  private void freeOrHold(ReservedRegion region) {
    if (region.isMapped()) {
      held.add(region);
    } else {
      region.free();
    }
  }
}
