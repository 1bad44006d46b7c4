package io.proverb.smbdirect;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/**
 * A first-in, first-out queue of bytes on the heap. It grows by what arrives, never ahead of it,
 * and in blocks, so that growing copies nothing.
 */
final class ByteQueue {
  private static final int BLOCK_BYTES = 8192;

  private final ArrayDeque<MemorySegment> blocks = new ArrayDeque<>(0);
  private final ArrayDeque<MemorySegment> spares = new ArrayDeque<>(0);

  /** Where the bytes start in the first block. */
  private int head;

  private int size;

  int size() {
    return size;
  }

  void add(MemorySegment source, long offset, int length) {
    for (int done = 0, part; done < length; done += part) {
      int tail = (head + size) & (BLOCK_BYTES - 1);
      if (tail == 0) {
        blocks.add(spares.isEmpty() ? MemorySegment.ofArray(new byte[BLOCK_BYTES]) : spares.pop());
      }
      part = Math.min(length - done, BLOCK_BYTES - tail);
      MemorySegment.copy(source, JAVA_BYTE, offset + done, blocks.getLast(), JAVA_BYTE, tail, part);
      size = Math.addExact(size, part);
    }
  }

  void remove(MemorySegment target, long offset, int length) {
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, BLOCK_BYTES - head);
      MemorySegment.copy(
          blocks.getFirst(), JAVA_BYTE, head, target, JAVA_BYTE, offset + done, part);
      size -= part;
      head = (head + part) & (BLOCK_BYTES - 1);
      if (head == 0) {
        spares.push(blocks.removeFirst());
      }
    }
  }

  boolean hasMemory() {
    return !blocks.isEmpty() || !spares.isEmpty();
  }

  /** Drops the bytes, and the memory that held them. */
  void clear() {
    blocks.clear();
    spares.clear();
    head = 0;
    size = 0;
  }
}
