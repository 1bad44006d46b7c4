package io.proverb.shm.ring;

import io.proverb.shm.memory.Raw;
import java.lang.invoke.VarHandle;

/** The reading end of a {@link Ring}. */
public final class RingReader {
  private static final int REPORT_EVERY = Ring.LINES / 8;

  private final long ring;
  private long head;
  private long reported;

  public RingReader(long ring) {
    this.ring = ring;
  }

  /** The next entry's header, or 0. */
  public long peek() {
    return Raw.acquire(entry());
  }

  public long entry() {
    return Ring.entry(ring, head);
  }

  /** Moves past an entry. Returns whether the writer must be told that there is room. */
  public boolean advance(int payload) {
    head += Ring.lines(payload);
    return head - reported >= REPORT_EVERY && report();
  }

  private boolean report() {
    reported = head;
    Raw.release(ring + Ring.HEAD, head);
    return Raw.swap(ring + Ring.ROOM_WANTED, 0) != 0;
  }

  /**
   * Asks for the doorbell. Returns whether a barrier must come before the last look at the ring.
   */
  public boolean sleep() {
    return Raw.swap(ring + Ring.MODE, Ring.ASLEEP) == Ring.UNFENCED;
  }

  public void wake() {
    if (Raw.acquire(ring + Ring.MODE) == Ring.ASLEEP) {
      Raw.compareAndSet(ring + Ring.MODE, Ring.ASLEEP, Ring.AWAKE);
    }
  }

  /** Makes sure that the writer has seen what was revoked, or else that its mark shows here. */
  public void synchronize(boolean windowOnly) {
    VarHandle.fullFence();
    if (!windowOnly && Raw.compareAndSet(ring + Ring.MODE, Ring.UNFENCED, Ring.AWAKE)) {
      Membarrier.issue();
    }
  }

  public long mark() {
    return Raw.acquire(ring + Ring.MARK);
  }
}
