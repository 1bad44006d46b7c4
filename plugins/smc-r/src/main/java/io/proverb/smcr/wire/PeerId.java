package io.proverb.smcr.wire;

import java.util.random.RandomGenerator;

/** The eight bytes by which one engine is known to its peers. */
public final class PeerId {
  /**
   * Bytes 2 and 3 of a Proverb peer ID. Other implementations have the start of a MAC address
   * there, which is never this multicast one.
   */
  private static final long PROVERB_MARK = 0x5156L << 32;

  private static final long MARK_BITS = 0xFFFFL << 32;

  private PeerId() {}

  /** Makes a Proverb peer ID. */
  public static long random(RandomGenerator random) {
    return (random.nextLong() & ~MARK_BITS) | PROVERB_MARK;
  }

  /** Whether the peer with this ID is Proverb. */
  public static boolean isProverb(long peerId) {
    return (peerId & MARK_BITS) == PROVERB_MARK;
  }
}
