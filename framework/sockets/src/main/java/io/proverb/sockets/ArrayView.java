package io.proverb.sockets;

import java.nio.ByteBuffer;

/**
 * Wraps the caller's array. Callers mostly pass the same one, and then nothing is allocated. A
 * large array is not kept alive beyond its call, and none beyond the socket's close.
 */
final class ArrayView {
  private static final int LARGEST_KEPT = 64 * 1024;
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);

  private ByteBuffer last = NONE;

  @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"})
  ByteBuffer of(byte[] bytes, int offset, int length) {
    ByteBuffer view = last;
    if (view.array() != bytes) {
      view = ByteBuffer.wrap(bytes);
      last = bytes.length <= LARGEST_KEPT ? view : last;
    }
    return view.limit(offset + length).position(offset);
  }

  void forget() {
    last = NONE;
  }
}
