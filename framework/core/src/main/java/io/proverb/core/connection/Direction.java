package io.proverb.core.connection;

import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.Waits;
import io.proverb.plugin.Loan;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One direction of a stream: whose turn it is, how long that call may still wait, and its loan. */
@SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
final class Direction implements ResourceTracker.Pin {
  final Signal signal;
  final Loan loan = new Loan();
  final String verb;

  /** The time that the current call may still wait, or a negative number if it may not. */
  long leftNs;

  /** The bytes that have gone this way. */
  long bytes;

  private final Session session;
  private final Runnable onFree;
  private final ReentrantLock turn = new ReentrantLock();
  private volatile boolean turnedAway;
  private MemorySegment ring = MemorySegment.NULL;
  private ByteBuffer ringBuffer = ring.asByteBuffer();
  private @Nullable MemorySegment readOnlyRing;

  /** {@code onFree} runs inside the shard for a caller that found this direction taken. */
  Direction(Session session, Signal signal, String verb, Runnable onFree) {
    this.session = session;
    this.signal = signal;
    this.verb = verb;
    this.onFree = onFree;
  }

  /** Starts a call. False means that it may not wait, and that another is under way. */
  boolean begin(long timeoutNs) throws InterruptedIOException {
    if (!turn.tryLock()) {
      return contend(timeoutNs);
    }
    if (turn.getHoldCount() > 1) {
      turn.unlock();
      throw new IllegalStateException("a stream cannot be read by its own in-place reader");
    }
    leftNs = timeoutNs;
    return true;
  }

  private boolean contend(long timeoutNs) throws InterruptedIOException {
    if (timeoutNs == Waits.NO_WAIT) {
      turnedAway = true;
      if (!turn.tryLock()) {
        return false;
      }
      leftNs = timeoutNs;
      return true;
    }
    long startNs = Waits.start(session.shard, timeoutNs);
    try {
      if (!turn.tryLock(timeoutNs, TimeUnit.NANOSECONDS)) {
        throw new SocketTimeoutException(verb + " timed out");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(verb + " was interrupted");
    }
    leftNs = Waits.left(session.shard, timeoutNs, startNs);
    return true;
  }

  /** Ends a call, from outside the shard. */
  void end() {
    turn.unlock();
    if (session.heldBack) {
      session.shard.run(session::resume);
    }
    if (turnedAway) {
      turnedAway = false;
      session.shard.run(onFree);
    }
  }

  boolean isInUse() {
    return turn.isLocked();
  }

  boolean mayWait() {
    return leftNs >= 0;
  }

  /** The call has something to return, so it neither waits nor polls any more. */
  void stopWaiting() {
    leftNs = Waits.POLLED;
  }

  /**
   * From inside the shard, waits for the signal, or polls once for a call that may not. False means
   * to give up.
   */
  boolean await() throws InterruptedIOException {
    if (leftNs == Waits.POLLED) {
      return false;
    }
    int seen = signal.version();
    leftNs = Waits.awaitOrPoll(session.shard, signal, leftNs, verb);
    return mayWait() || signal.version() != seen;
  }

  /** From outside the shard, counts the result of a call, and returns it. */
  int count(int result) {
    bytes += Math.max(0, result);
    if (result >= Shard.BULK_BYTES) {
      signal.strategy().onBulk();
    }
    return result;
  }

  /** A buffer over all of the lent memory. */
  ByteBuffer buffer() {
    if (ring != loan.memory()) {
      ring = loan.memory();
      ringBuffer = ring.asByteBuffer();
      readOnlyRing = null;
    }
    return ringBuffer.clear();
  }

  /** The lent memory, for an application's eyes. */
  MemorySegment readOnlyMemory() {
    buffer();
    if (readOnlyRing == null) {
      readOnlyRing = ring.asReadOnly();
    }
    return readOnlyRing;
  }

  /** Lets go of the last loan's memory. */
  void forget() {
    loan.set(MemorySegment.NULL, 0);
    buffer();
  }

  @Override
  public boolean covers(MemorySegment memory) {
    return memory.asOverlappingSlice(loan.memory()).isPresent();
  }
}
