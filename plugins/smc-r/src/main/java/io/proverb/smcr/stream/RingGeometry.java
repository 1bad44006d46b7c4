package io.proverb.smcr.stream;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * Maps positions in a stream, which only grow, to the cursors of a ring and back.
 *
 * @param size the ring's bytes, a power of two
 */
public record RingGeometry(int size) {
  /** From {@link #advance}: the cursor lies outside the ring. */
  public static final long OUTSIDE = Long.MAX_VALUE;

  private static final int WRAP_BITS = 16;

  /** The position at which the wrap count is {@code wraps}. */
  public long start(int wraps) {
    return (long) wraps * size;
  }

  int offset(long position) {
    return (int) position & (size - 1);
  }

  /** The bytes from a position to the ring's end. */
  int untilEnd(long position) {
    return size - offset(position);
  }

  public long cursor(long position) {
    return ((position >>> shift()) & 0xFFFF) << Integer.SIZE | offset(position);
  }

  /** How far a peer's cursor is past {@code position}; negative if it is behind. */
  public long advance(long position, long cursor) {
    long offset = cursor & 0xFFFFFFFFL;
    if (offset >= size) {
      return OUTSIDE;
    }
    int unusedBits = Long.SIZE - WRAP_BITS - shift();
    return ((((cursor >>> Integer.SIZE) << shift()) + offset - position) << unusedBits)
        >> unusedBits;
  }

  /** Copies bytes into a ring, going on at its start if they pass its end. */
  void put(MemorySegment ring, long position, MemorySegment source, long offset, int length) {
    int at = offset(position);
    int first = Math.min(length, size - at);
    MemorySegment.copy(source, JAVA_BYTE, offset, ring, JAVA_BYTE, at, first);
    if (first < length) {
      MemorySegment.copy(source, JAVA_BYTE, offset + first, ring, JAVA_BYTE, 0, length - first);
    }
  }

  /** Copies bytes out of a ring, going on at its start if they pass its end. */
  void get(MemorySegment ring, long position, MemorySegment target, long offset, int length) {
    int at = offset(position);
    int first = Math.min(length, size - at);
    MemorySegment.copy(ring, JAVA_BYTE, at, target, JAVA_BYTE, offset, first);
    if (first < length) {
      MemorySegment.copy(ring, JAVA_BYTE, 0, target, JAVA_BYTE, offset + first, length - first);
    }
  }

  private int shift() {
    return Integer.numberOfTrailingZeros(size);
  }
}
