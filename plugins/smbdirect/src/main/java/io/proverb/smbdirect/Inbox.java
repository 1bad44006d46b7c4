package io.proverb.smbdirect;

import static io.proverb.plugin.MessageTransport.PIECE_BYTES;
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

  // Where the rest of a long message goes.
  private MemorySegment caller = MemorySegment.NULL;
  private long callerOffset;
  private int uncopied;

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

  /** Copies out and removes the first message. False leaves a long one to {@link #removePiece}. */
  boolean remove(MemorySegment target, long offset) {
    if (nextLength() <= PIECE_BYTES) {
      take(target, offset, messageLengths.remove());
      return true;
    }
    caller = target;
    callerOffset = offset;
    uncopied = nextLength();
    return false;
  }

  /** Returns whether more of the message is left. Till then it counts as unread. */
  boolean removePiece() {
    int copied = take(caller, callerOffset, Math.min(uncopied, PIECE_BYTES / 2));
    callerOffset += copied;
    uncopied -= copied;
    if (uncopied == 0) {
      caller = MemorySegment.NULL;
      messageLengths.remove();
    }
    return uncopied > 0;
  }

  /**
   * Copies out {@code length} bytes and the rest of the last one's fragment, and returns the sum.
   */
  private int take(MemorySegment target, long offset, int length) {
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
    bytes -= copied;
    return copied;
  }

  /** Frees one buffer, by moving the oldest waiting fragment to the heap. Returns its length. */
  int evict() {
    int slot = waiting.remove();
    evicted.add(buffers.memory(slot), starts[slot], lengths[slot]);
    buffers.release(slot);
    if (!usedHeap) {
      usedHeap = true;
      onAllocated.run();
    }
    return lengths[slot];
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
