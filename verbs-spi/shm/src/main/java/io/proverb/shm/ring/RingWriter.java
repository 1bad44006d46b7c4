package io.proverb.shm.ring;

import io.proverb.linux.Syscall;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.InFlightCopy;
import io.proverb.shm.memory.Raw;
import java.lang.invoke.VarHandle;

/** The writing end of a {@link Ring}. */
public final class RingWriter {
  /** Entries that find the reader awake before fences are dropped: what one barrier is worth. */
  private static final int UNFENCED_AFTER = 256;

  /** Lines that are zeroed in one go. */
  private static final int STRIDE = 32;

  private final long ring;
  private long tail;
  private long zeroed = Ring.LINES;
  private long limit = Ring.LINES;
  private int streak;
  private int wakeFd = -1;
  private boolean readerIssuesBarriers;

  public RingWriter(long ring) {
    this.ring = ring;
  }

  /** Takes over the writing end of the reader's doorbell. */
  public void attach(int wakeFd, boolean readerIssuesBarriers) {
    this.wakeFd = wakeFd;
    this.readerIssuesBarriers = readerIssuesBarriers;
  }

  /** Whether an entry fits. If not, the reader is woken, and rings back when it has made room. */
  public boolean hasRoom(int payload) {
    long end = tail + Ring.lines(payload);
    return end < zeroed || findRoom(end);
  }

  private boolean findRoom(long end) {
    zeroAhead();
    if (end >= zeroed) {
      if (Raw.swap(ring + Ring.ROOM_WANTED, 1) == 0) {
        wakeReader();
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
      limit = Raw.acquire(ring + Ring.HEAD) + Ring.LINES;
    }
    int count = Math.clamp(limit - zeroed, 0, STRIDE);
    for (int i = 0; i < count; i++) {
      Raw.putLong(Ring.entry(ring, zeroed + i), 0);
    }
    zeroed += count;
  }

  /** Where the next entry's payload goes. */
  public long payload() {
    return Ring.entry(ring, tail) + Ring.HEADER_BYTES;
  }

  /** Gives up an entry whose payload may have been written in part. */
  public void abandon() {
    zeroed = tail + 1;
  }

  /** Shows the next entry to the reader, and wakes it if it sleeps. */
  public void publish(int kind, int target, int source, int length, int detail) {
    long entry = Ring.entry(ring, tail);
    Raw.putLong(
        entry + Ring.SOURCE_AND_DETAIL, (long) source << 32 | Integer.toUnsignedLong(detail));
    Raw.release(entry, Ring.header(kind, target, length));
    tail += kind == Ring.INLINE ? Ring.lines(length) : 1;
    if (Raw.acquire(ring + Ring.MODE) != Ring.UNFENCED) {
      wakeIfAsleep();
    }
    if (zeroed - tail < STRIDE / 2) {
      zeroAhead();
    }
  }

  private void wakeIfAsleep() {
    VarHandle.fullFence();
    long mode = ring + Ring.MODE;
    if (Raw.acquire(mode) == Ring.ASLEEP) {
      streak = 0;
      if (Raw.compareAndSet(mode, Ring.ASLEEP, Ring.AWAKE)) {
        wakeReader();
      }
    } else if (++streak == UNFENCED_AFTER) {
      streak = 0;
      if (readerIssuesBarriers && Membarrier.isRegistered()) {
        Raw.compareAndSet(mode, Ring.AWAKE, Ring.UNFENCED);
      }
    }
  }

  /** Wakes the reader's reactor, whether or not anyone polls there. */
  public void wakeReader() {
    if (wakeFd >= 0) {
      Doorbell.ring(wakeFd);
    }
  }

  /**
   * Says that a copy is about to start. The key is checked after this, and its owner looks here
   * after revoking it, so one of the two sees the other. Windows are revoked too often for their
   * owner to pay for a barrier, so for them the writer always fences.
   */
  public void enter(int target, int key) {
    Raw.release(ring + Ring.MARK, InFlightCopy.mark(target, key));
    if (Raw.acquire(ring + Ring.MODE) != Ring.UNFENCED || HeapLayout.isWindow(key)) {
      VarHandle.fullFence();
    }
  }

  public void leave() {
    Raw.release(ring + Ring.MARK, 0);
  }

  public void close() {
    Syscall.close(wakeFd);
    wakeFd = -1;
  }
}
