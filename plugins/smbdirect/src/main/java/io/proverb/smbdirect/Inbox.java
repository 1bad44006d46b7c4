package io.proverb.smbdirect;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * What has arrived and is not read yet. The newest fragments wait in their receive buffers, so a
 * reader that keeps up copies each byte once. Older ones move to the heap when their buffers are
 * needed.
 */
final class Inbox {
  private static final int FEW_MESSAGES = 64;

  private final GrowingPool buffers;
  private final Runnable onAllocated;
  private IntQueue messageLengths = new IntQueue(FEW_MESSAGES);
  private final ByteQueue evicted = new ByteQueue();
  private final IntQueue waiting;
  private final long[] starts;
  private final int[] lengths;
  private long bytes;
  private boolean usedHeap;

  Inbox(GrowingPool buffers, Runnable onAllocated) {
    this.buffers = buffers;
    this.onAllocated = onAllocated;
    waiting = new IntQueue(buffers.size());
    starts = new long[buffers.most()];
    lengths = new int[buffers.most()];
  }

  /** Takes over a buffer that holds a payload at {@code start} of its memory. */
  void add(int slot, long start, int length) {
    starts[slot] = start;
    lengths[slot] = length;
    waiting.add(slot);
    bytes += length;
  }

  /** Says that the last {@code length} bytes added are one whole message. */
  void endMessage(int length) {
    messageLengths.add(length);
  }

  boolean hasMessage() {
    return !messageLengths.isEmpty();
  }

  int nextLength() {
    return messageLengths.peek();
  }

  /** The memory that unread data takes, with the note of each message's length. */
  long footprint() {
    return bytes + (long) Integer.BYTES * messageLengths.size();
  }

  /** Copies out and removes the first message. */
  void remove(MemorySegment target, long offset) {
    int length = messageLengths.remove();
    bytes -= length;
    int copied = Math.min(length, evicted.size());
    if (copied > 0) {
      evicted.remove(target, offset, copied);
    }
    while (copied < length) {
      int slot = waiting.remove();
      MemorySegment.copy(
          buffers.memory(slot),
          JAVA_BYTE,
          starts[slot],
          target,
          JAVA_BYTE,
          offset + copied,
          lengths[slot]);
      copied += lengths[slot];
      buffers.release(slot);
    }
  }

  /** Frees one buffer, by moving the oldest waiting fragment to the heap. */
  void evict() {
    int slot = waiting.remove();
    evicted.add(buffers.memory(slot), starts[slot], lengths[slot]);
    buffers.release(slot);
    if (!usedHeap) {
      usedHeap = true;
      onAllocated.run();
    }
  }

  /** Adds bytes that are in no receive buffer. */
  void addCopy(MemorySegment source, long offset, int length) {
    while (!waiting.isEmpty()) {
      evict();
    }
    evicted.add(source, offset, length);
    bytes += length;
  }

  /** Frees heap memory that went unused since the last call. Returns whether any is left. */
  boolean trim() {
    if (!usedHeap && bytes == 0 && evicted.hasMemory()) {
      evicted.clear();
      messageLengths = new IntQueue(FEW_MESSAGES);
    }
    usedHeap = false;
    return evicted.hasMemory();
  }

  void clear() {
    while (!waiting.isEmpty()) {
      buffers.release(waiting.remove());
    }
    messageLengths.clear();
    evicted.clear();
    bytes = 0;
  }
}
