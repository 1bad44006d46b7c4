package io.proverb.iwarp;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Retries;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * An MPA request or reply. Its buffers are direct, as the data path's are: one of another class
 * would have the JIT compiler throw away the socket code that other connections are running.
 *
 * @param enhancedWord the IRD, ORD and peer-to-peer bits of revision 2, if it is {@link #enhanced}
 * @param privateData the application's bytes, which follow that word
 */
record MpaFrame(Kind kind, int flags, int revision, int enhancedWord, ByteBuffer privateData) {
  static final int MARKERS = 0x80;
  static final int CRC = 0x40;
  static final int REJECTED = 0x20;
  static final int ENHANCED = 0x10;
  static final int PEER_TO_PEER = 0x8000_0000;
  static final int MAX_PRIVATE_BYTES = 512;

  private static final int KEY_BYTES = 16;
  private static final int HEADER_BYTES = 20;
  private static final int DEPTH_MASK = 0x3FFF;

  enum Kind {
    REQUEST("MPA ID Req Frame"),
    REPLY("MPA ID Rep Frame");

    private final String key;

    Kind(String key) {
      this.key = key;
    }
  }

  static int depths(int ird, int ord) {
    return ird << 16 | ord;
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  boolean enhanced() {
    return has(ENHANCED);
  }

  boolean peerToPeer() {
    return (enhancedWord & PEER_TO_PEER) != 0;
  }

  int ird() {
    return depth(enhancedWord >>> 16);
  }

  int ord() {
    return depth(enhancedWord);
  }

  private int depth(int field) {
    int depth = field & DEPTH_MASK;
    return enhanced() && depth != DEPTH_MASK ? depth : ConnectParameters.UNSTATED;
  }

  /** What the sender stated, from its own point of view. */
  ConnectParameters parameters() {
    return new ConnectParameters(ord(), ird(), Retries.NO_RNR, privateData);
  }

  ByteBuffer encode() {
    int length = privateData.remaining() + (enhanced() ? Integer.BYTES : 0);
    ByteBuffer out = ByteBuffer.allocateDirect(HEADER_BYTES + length);
    out.put(kind.key.getBytes(StandardCharsets.US_ASCII));
    out.put((byte) flags).put((byte) revision).putShort((short) length);
    if (enhanced()) {
      out.putInt(enhancedWord);
    }
    return out.put(privateData.duplicate()).flip();
  }

  /** Collects one frame. It never has room for a byte beyond it, as that belongs to an FPDU. */
  static final class Decoder {
    private final Kind kind;
    private final ByteBuffer bytes = ByteBuffer.allocateDirect(HEADER_BYTES + MAX_PRIVATE_BYTES);

    Decoder(Kind kind) {
      this.kind = kind;
      bytes.limit(HEADER_BYTES);
    }

    /** Where the next bytes go. */
    ByteBuffer room() {
      return bytes;
    }

    /** The frame, or null while bytes are missing. */
    @Nullable MpaFrame decode() throws ProtocolException {
      for (int i = 0; i < Math.min(bytes.position(), KEY_BYTES); i++) {
        if (bytes.get(i) != kind.key.charAt(i)) {
          throw new ProtocolException("its first bytes are not '" + kind.key + "'");
        }
      }
      if (bytes.position() < HEADER_BYTES) {
        return null;
      }
      int revision = Byte.toUnsignedInt(bytes.get(17));
      int length = bytes.getChar(18);
      if (revision > 2) {
        throw new ProtocolException("it uses MPA revision " + revision + ", not 1 or 2");
      }
      if (length > MAX_PRIVATE_BYTES) {
        throw new ProtocolException(
            "it announces " + length + " bytes of private data, above " + MAX_PRIVATE_BYTES);
      }
      int flags = bytes.get(16) & (MARKERS | CRC | REJECTED | (revision == 2 ? ENHANCED : 0));
      if (length < Integer.BYTES && (flags & ENHANCED) != 0) {
        if ((flags & REJECTED) == 0) {
          throw new ProtocolException("its enhanced MPA frame has no IRD and ORD");
        }
        flags &= ~ENHANCED;
      }
      if (bytes.limit(HEADER_BYTES + length).hasRemaining()) {
        return null;
      }
      ByteBuffer rest = bytes.slice(HEADER_BYTES, length);
      int word = (flags & ENHANCED) != 0 ? rest.getInt() : 0;
      return new MpaFrame(kind, flags, revision, word, rest.slice());
    }
  }
}
