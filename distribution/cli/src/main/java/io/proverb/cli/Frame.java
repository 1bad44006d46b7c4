package io.proverb.cli;

import io.proverb.BufferDescriptor;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * One step of a file transfer. docs/commands.md has the layout and the order.
 *
 * @param kind what it says
 * @param number a count of bytes, or a remote address
 * @param word a checksum, or a remote key
 * @param length the bytes that follow, or that were granted
 */
record Frame(Kind kind, long number, int word, int length) {
  static final int BYTES = 24;
  static final int MAX_CHUNK = 256 * 1024;
  static final int MAX_REASON = 1024;

  /** The word of an offer whose sender's grants can be invalidated. */
  static final int INVALIDATABLE = 1;

  /** "PVT1" on the wire. */
  private static final int MAGIC = 0x31545650;

  /** The kinds, with their codes and the lengths that they may carry. */
  enum Kind {
    OFFER(1, 0, 0),
    READY(2, 0, MAX_CHUNK),
    DATA(3, 1, MAX_CHUNK),
    GRANT(4, 1, MAX_CHUNK),
    TAKEN(5, 0, 0),
    END(6, 0, 0),
    DONE(7, 0, 0),
    FAIL(8, 1, MAX_REASON);

    private final int code;
    private final int minLength;
    private final int maxLength;

    Kind(int code, int minLength, int maxLength) {
      this.code = code;
      this.minLength = minLength;
      this.maxLength = maxLength;
    }
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  static Frame grant(BufferDescriptor range) {
    return new Frame(Kind.GRANT, range.address(), range.token(), (int) range.length());
  }

  /** Reads {@link #BYTES} bytes from a peer. */
  static Frame decode(ByteBuffer source) throws ProtocolException {
    source.order(ByteOrder.LITTLE_ENDIAN);
    if (source.getInt() != MAGIC) {
      throw new ProtocolException("the peer does not speak Proverb's file transfer");
    }
    var frame =
        new Frame(kindOf(source.getInt()), source.getLong(), source.getInt(), source.getInt());
    if (frame.length < frame.kind.minLength || frame.length > frame.kind.maxLength) {
      throw new ProtocolException(
          Text.format(
              "the peer sent %s with length %d, outside %d to %d",
              frame.kind,
              Integer.toUnsignedLong(frame.length),
              frame.kind.minLength,
              frame.kind.maxLength));
    }
    return frame;
  }

  private static Kind kindOf(int code) throws ProtocolException {
    for (Kind kind : KINDS) {
      if (kind.code == code) {
        return kind;
      }
    }
    throw new ProtocolException("the peer sent a frame of unknown kind " + code);
  }

  ByteBuffer encode(ByteBuffer target) {
    target.order(ByteOrder.LITTLE_ENDIAN).putInt(MAGIC).putInt(kind.code);
    return target.putLong(number).putInt(word).putInt(length);
  }

  BufferDescriptor descriptor() {
    return new BufferDescriptor(number, word, length);
  }

  Frame expect(Kind expected) throws ProtocolException {
    if (kind != expected) {
      throw new ProtocolException("the peer sent " + kind + " in place of " + expected);
    }
    return this;
  }
}
