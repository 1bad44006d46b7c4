package io.proverb;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/** The bodies of default methods, for implementations that applications wrote themselves. */
final class Defaults {
  private Defaults() {}

  interface Io {
    int apply(ByteBuffer buffer) throws IOException;
  }

  /** Moves bytes until a buffer comes up short: with {@code first} until some have moved. */
  static long each(ByteBuffer[] buffers, int offset, int length, Io first, Io later)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    long total = 0;
    for (int i = offset; i < offset + length; i++) {
      if (buffers[i].hasRemaining()) {
        int count = (total == 0 ? first : later).apply(buffers[i]);
        if (count < 0) {
          return total == 0 ? -1 : total;
        }
        total += count;
        if (buffers[i].hasRemaining()) {
          break;
        }
      }
    }
    return total;
  }

  /** A copy of the parts' remaining bytes, which stay unconsumed. */
  static ByteBuffer join(ByteBuffer[] parts) {
    long length = Arrays.stream(parts).mapToLong(ByteBuffer::remaining).sum();
    ByteBuffer whole = ByteBuffer.allocate(Math.toIntExact(length));
    Arrays.stream(parts).map(ByteBuffer::duplicate).forEach(whole::put);
    return whole.flip();
  }

  static void consume(ByteBuffer[] parts) {
    for (ByteBuffer part : parts) {
      part.position(part.limit());
    }
  }

  static UnsupportedOperationException missing(Object implementation, String method) {
    return new UnsupportedOperationException(
        implementation.getClass().getName()
            + " does not implement "
            + method
            + "; a decorator must pass it on to the object that Proverb made");
  }
}
