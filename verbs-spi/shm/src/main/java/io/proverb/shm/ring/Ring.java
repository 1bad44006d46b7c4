package io.proverb.shm.ring;

/**
 * One direction of a channel: its entries, and the words by which its two ends keep in step.
 *
 * <p>An entry starts on a cache line, with a 16-byte header and then any payload. The reader waits
 * on the header itself, so a small message moves no other line between cores. The writer keeps the
 * lines ahead zeroed, so that old bytes cannot pass for a header. An entry near the end runs on
 * into slack instead of wrapping.
 */
public final class Ring {
  static final int LINE = 64;
  public static final int LINES = 4096;
  public static final int HEADER_BYTES = 16;
  public static final int MAX_PAYLOAD = 8 * LINE - HEADER_BYTES;

  /** Lines that the reader has finished with, published now and then. */
  static final long HEAD = 0;

  /** Set by a writer that waits for the head to move. */
  static final long ROOM_WANTED = 8;

  /** One of {@link #AWAKE}, {@link #ASLEEP} and {@link #UNFENCED}. */
  static final long MODE = 128;

  /** What the writer is copying to or from in the reader's heap: see {@link InFlightCopy}. */
  static final long MARK = 256;

  static final long ENTRIES = 512;
  public static final long BYTES = ENTRIES + (long) LINES * LINE + HEADER_BYTES + MAX_PAYLOAD;

  /** The writer fences after each entry, and then looks whether the reader sleeps. */
  static final long AWAKE = 0;

  /** The next entry must ring the doorbell. */
  static final long ASLEEP = 1;

  /** The writer does not fence. The reader ends this mode with a {@link Membarrier}. */
  static final long UNFENCED = 2;

  /** A send whose payload follows the header. The detail is the key that it revoked, or 0. */
  public static final int INLINE = 0;

  /** A send whose payload is already in the receive. The detail is the same. */
  public static final int PLACED = 1;

  /** The connecting end of a managed connection is ready. */
  public static final int READY = 2;

  /** The source has failed or closed. The detail is the code of an {@code Outcome}. */
  public static final int ENDED = 3;

  /** The second word of a header: the sending queue pair above the detail. */
  public static final long SOURCE_AND_DETAIL = 8;

  private Ring() {}

  static long entry(long ring, long position) {
    return ring + ENTRIES + (position & (LINES - 1)) * LINE;
  }

  static int lines(int payload) {
    return (HEADER_BYTES + payload + LINE - 1) >>> 6;
  }

  /** A header, which is never 0. */
  public static long header(int kind, int target, int length) {
    return (long) length << 32 | (long) target << 8 | (long) kind << 2 | 1;
  }

  public static int kind(long header) {
    return (int) header >>> 2 & 3;
  }

  public static int target(long header) {
    return (int) header >>> 8;
  }

  public static int length(long header) {
    return (int) (header >>> 32);
  }
}
