package io.proverb.smbdirect;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * A first-in, first-out queue of bytes on the heap. It grows by what arrives, never ahead of it.
 */
final class ByteQueue {
  private static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);
  private static final int SMALLEST = 4096;

  private MemorySegment ring = EMPTY;
  private int capacity;
  private int head;
  private int size;

  int size() {
    return size;
  }

  void add(MemorySegment source, long offset, int length) {
    if (length > capacity - size) {
      grow(Math.addExact(size, length));
    }
    int tail = (int) (((long) head + size) % capacity);
    int first = Math.min(length, capacity - tail);
    MemorySegment.copy(source, JAVA_BYTE, offset, ring, JAVA_BYTE, tail, first);
    MemorySegment.copy(source, JAVA_BYTE, offset + first, ring, JAVA_BYTE, 0, length - first);
    size += length;
  }

  void remove(MemorySegment target, long offset, int length) {
    int first = Math.min(length, capacity - head);
    MemorySegment.copy(ring, JAVA_BYTE, head, target, JAVA_BYTE, offset, first);
    MemorySegment.copy(ring, JAVA_BYTE, 0, target, JAVA_BYTE, offset + first, length - first);
    size -= length;
    head = size == 0 ? 0 : (int) (((long) head + length) % capacity);
  }

  boolean hasMemory() {
    return capacity > 0;
  }

  /** Drops the bytes, and the memory that held them. */
  void clear() {
    ring = EMPTY;
    capacity = 0;
    head = 0;
    size = 0;
  }

  private void grow(int needed) {
    int larger = Math.max(Math.max(needed, SMALLEST), capacity + capacity / 2);
    MemorySegment replacement = MemorySegment.ofArray(new byte[larger]);
    int kept = size;
    remove(replacement, 0, kept);
    ring = replacement;
    capacity = larger;
    size = kept;
  }
}
