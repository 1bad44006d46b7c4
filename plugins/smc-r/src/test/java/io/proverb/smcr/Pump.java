package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Moves a known pattern from one stream to another without waiting, and checks every byte. */
final class Pump {
  /** A prime, so that the pattern never lines up with a ring. */
  private static final int PERIOD = 65_521;

  private static final byte[] PATTERN = new byte[2 * PERIOD];
  private static final ThreadLocal<ByteBuffer> SCRATCH =
      ThreadLocal.withInitial(() -> ByteBuffer.allocate(PERIOD));

  static {
    new Random(1).nextBytes(PATTERN);
    System.arraycopy(PATTERN, 0, PATTERN, PERIOD, PERIOD);
  }

  final long total;
  long written;
  long read;
  boolean sawEnd;
  private final ByteStream from;
  private final ByteStream to;
  private final int chunk;
  private final int shift;

  Pump(ByteStream from, ByteStream to, long total, int chunk) {
    this.from = from;
    this.to = to;
    this.total = total;
    this.chunk = chunk;
    shift = from.localAddress().getPort() * 7 + from.remoteAddress().getPort();
  }

  static List<Pump> bothWays(List<Net.Pair> pairs, long total, int chunk) {
    List<Pump> pumps = new ArrayList<>();
    for (Net.Pair pair : pairs) {
      pumps.add(new Pump(pair.client(), pair.server(), total, chunk));
      pumps.add(new Pump(pair.server(), pair.client(), total, chunk));
    }
    return pumps;
  }

  /** The pattern's bytes from a position on. */
  static ByteBuffer pattern(long position, int length) {
    return ByteBuffer.wrap(PATTERN, (int) (position % PERIOD), length).slice();
  }

  /** The pattern's first bytes. */
  static byte[] bytes(int length) {
    return Arrays.copyOf(PATTERN, length);
  }

  boolean isDone() {
    return read == total;
  }

  boolean step() throws IOException {
    return write(chunk) | read(PERIOD);
  }

  boolean write(int most) throws IOException {
    int length = (int) Math.min(Math.min(most, PERIOD), total - written);
    int count = length == 0 ? 0 : from.tryWrite(pattern(shift + written, length));
    written += count;
    return count > 0;
  }

  boolean read(int most) throws IOException {
    ByteBuffer bytes =
        SCRATCH.get().clear().limit((int) Math.clamp(total - read, 1, Math.min(most, PERIOD)));
    int count = to.tryRead(bytes);
    sawEnd |= count < 0;
    if (count > 0) {
      assertEquals(
          -1, bytes.flip().mismatch(pattern(shift + read, count)), () -> "wrong bytes: " + this);
      read += count;
      assertTrue(read <= written, () -> "read more than was written: " + this);
    }
    return count > 0;
  }

  @Override
  public String toString() {
    return "wrote %d and read %d of %d".formatted(written, read, total);
  }
}
