package io.proverb.core.connection;

import io.proverb.core.shard.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Moves bytes between a stream's rings and a file. The file is used outside the shard. */
final class FileTransfers {
  /** The most that is taken from the ring at once, so that the peer can refill it meanwhile. */
  private static final int MAX_PIECE = 128 << 10;

  private FileTransfers() {}

  static long receive(StreamPath path, FileChannel file, long position, long count, long timeoutNs)
      throws IOException {
    check(position, count);
    Direction input = path.input;
    if (!input.begin(timeoutNs)) {
      return 0;
    }
    try {
      long total = 0;
      // A call that does not wait reports its bytes, and leaves an error to the next one.
      while (total < count && (total == 0 || input.mayWait() || path.available() > 0)) {
        int lent = path.lendReadable();
        if (lent <= 0) {
          return total > 0 ? total : lent;
        }
        int written = 0;
        try {
          int start = input.loan.offset();
          int length = (int) Math.min(Math.min(lent, MAX_PIECE), count - total);
          ByteBuffer ring = input.buffer().limit(start + length).position(start);
          written = position < 0 ? file.write(ring) : file.write(ring, position + total);
        } finally {
          path.consume(input.count(written));
        }
        total += written;
      }
      return total;
    } finally {
      input.end();
    }
  }

  static long send(StreamPath path, FileChannel file, long position, long count, long timeoutNs)
      throws IOException {
    check(position, count);
    if (!path.beginWrite(timeoutNs)) {
      return 0;
    }
    try {
      long total = 0;
      while (total < count) {
        long sent = path.sendFile(file, position < 0 ? position : position + total, count - total);
        if (sent < 0 || (sent == 0 && timeoutNs == Waits.NO_WAIT)) {
          return total > 0 ? total : sent;
        }
        path.output.bytes += sent;
        total += sent;
      }
      return total;
    } finally {
      path.endWrite();
    }
  }

  private static void check(long position, long count) {
    if (position < -1 || count < 0) {
      throw new IllegalArgumentException(
          "a transfer needs a position of -1 or more and a count of 0 or more, not "
              + position
              + " and "
              + count);
    }
  }
}
