package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One of the peer's RMBs, as each link reaches it. */
public final class PeerRmb {
  private final boolean[] known = new boolean[Link.MAX_PLACES];
  private final int[] rkeys = new int[Link.MAX_PLACES];
  private final long[] addresses = new long[Link.MAX_PLACES];

  private @Nullable Link lostLink;
  private int lostRkey;

  void set(Link link, int rkey, long address) {
    known[link.place] = true;
    rkeys[link.place] = rkey;
    addresses[link.place] = address;
  }

  /** Drops the key for one link, and returns whether another is left. */
  boolean forget(Link link) {
    if (known[link.place]) {
      remember(link, rkeys[link.place]);
    }
    known[link.place] = false;
    return IntStream.range(0, known.length).anyMatch(place -> known[place]);
  }

  /** Keeps the key of a lost link, by which a Confirm that is on its way may name this RMB. */
  void remember(Link lost, int rkey) {
    lostLink = lost;
    lostRkey = rkey;
  }

  boolean hadKey(Link lost, int rkey) {
    return lost.equals(lostLink) && rkey == lostRkey;
  }

  public boolean isReachedBy(Link link) {
    return known[link.place];
  }

  public int rkey(Link link) {
    return rkeys[link.place];
  }

  public long address(Link link) {
    return addresses[link.place];
  }
}
