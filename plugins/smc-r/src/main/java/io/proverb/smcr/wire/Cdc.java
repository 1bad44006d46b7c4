package io.proverb.smcr.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A reusable CDC message: a full snapshot of one connection's cursors and flags. A cursor has its
 * wrap count in bits 32 to 47 and its offset below them, as on the wire.
 */
public final class Cdc {
  /** The length of every CDC message. */
  public static final int LENGTH = 44;

  /** Flag: the sender has filled the receiver's ring. */
  public static final int BLOCKED = 0x8000;

  /** Flag: the last byte announced is urgent. */
  public static final int URGENT = 0x2000;

  /** Flag: the sender wants to hear the consumer cursor. */
  public static final int UPDATE_REQUESTED = 0x1000;

  /** Flag: the connection has moved to this link, and only the sequence number counts. */
  public static final int VALIDATION = 0x0800;

  /** Flag, with shared cursors only: the receiver's ring has new bytes or an end. */
  public static final int BYTES = 0x0200;

  /** Flag, with shared cursors only: the sender's ring has new room, or is read no more. */
  public static final int ROOM = 0x0100;

  /** Flag: the sender will write no more. */
  public static final int DONE = 0x80;

  /** Flag: the sender has closed. */
  public static final int CLOSED = 0x40;

  /** Flag: the sender has aborted. */
  public static final int ABORT = 0x20;

  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final long TYPE_AND_LENGTH = 0xFE00 | LENGTH;
  private static final long CURSOR = (1L << 48) - 1;
  private static final int PRODUCER_OFFSET = 8;
  private static final int CONSUMER_OFFSET = 16;
  private static final int FLAGS_OFFSET = 24;
  private static final int RESERVED_OFFSET = 32;
  private static final int LIMIT_OFFSET = 40;

  private int sequence;
  private int token;
  private long producer;
  private long consumer;
  private int flags;
  private int creditLimit;

  /** Makes a message of zeros. */
  public Cdc() {}

  /** Replaces everything but the credit limit, which belongs to the link. */
  public Cdc set(int sequence, int token, long producer, long consumer, int flags) {
    this.sequence = sequence & 0xFFFF;
    this.token = token;
    this.producer = producer;
    this.consumer = consumer;
    this.flags = flags;
    return this;
  }

  /** Copies a message in. Returns false, having changed nothing, if those bytes are no CDC. */
  public boolean read(MemorySegment memory, long at) {
    long header = memory.get(LONG, at);
    if (header >>> 48 != TYPE_AND_LENGTH) {
      return false;
    }
    set(
        (int) (header >>> 32),
        (int) header,
        memory.get(LONG, at + PRODUCER_OFFSET) & CURSOR,
        memory.get(LONG, at + CONSUMER_OFFSET) & CURSOR,
        memory.get(INT, at + FLAGS_OFFSET) >>> 16);
    creditLimit = memory.get(INT, at + LIMIT_OFFSET) & 0xFFFF;
    return true;
  }

  /** Writes all 44 bytes, with a credit limit of 16 bits, or 0 on a link without credits. */
  public void write(MemorySegment memory, long at, int limit) {
    memory.set(
        LONG, at, TYPE_AND_LENGTH << 48 | (long) sequence << 32 | Integer.toUnsignedLong(token));
    memory.set(LONG, at + PRODUCER_OFFSET, producer);
    memory.set(LONG, at + CONSUMER_OFFSET, consumer);
    memory.set(LONG, at + FLAGS_OFFSET, (long) flags << 48);
    memory.set(LONG, at + RESERVED_OFFSET, 0);
    memory.set(INT, at + LIMIT_OFFSET, limit);
  }

  /**
   * Keeps this message for later, in place of an earlier one that was kept. Since each is a
   * snapshot, only a wish to hear the consumer cursor carries over.
   */
  public Cdc mergedInto(@Nullable Cdc earlier) {
    if (earlier == null) {
      return new Cdc().set(sequence, token, producer, consumer, flags);
    }
    int wishes = earlier.flags & (URGENT | UPDATE_REQUESTED);
    return precedes(sequence, earlier.sequence)
        ? earlier
        : earlier.set(sequence, token, producer, consumer, flags | wishes);
  }

  /** Whether one sequence number comes before another, modulo 65536. */
  public static boolean precedes(int sequence, int other) {
    return (short) (sequence - other) < 0;
  }

  /** Counts the connection's messages in this direction, modulo 65536. */
  public int sequence() {
    return sequence;
  }

  /** The receiver's name for the connection. A credit message has 0. */
  public int token() {
    return token;
  }

  /** The next byte that the sender will write in the receiver's ring. */
  public long producer() {
    return producer;
  }

  /** The next byte that the sender will read from its own ring. */
  public long consumer() {
    return consumer;
  }

  /** Bytes 24 and 25. */
  public int flags() {
    return flags;
  }

  /** Whether any of these flags is set. */
  public boolean has(int mask) {
    return (flags & mask) != 0;
  }

  /** The credit limit of the message that was last read. */
  public int creditLimit() {
    return creditLimit;
  }

  @Override
  public String toString() {
    return "Cdc[sequence=%d, token=%#x, producer=%d:%d, consumer=%d:%d, flags=%#06x, limit=%d]"
        .formatted(
            sequence,
            token,
            producer >>> 32,
            (int) producer,
            consumer >>> 32,
            (int) consumer,
            flags,
            creditLimit);
  }
}
