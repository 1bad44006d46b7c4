package io.proverb.iwarp;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a framed PDU: length, DDP and RDMAP header, payload, padding and CRC. Offsets count
 * from the length field. All is big-endian but the CRC.
 */
final class Fpdu {
  static final int LENGTH_BYTES = 2;
  static final int CRC_BYTES = 4;

  static final int DDP_CONTROL = 2;
  static final int TAGGED = 0x80;
  static final int LAST = 0x40;
  static final int DDP_VERSION_MASK = 0x03;
  static final int DDP_VERSION = 1;

  static final int RDMAP_CONTROL = 3;
  static final int RDMAP_VERSION_MASK = 0xC0;
  static final int RDMAP_VERSION = 0x40;
  static final int OPCODE_MASK = 0x0F;

  static final int WRITE = 0;
  static final int READ_REQUEST = 1;
  static final int READ_RESPONSE = 2;
  static final int SEND = 3;
  static final int SEND_INVALIDATE = 4;
  static final int SEND_SOLICITED = 5;
  static final int SEND_SOLICITED_INVALIDATE = 6;
  static final int TERMINATE = 7;

  static final int STAG = 4;
  static final int TAGGED_OFFSET = 8;
  static final int TAGGED_HEADER = 16;

  static final int QUEUE = 8;
  static final int MSN = 12;
  static final int MESSAGE_OFFSET = 16;
  static final int UNTAGGED_HEADER = 20;

  static final int SEND_QUEUE = 0;
  static final int READ_QUEUE = 1;
  static final int TERMINATE_QUEUE = 2;

  static final int SINK_STAG = 20;
  static final int SINK_OFFSET = 24;
  static final int READ_SIZE = 32;
  static final int SOURCE_STAG = 36;
  static final int SOURCE_OFFSET = 40;
  static final int READ_REQUEST_BODY = 28;

  /** The STag of a zero-length message. It is never checked, but some adapters reserve 0. */
  static final int NO_STAG = 1;

  /**
   * The tagged offset of this provider's zero-length writes, which others ignore. It says that the
   * sender takes frames of any length: "PROVERB1".
   */
  static final long TAKES_LONG_FRAMES = 0x5052_4F56_4552_4231L;

  /** Bytes from the start of a write that any IP path delivers in one TCP segment. */
  static final int ONE_TCP_SEGMENT = 1200;

  private Fpdu() {}

  static int headerBytes(int ddpControl) {
    return (ddpControl & TAGGED) != 0 ? TAGGED_HEADER : UNTAGGED_HEADER;
  }

  /** Padding and CRC after this much payload. Both headers are whole words. */
  static int trailerBytes(int payload) {
    return (-payload & 3) + CRC_BYTES;
  }

  static void putTagged(ByteBuffer out, int opcode, boolean last, int stag, long to, int payload) {
    putControl(out, TAGGED | (last ? LAST : 0), opcode, payload);
    out.putInt(stag).putLong(to);
  }

  static void putUntagged(
      ByteBuffer out, int opcode, boolean last, int stag, int msn, int mo, int payload) {
    putControl(out, last ? LAST : 0, opcode, payload);
    out.putInt(stag).putInt(queueOf(opcode)).putInt(msn).putInt(mo);
  }

  static int queueOf(int opcode) {
    return switch (opcode) {
      case READ_REQUEST -> READ_QUEUE;
      case TERMINATE -> TERMINATE_QUEUE;
      default -> SEND_QUEUE;
    };
  }

  private static void putControl(ByteBuffer out, int flags, int opcode, int payload) {
    out.putChar((char) (headerBytes(flags) - LENGTH_BYTES + payload));
    out.put((byte) (flags | DDP_VERSION)).put((byte) (RDMAP_VERSION | opcode));
  }

  /** Ends the FPDU that began at {@code start}. Without a CRC, its field is zero. */
  static void putTrailer(ByteBuffer out, int start, @Nullable CRC32C crc) {
    while (((out.position() - start) & 3) != 0) {
      out.put((byte) 0);
    }
    out.putInt(crc == null ? 0 : checksum(out, start, out.position(), crc));
  }

  /** The CRC field for a range of bytes, as a big-endian access sees it. */
  static int checksum(ByteBuffer bytes, int from, int to, CRC32C crc) {
    int position = bytes.position();
    int limit = bytes.limit();
    crc.reset();
    crc.update(bytes.limit(to).position(from));
    bytes.limit(limit).position(position);
    return Integer.reverseBytes((int) crc.getValue());
  }
}
