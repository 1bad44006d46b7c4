package io.proverb.smbdirect;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A long outgoing message whose end is still only in its caller's memory, whole or in parts. */
final class UncopiedMessage {
  private MemorySegment memory = MemorySegment.NULL;
  private long offset;
  private ByteBuffer @Nullable [] parts;
  private int length;
  private int position;

  void begin(MemorySegment source, long start, int bytes) {
    memory = source;
    offset = start;
    length = bytes;
    position = 0;
  }

  void begin(ByteBuffer[] sources, int bytes) {
    begin(MemorySegment.NULL, 0, bytes);
    parts = sources;
  }

  /** How much of the message has been taken. */
  int position() {
    return position;
  }

  int remaining() {
    return length - position;
  }

  /** Whether it lies in {@link #memory}, from where it can be posted. */
  boolean isContiguous() {
    return parts == null;
  }

  MemorySegment memory() {
    return memory;
  }

  long offsetOf(int index) {
    return offset + index;
  }

  /** Takes up to {@code most} more bytes, and returns how many. {@link #keep} must follow. */
  int take(int most) {
    int taken = Math.min(most, remaining());
    position += taken;
    return taken;
  }

  /** Copies what was taken from {@code from} on, and lets go of the caller's memory at its end. */
  void keep(int from, HeldMessage held) {
    if (parts != null) {
      held.gather(parts, from, position, length);
    } else if (from < position) {
      held.copy(memory, offset, from, position, length);
    }
    if (position == length) {
      memory = MemorySegment.NULL;
      parts = null;
    }
  }
}
