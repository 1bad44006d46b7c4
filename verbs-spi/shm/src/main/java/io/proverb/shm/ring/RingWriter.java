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

  // Two words for each entry that waits for room. While there is one, no zeroed line is left.
  private long[] waiting = new long[16];
  private int waitingStart;
  private int waitingEnd;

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
    return end < zeroed || (flush() && findRoom(payload));
  }

  /** Publishes an entry without payload: now if there is room, and otherwise in its turn. */
  public void announce(int kind, int target, int source, int length, int detail) {
    if (waitingEnd == waiting.length) {
      int words = waitingEnd - waitingStart;
      long[] moved = 2 * words < waiting.length ? waiting : new long[2 * waiting.length];
      System.arraycopy(waiting, waitingStart, moved, 0, words);
      waiting = moved;
      waitingStart = 0;
      waitingEnd = words;
    }
    waiting[waitingEnd++] = Ring.header(kind, target, length);
    waiting[waitingEnd++] = sourceAndDetail(source, detail);
    flush();
  }

  /** Publishes the entries that wait for room. Returns whether none is left. */
  public boolean flush() {
    return waitingStart == waitingEnd || publishWaiting();
  }

  private boolean publishWaiting() {
    while (waitingStart < waitingEnd && (tail + 1 < zeroed || findRoom(0))) {
      long header = waiting[waitingStart++];
      publish(header, waiting[waitingStart++], 1);
      if (Ring.kind(header) != Ring.PLACED) {
        // Word about a connection must be heard even if nobody polls.
        wakeReader();
      }
    }
    return waitingStart == waitingEnd;
  }

  private boolean findRoom(int payload) {
    long end = tail + Ring.lines(payload);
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
    publish(
        Ring.header(kind, target, length),
        sourceAndDetail(source, detail),
        kind == Ring.INLINE ? Ring.lines(length) : 1);
  }

  private static long sourceAndDetail(int source, int detail) {
    return (long) source << 32 | Integer.toUnsignedLong(detail);
  }

  private void publish(long header, long sourceAndDetail, int lines) {
    long entry = Ring.entry(ring, tail);
    Raw.putLong(entry + Ring.SOURCE_AND_DETAIL, sourceAndDetail);
    Raw.release(entry, header);
    tail += lines;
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
