package io.proverb.smcr.stream;

import io.proverb.plugin.Loan;
import io.proverb.smcr.group.RegisteredBuffer;
import io.proverb.smcr.wire.Cdc;
import java.lang.foreign.MemorySegment;

/** The ring that the peer writes, and the rule for when it must hear how much has been read. */
final class ReceiveRing {
  private final RegisteredBuffer buffer;
  private final RingGeometry geometry;
  private final long start;
  private long produced;
  private long consumed;
  private long reported;
  private long reportAt = Long.MAX_VALUE;
  private boolean writerBlocked;

  ReceiveRing(RegisteredBuffer buffer, int firstWrap) {
    this.buffer = buffer;
    geometry = new RingGeometry(buffer.size);
    start = geometry.start(firstWrap);
    produced = start;
    consumed = start;
    reported = start;
  }

  int available() {
    return (int) (produced - consumed);
  }

  /** The bytes that the peer has announced so far. */
  long total() {
    return produced - start;
  }

  /** Takes the producer cursor of a CDC. Returns the new bytes, or -1 if they cannot fit. */
  int onProduced(Cdc cdc) {
    long advance = Math.max(0, geometry.advance(produced, cdc.producer()));
    if (advance > geometry.size() - available()) {
      return -1;
    }
    produced += advance;
    writerBlocked = cdc.has(Cdc.BLOCKED);
    if (cdc.has(Cdc.UPDATE_REQUESTED)) {
      reportAt = consumed;
    } else if (cdc.has(Cdc.URGENT) && reported < produced) {
      // The urgent byte is delivered in line, and its sender waits to hear that it was read.
      reportAt = produced;
    }
    return (int) advance;
  }

  int read(MemorySegment target, long offset, int most) {
    int length = Math.min(most, available());
    geometry.get(buffer.memory(), consumed, target, offset, length);
    consumed += length;
    return length;
  }

  /** Lends the unread bytes that lie in one piece. */
  int lend(Loan loan) {
    loan.set(buffer.memory(), geometry.offset(consumed));
    return Math.min(available(), geometry.untilEnd(consumed));
  }

  /** An abort may have discarded the lent bytes meanwhile. */
  void consume(int count) {
    consumed += Math.min(count, available());
  }

  void discard() {
    consumed = produced;
  }

  /** Whether the consumer cursor is worth a CDC of its own. */
  boolean owesUpdate() {
    long unreported = consumed - reported;
    return unreported >= geometry.size() / (writerBlocked ? 8 : 4)
        || (writerBlocked && unreported > 0 && consumed == produced)
        || consumed >= reportAt;
  }

  /** The consumer cursor for a CDC that is leaving now. */
  long report() {
    reported = consumed;
    if (consumed >= reportAt) {
      reportAt = Long.MAX_VALUE;
    }
    return geometry.cursor(consumed);
  }
}
