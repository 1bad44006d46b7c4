package io.proverb.shm.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.proverb.linux.Syscall;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** What either end may do with a range that both have mapped. Any thread may call it. */
final class SharedRange {
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_WAKE = 1;
  private static final long SECOND_NS = 1_000_000_000;
  private static final ThreadLocal<MemorySegment> TIMESPEC =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(JAVA_LONG, 2));

  private final SharedFile file;
  private final MemorySegment memory;
  private final long start;
  private volatile boolean closed;

  SharedRange(SharedFile file, MemorySegment memory) {
    this.file = file;
    this.memory = memory;
    start = memory.address() - file.address();
  }

  synchronized void commit(long offset, long length) throws VerbsException {
    check(offset, length);
    if (!closed && length > 0) {
      file.reserve(start + offset, length);
    }
  }

  synchronized void discard(long offset, long length) {
    check(offset, length);
    if (!closed && length > 0) {
      file.discard(start + offset, length);
    }
  }

  void await(long offset, int expected, long timeoutNs) {
    long word = word(offset);
    if (closed || timeoutNs <= 0) {
      return;
    }
    long timeout = 0;
    if (timeoutNs != Long.MAX_VALUE) {
      timeout = TIMESPEC.get().address();
      Raw.putLong(timeout, timeoutNs / SECOND_NS);
      Raw.putLong(timeout + Long.BYTES, timeoutNs % SECOND_NS);
    }
    try {
      Syscall.FUTEX.attempt(word, FUTEX_WAIT, Integer.toUnsignedLong(expected), timeout);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void wake(long offset) {
    Syscall.FUTEX.attempt(word(offset), FUTEX_WAKE, Integer.MAX_VALUE, 0);
  }

  /** Once this has returned, no call uses the file's descriptor. Returns whether it was open. */
  synchronized boolean close() {
    boolean wasOpen = !closed;
    closed = true;
    return wasOpen;
  }

  private long word(long offset) {
    check(offset, Integer.BYTES);
    if (offset % Integer.BYTES != 0) {
      throw new IllegalArgumentException("a word's offset is a multiple of 4, not " + offset);
    }
    return memory.address() + offset;
  }

  private void check(long offset, long length) {
    if (!Raw.within(offset, length, memory.byteSize())) {
      throw new IllegalArgumentException(
          "%d bytes at %d are outside shared memory of %d"
              .formatted(length, offset, memory.byteSize()));
    }
  }
}
