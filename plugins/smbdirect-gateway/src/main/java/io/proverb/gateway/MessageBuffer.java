package io.proverb.gateway;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Room for one SMB2 message and the prefix that TCP puts before it. It grows to the longest seen.
 */
final class MessageBuffer {
  private static final int SMALLEST = 4096;

  private final Arena arena;
  private ByteBuffer frame;
  private ByteBuffer message;

  /** All that it outgrows stays in {@code arena}, and is at most as much again. */
  MessageBuffer(Arena arena) {
    this.arena = arena;
    frame = allocate(SMALLEST);
    message = messageIn(frame);
  }

  private ByteBuffer allocate(int capacity) {
    return arena.allocate((long) FrameReader.PREFIX_BYTES + capacity).asByteBuffer();
  }

  private static ByteBuffer messageIn(ByteBuffer frame) {
    return frame.position(FrameReader.PREFIX_BYTES).slice().order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The message, from 0 to {@code length}. Its first {@code kept} bytes are as they were. */
  ByteBuffer resize(int length, int kept) {
    if (length > message.capacity()) {
      ByteBuffer old = message.clear();
      int capacity = Math.max(length, Math.min(2 * old.capacity(), FrameReader.MAX_LENGTH));
      frame = allocate(capacity);
      message = messageIn(frame).put(0, old, 0, kept);
    }
    return message.position(0).limit(length);
  }

  /** The prefix for a message of {@code length} bytes, and the first {@code present} of them. */
  ByteBuffer frame(int length, int present) {
    return frame.clear().putInt(0, length).limit(FrameReader.PREFIX_BYTES + present);
  }
}
