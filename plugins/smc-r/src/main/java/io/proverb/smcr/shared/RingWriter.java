package io.proverb.smcr.shared;

import io.proverb.plugin.Loan;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The writing side of the peer's ring. One thread at a time lends, commits or trims.
 *
 * <p>Only the start of the ring has pages. Near their end, a writer that finds the ring empty goes
 * back to its start; at their end, any other adds pages. So a ring is as large as its backlog.
 */
public final class RingWriter {
  private static final int MOST_GROWTH = 1 << 20;

  /** Where this end waits for room. */
  public final WaitWord roomWait;

  private final WaitWord bytesWait;
  private final SharedMemory shared;
  private final RingHeader header;
  private final MemorySegment ring;
  private final int size;
  private final long step;
  private final Runnable onGrown;
  private final AtomicLong produced = new AtomicLong();

  /** The reader's cursor as last read and checked. */
  private long consumed;

  private long base;
  private int committed = RingHeader.FIRST_BYTES;

  /** No more pages were to be had, so the ring must empty first. */
  private volatile boolean outOfPages;

  /**
   * Writes the ring of {@code size} bytes that follows the header in {@code shared}.
   *
   * @param onGrown runs when the ring has got pages that {@link #trim} can return
   */
  public RingWriter(SharedMemory shared, int size, Runnable onGrown) {
    this.shared = shared;
    this.size = size;
    this.onGrown = onGrown;
    step = RingHeader.step(size);
    header = new RingHeader(shared.memory());
    ring = shared.memory().asSlice(RingHeader.LENGTH, size);
    bytesWait = new WaitWord(shared, RingHeader.READER_WAIT);
    roomWait = new WaitWord(shared, RingHeader.WRITER_WAIT);
  }

  /**
   * Lends room for up to {@code wanted} bytes in one piece, and returns its size.
   *
   * @throws ProtocolException if the consumer cursor cannot be
   */
  public int lend(Loan loan, int wanted) throws ProtocolException {
    long position = produced.getPlain();
    if (committed < size && wanted > committed - committed / 4 - offset(position)) {
      rewindOrGrow(position);
    }
    int offset = offset(position);
    int piece = Math.min(wanted, committed - offset);
    if (piece > room(position, consumed)) {
      refresh(position);
      piece = (int) Math.min(piece, room(position, consumed));
    }
    loan.set(ring, offset);
    return piece;
  }

  private int offset(long position) {
    return (int) (position - base) & (size - 1);
  }

  private long room(long position, long consumer) {
    return (consumer & -step) + size - position;
  }

  private void refresh(long position) throws ProtocolException {
    long consumer = header.consumer();
    if (Long.compareUnsigned(consumer - consumed, position - consumed) > 0) {
      throw new ProtocolException("a consumer cursor of " + consumer + " at position " + position);
    }
    consumed = consumer;
  }

  private void rewindOrGrow(long position) throws ProtocolException {
    refresh(position);
    if (consumed == position) {
      rewind(position);
    } else if (offset(position) == committed && !outOfPages) {
      grow();
    }
  }

  private void rewind(long position) {
    base = position;
    header.base(position);
    outOfPages = false;
  }

  private void grow() {
    int growth = Math.min(committed, MOST_GROWTH);
    try {
      shared.commit(RingHeader.LENGTH + committed, growth);
    } catch (VerbsException _) {
      outOfPages = true;
      return;
    }
    committed += growth;
    if (growth == RingHeader.FIRST_BYTES) {
      onGrown.run();
    }
  }

  /** Publishes lent bytes, and returns whether the peer must be sent a CDC for that. */
  public boolean commit(int count) {
    long position = produced.getPlain() + count;
    produced.setRelease(position);
    header.producer(position);
    return bytesWait.wakePeer();
  }

  /** Publishes this end's state, and returns whether the peer's reader must be sent a CDC. */
  public boolean publish(int state) {
    header.state(state);
    return bytesWait.wakePeer();
  }

  /** Publishes a state that nobody waits for. */
  void publishQuietly(int state) {
    header.state(state);
  }

  /** Returns the added pages if the ring is empty, and says whether none are left. */
  boolean trim() {
    long position = produced.getPlain();
    if (header.consumer() == position) {
      shared.discard(
          RingHeader.LENGTH + RingHeader.FIRST_BYTES, committed - RingHeader.FIRST_BYTES);
      committed = RingHeader.FIRST_BYTES;
      rewind(position);
    }
    return committed == RingHeader.FIRST_BYTES;
  }

  /** Whether {@link #lend} would give room or throw. For any thread. */
  public boolean hasNews() {
    long position = produced.get();
    long consumer = header.consumer();
    return outOfPages ? consumer >= position : room(position, consumer) != 0;
  }

  /** Whether a writer that got no room lacks pages, as opposed to a reader. */
  boolean isOutOfPages() {
    return outOfPages;
  }

  /** The free bytes of the ring. For any thread. */
  int free() {
    return Math.clamp(room(produced.get(), header.consumer()), 0, size);
  }

  /** The bytes of the ring that have pages. */
  int committed() {
    return committed;
  }

  /** The bytes that have been published. For any thread. */
  long total() {
    return produced.get();
  }
}
