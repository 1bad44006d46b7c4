package io.proverb.cli;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.MessageConnection;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A request of {@code devices --verify}, or its answer. The serving end echoes everything else.
 *
 * @param range memory that the sender has granted. In {@code WELCOME}, the address is the port of
 *     the other protocol, and the token is 1 if the sender can invalidate
 */
@SuppressWarnings("EnumOrdinal") // The order of the kinds is the wire format.
record VerifyMessage(Kind kind, BufferDescriptor range) {
  static final int BYTES = 2 * Integer.BYTES + BufferDescriptor.BYTES;
  static final int RANGE_BYTES = 256 * 1024;
  static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int MAGIC = 0x50565631; // "PVV1"

  enum Kind {
    HELLO,
    WELCOME,
    /** Grant a range that holds the {@link #pattern}, to be read. */
    GRANT_READ,
    /** Grant a range to be written. */
    GRANT_WRITE,
    /** Answer {@code DONE} if that range now holds the pattern. */
    COMPARE,
    /** Write the pattern into my range. */
    FILL,
    /** Answer with a message that invalidates my range. */
    INVALIDATE,
    DONE,
    FAILED
  }

  VerifyMessage(Kind kind) {
    this(kind, new BufferDescriptor(0, 0, 0));
  }

  ByteBuffer encode() {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES).putInt(MAGIC).putInt(kind.ordinal());
    return bytes.putLong(range.address()).putInt(range.token()).putInt((int) range.length()).flip();
  }

  /** Empty if the bytes are something else. */
  static Optional<VerifyMessage> decode(ByteBuffer bytes) {
    if (bytes.limit() != BYTES || bytes.getInt(0) != MAGIC) {
      return Optional.empty();
    }
    var range =
        new BufferDescriptor(
            bytes.getLong(8), bytes.getInt(16), Integer.toUnsignedLong(bytes.getInt(20)));
    return Stream.of(Kind.values())
        .filter(kind -> kind.ordinal() == bytes.getInt(4))
        .findAny()
        .map(kind -> new VerifyMessage(kind, range));
  }

  /** Bytes that both ends can make, and that show a piece in the wrong place. */
  static byte[] pattern(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  static boolean holdsPattern(MemorySegment memory) {
    return memory.mismatch(MemorySegment.ofArray(pattern((int) memory.byteSize()))) < 0;
  }

  static DirectBuffer filled(MessageConnection connection) throws IOException {
    DirectBuffer buffer = connection.allocate(RANGE_BYTES);
    buffer.memory().copyFrom(MemorySegment.ofArray(pattern(RANGE_BYTES)));
    return buffer;
  }
}
