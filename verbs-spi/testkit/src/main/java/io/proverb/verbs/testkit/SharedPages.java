package io.proverb.verbs.testkit;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The bytes behind a shared region and its mappings, and the threads that sleep on them. */
final class SharedPages {
  private final SimulatedHost owner;
  private final MemorySegment memory;
  private final BitSet committed = new BitSet();
  private final Map<Long, Condition> sleepers = new HashMap<>();
  private final ReentrantLock sleepLock = new ReentrantLock();
  private int users;

  SharedPages(SimulatedHost owner, MemorySegment memory) {
    this.owner = owner;
    this.memory = memory;
  }

  /** One end's use of a range. Call it with the fabric's lock held. */
  View view(Resource user, long start, long length) {
    users++;
    return new View(user, start, length);
  }

  private void mark(long fromPage, long toPage, boolean present) {
    long before = committed.cardinality();
    committed.set((int) fromPage, (int) Math.max(fromPage, toPage), present);
    owner.committedBytes += (committed.cardinality() - before) * KeyTable.PAGE;
  }

  /** A range of the pages, as a region or a mapping offers it. */
  final class View {
    final MemorySegment range;
    private final Resource user;
    private final long start;

    private View(Resource user, long start, long length) {
      this.user = user;
      this.start = start;
      range = memory.asSlice(start, length);
    }

    void commit(long offset, long length) throws VerbsException {
      check(offset, length);
      synchronized (owner.fabric.lock) {
        if (!user.isClosed() && length > 0) {
          user.host.enter(SetupCall.COMMIT);
          long from = start + offset;
          mark(from / KeyTable.PAGE, Math.ceilDiv(from + length, KeyTable.PAGE), true);
        }
      }
    }

    void discard(long offset, long length) {
      check(offset, length);
      synchronized (owner.fabric.lock) {
        if (!user.isClosed()) {
          range.asSlice(offset, length).fill((byte) 0);
          long from = start + offset;
          mark(Math.ceilDiv(from, KeyTable.PAGE), (from + length) / KeyTable.PAGE, false);
        }
      }
    }

    /** Sleeps in real time. As on a futex, an interrupt neither ends the sleep nor is lost. */
    void await(long offset, int expected, long timeoutNs) {
      checkWord(offset);
      boolean interrupted = Thread.interrupted();
      sleepLock.lock();
      try {
        if (range.get(JAVA_INT, offset) == expected) {
          Condition word = sleepers.computeIfAbsent(start + offset, _ -> sleepLock.newCondition());
          interrupted |= sleep(word, timeoutNs);
        }
      } finally {
        sleepLock.unlock();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    @SuppressWarnings("WaitNotInLoop") // The caller may be woken early, and has the loop.
    private static boolean sleep(Condition word, long timeoutNs) {
      try {
        word.awaitNanos(timeoutNs);
        return false;
      } catch (InterruptedException _) {
        return true;
      }
    }

    void wake(long offset) {
      checkWord(offset);
      sleepLock.lock();
      try {
        Condition word = sleepers.get(start + offset);
        if (word != null) {
          word.signalAll();
        }
      } finally {
        sleepLock.unlock();
      }
    }

    void release() {
      if (--users == 0) {
        mark(0, committed.length(), false);
      }
    }

    private void checkWord(long offset) {
      check(offset, Integer.BYTES);
      if (offset % Integer.BYTES != 0) {
        throw new IllegalArgumentException("a word's offset is a multiple of 4, not " + offset);
      }
    }

    private void check(long offset, long length) {
      if (offset < 0 || length < 0 || offset > range.byteSize() - length) {
        throw new IllegalArgumentException(
            length + " bytes at offset " + offset + " do not lie in " + user);
      }
    }
  }
}
