package io.proverb.gateway;

import io.proverb.ByteStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Reads SMB over TCP, where each message follows a zero byte and a 24-bit big-endian length. */
final class FrameReader {
  static final int PREFIX_BYTES = 4;
  static final int MAX_LENGTH = 0xFFFFFF;

  private static final int NETBIOS_KEEPALIVE = 0x85000000;
  private static final int READ_AHEAD = 16 * 1024;

  private final ByteStream stream;
  private final ByteBuffer ahead;

  FrameReader(ByteStream stream, Arena arena) {
    this.stream = stream;
    ahead = arena.allocate(READ_AHEAD).asByteBuffer().flip();
  }

  /** Waits for a message and returns its length, or -1 if the server has closed the connection. */
  int nextLength() throws IOException {
    int prefix;
    do {
      if (!ahead.hasRemaining() && !readAhead()) {
        return -1;
      }
      need(PREFIX_BYTES);
      prefix = ahead.getInt();
    } while (prefix == NETBIOS_KEEPALIVE);
    if (prefix <= 0 || prefix > MAX_LENGTH) {
      throw new ProtocolException(
          "the server does not speak SMB over TCP: it began a message with %08x".formatted(prefix));
    }
    return prefix;
  }

  /** Fills {@code target} with the next bytes of the message. */
  void read(ByteBuffer target) throws IOException {
    while (target.hasRemaining()) {
      if (!ahead.hasRemaining() && target.remaining() >= READ_AHEAD) {
        if (stream.read(target) < 0) {
          throw cut();
        }
      } else {
        need(1);
        int count = Math.min(ahead.remaining(), target.remaining());
        target.put(target.position(), ahead, ahead.position(), count);
        target.position(target.position() + count);
        ahead.position(ahead.position() + count);
      }
    }
  }

  void skip(int bytes) throws IOException {
    for (int left = bytes; left > 0; ) {
      need(1);
      int count = Math.min(ahead.remaining(), left);
      ahead.position(ahead.position() + count);
      left -= count;
    }
  }

  private void need(int bytes) throws IOException {
    while (ahead.remaining() < bytes) {
      if (!readAhead()) {
        throw cut();
      }
    }
  }

  private boolean readAhead() throws IOException {
    int count = stream.read(ahead.compact());
    ahead.flip();
    return count >= 0;
  }

  private static EOFException cut() {
    return new EOFException("the server closed the connection in the middle of a message");
  }
}
