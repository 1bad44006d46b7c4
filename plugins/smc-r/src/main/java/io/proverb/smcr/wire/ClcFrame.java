package io.proverb.smcr.wire;

import static io.proverb.smcr.wire.Fields.put16;
import static io.proverb.smcr.wire.Fields.put8;
import static io.proverb.smcr.wire.Fields.u16;
import static io.proverb.smcr.wire.Fields.u8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** What every CLC message has: a header, a trailer and blank-padded names. */
final class ClcFrame {
  static final int HEADER = 8;
  static final int TRAILER = 4;
  static final int NAME = 32;
  static final int PROPOSAL = 1;
  static final int ACCEPT = 2;
  static final int CONFIRM = 3;
  static final int DECLINE = 4;
  static final int INVITATION = 0x81;
  static final int JOINED = 0x82;
  static final int PEER_ID = 8;
  static final int GID = 16;
  static final int MAC = 32;
  static final int OS_LINUX = 0x20;

  private static final int TYPE = 4;
  private static final int LENGTH = 5;
  private static final int FLAGS = 7;
  private static final int SMCR = 0xE2D4C3D9;
  private static final int SMCD = 0xE2D4C3C4;
  private static final int SHORTEST = 28;
  private static final int LONGEST = 2048;

  private ClcFrame() {}

  static ByteBuffer allocate(int type, int length, boolean v2, int flags, long peerId) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    put8(bytes, TYPE, type);
    put16(bytes, LENGTH, length);
    put8(bytes, FLAGS, (v2 ? 0x20 : 0x10) | flags);
    return bytes.putInt(0, SMCR).putLong(PEER_ID, peerId).putInt(length - TRAILER, SMCR);
  }

  /** Checks a header, and returns the length of its message. */
  static int length(ByteBuffer header) throws ProtocolException {
    checkEyeCatcher(header, 0);
    int length = u16(header, LENGTH);
    int type = type(header);
    if ((type < PROPOSAL || type > DECLINE) && type != INVITATION && type != JOINED) {
      throw malformed("its type is " + type);
    }
    if (length < SHORTEST || length > LONGEST) {
      throw malformed("its length is " + length);
    }
    if (flags(header) >> 4 == 0) {
      throw malformed("its version is 0");
    }
    return length;
  }

  static void checkEyeCatcher(ByteBuffer bytes, int at) throws ProtocolException {
    int found = bytes.getInt(at);
    if (found != SMCR && found != SMCD) {
      throw new ProtocolException(
          "the peer sent bytes that are not SMC-R's handshake (0x"
              + HexFormat.of().toHexDigits(found)
              + "); discovery=assume needs the same setting at the other end");
    }
  }

  static int type(ByteBuffer bytes) {
    return u8(bytes, TYPE);
  }

  static int flags(ByteBuffer bytes) {
    return u8(bytes, FLAGS);
  }

  static boolean isV2(ByteBuffer bytes) {
    return flags(bytes) >> 4 >= 2;
  }

  /** Checks that the body reaches as far as {@code end}. */
  static void need(ByteBuffer bytes, int end) throws ProtocolException {
    if (end > bytes.limit() - TRAILER) {
      throw malformed("it has " + bytes.limit() + " bytes and needs " + (end + TRAILER));
    }
  }

  static String name(ByteBuffer bytes, int at) {
    byte[] name = new byte[NAME];
    bytes.get(at, name);
    return new String(name, StandardCharsets.US_ASCII).stripTrailing();
  }

  static void putName(ByteBuffer bytes, int at, String name) {
    for (int i = 0; i < NAME; i++) {
      put8(bytes, at + i, i < name.length() ? name.charAt(i) : ' ');
    }
  }

  static ProtocolException malformed(String why) {
    return new ProtocolException("the peer sent a malformed SMC-R handshake message: " + why);
  }
}
