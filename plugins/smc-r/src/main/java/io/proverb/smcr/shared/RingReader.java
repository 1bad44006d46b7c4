package io.proverb.smcr.shared;

import io.proverb.plugin.Loan;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.verbs.SharedMemory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.net.ProtocolException;
import java.util.concurrent.atomic.AtomicLong;

/** The reading side of this end's ring. One thread at a time lends and consumes. */
public final class RingReader {
  /** Where this end waits for bytes. */
  public final WaitWord bytesWait;

  private final WaitWord roomWait;
  private final RingHeader header;
  private final MemorySegment ring;
  private final int size;
  private final long step;
  private final AtomicLong consumed = new AtomicLong();

  /** The writer's words as last read and checked. They are read again once that is used up. */
  private long produced;

  private long base;

  /** Reads the ring of {@code size} bytes that follows the header in {@code shared}. */
  public RingReader(SharedMemory shared, int size) {
    this.size = size;
    step = RingHeader.step(size);
    header = new RingHeader(shared.memory());
    ring = shared.memory().asSlice(RingHeader.LENGTH, size);
    bytesWait = new WaitWord(shared, RingHeader.READER_WAIT);
    roomWait = new WaitWord(shared, RingHeader.WRITER_WAIT);
  }

  /**
   * Lends the next bytes that lie in one piece, and returns their number.
   *
   * @throws ProtocolException if the producer cursor cannot be
   */
  public int lend(Loan loan) throws ProtocolException {
    long position = consumed.getPlain();
    if (produced == position && !refresh(position)) {
      return 0;
    }
    int offset = (int) (position - base) & (size - 1);
    loan.set(ring, offset);
    return (int) Math.min(produced - position, size - offset);
  }

  private boolean refresh(long position) throws ProtocolException {
    long producer = header.producer();
    if (producer == position) {
      return false;
    }
    if (Long.compareUnsigned(producer - position, size) > 0) {
      throw new ProtocolException("a producer cursor of " + producer + " at position " + position);
    }
    produced = producer;
    base = header.base();
    return true;
  }

  /** Gives lent bytes back, and returns whether the peer must be sent a CDC for that. */
  public boolean consume(int count) {
    long before = consumed.getPlain();
    long position = before + count;
    consumed.setRelease(position);
    header.consumer(position);
    if (position != produced && (before ^ position) < step) {
      return false;
    }
    VarHandle.fullFence();
    return roomWait.wakePeer();
  }

  /** Wakes the peer's writer after a change of state. Returns whether it must be sent a CDC. */
  boolean wakeWriter() {
    return roomWait.wakePeer();
  }

  /** Whether {@link #lend} would give bytes or throw. For any thread. */
  public boolean hasNews() {
    return consumed.get() != header.producer();
  }

  /** The unread bytes. For any thread. */
  int available() {
    long position = consumed.get();
    return Math.clamp(header.producer() - position, 0, size);
  }

  /** The bytes that have arrived so far. For any thread. */
  long total() {
    long position = consumed.get();
    return position + Math.clamp(header.producer() - position, 0, size);
  }

  /** The peer's state, unchecked. For any thread. */
  public long peerState() {
    return header.state();
  }
}
