package io.proverb.shm;

import io.proverb.linux.Syscall;
import java.lang.invoke.VarHandle;

/** The writing end of a {@link Lane}. */
final class LaneWriter {
  /** Entries that find the reader awake before fences are dropped: what one barrier is worth. */
  private static final int BRISK_AFTER = 256;

  /** Lines that are zeroed in one go. */
  private static final int STRIDE = 32;

  private final long lane;
  private long tail;
  private long zeroed = Lane.LINES;
  private long limit = Lane.LINES;
  private int streak;
  private int button = -1;
  private boolean readerIssuesBarriers;

  LaneWriter(long lane) {
    this.lane = lane;
  }

  /** Takes over the button of the reader's doorbell. */
  void attach(int button, boolean readerIssuesBarriers) {
    this.button = button;
    this.readerIssuesBarriers = readerIssuesBarriers;
  }

  /** Whether an entry fits. If not, the reader is woken, and rings back when it has made room. */
  boolean hasRoom(int payload) {
    long end = tail + Lane.lines(payload);
    return end < zeroed || findRoom(end);
  }

  private boolean findRoom(long end) {
    zeroAhead();
    if (end >= zeroed) {
      if (Raw.swap(lane + Lane.ROOM_WANTED, 1) == 0) {
        ring();
      }
      zeroAhead();
    }
    return end < zeroed;
  }

  /**
   * Besides wiping old headers, this takes the lines from the reader's cache all at once. Otherwise
   * each entry would wait for its own in turn.
   */
  private void zeroAhead() {
    if (limit - zeroed < STRIDE) {
      limit = Raw.acquire(lane + Lane.HEAD) + Lane.LINES;
    }
    int count = Math.clamp(limit - zeroed, 0, STRIDE);
    for (int i = 0; i < count; i++) {
      Raw.putLong(Lane.entry(lane, zeroed + i), 0);
    }
    zeroed += count;
  }

  /** Where the next entry's payload goes. */
  long payload() {
    return Lane.entry(lane, tail) + Lane.HEADER_BYTES;
  }

  /** Gives up an entry whose payload may have been written in part. */
  void abandon() {
    zeroed = tail + 1;
  }

  /** Shows the next entry to the reader, and wakes it if it sleeps. */
  void publish(int kind, int target, int source, int length, int detail) {
    long entry = Lane.entry(lane, tail);
    Raw.putLong(
        entry + Lane.SOURCE_AND_DETAIL, (long) source << 32 | Integer.toUnsignedLong(detail));
    Raw.release(entry, Lane.header(kind, target, length));
    tail += kind == Lane.CARRIED ? Lane.lines(length) : 1;
    if (Raw.acquire(lane + Lane.MODE) != Lane.BRISK) {
      wakeIfAsleep();
    }
    if (zeroed - tail < STRIDE / 2) {
      zeroAhead();
    }
  }

  private void wakeIfAsleep() {
    VarHandle.fullFence();
    long mode = lane + Lane.MODE;
    if (Raw.acquire(mode) == Lane.ASLEEP) {
      streak = 0;
      if (Raw.compareAndSet(mode, Lane.ASLEEP, Lane.AWAKE)) {
        ring();
      }
    } else if (++streak == BRISK_AFTER) {
      streak = 0;
      if (readerIssuesBarriers && Membarrier.isRegistered()) {
        Raw.compareAndSet(mode, Lane.AWAKE, Lane.BRISK);
      }
    }
  }

  /** Wakes the reader's reactor, whether or not anyone polls there. */
  void ring() {
    if (button >= 0) {
      Doorbell.ring(button);
    }
  }

  /**
   * Says that a copy is about to start. The key is checked after this, and its owner looks here
   * after revoking it, so one of the two sees the other. Windows are revoked too often for their
   * owner to pay for a barrier, so for them the writer always fences.
   */
  void enter(int target, int key) {
    Raw.release(lane + Lane.MARK, Occupant.mark(target, key));
    if (Raw.acquire(lane + Lane.MODE) != Lane.BRISK || HeapLayout.isWindow(key)) {
      VarHandle.fullFence();
    }
  }

  void leave() {
    Raw.release(lane + Lane.MARK, 0);
  }

  void close() {
    Syscall.close(button);
    button = -1;
  }
}
