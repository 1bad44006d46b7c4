package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Llc;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The RMBs that the peer has announced and not deleted. */
public final class PeerRmbs {
  /** Twice what a peer may use, since the two ends do not free a connection at the same moment. */
  private static final int CAPACITY = 2 * Llc.MAX_RMBS;

  private final List<PeerRmb> rmbs = new ArrayList<>();

  int size() {
    return rmbs.size();
  }

  /** The RMB with this key on this link, which is added if it is new. Null if the table is full. */
  public @Nullable PeerRmb learn(Link link, int rkey, long address) {
    PeerRmb rmb = find(link, rkey);
    if (rmb == null) {
      if (rmbs.size() == CAPACITY) {
        return null;
      }
      rmb = new PeerRmb();
      rmbs.add(rmb);
    }
    rmb.set(link, rkey, address);
    return rmb;
  }

  /** Adds a new link's key to a known RMB. One that is not known yet will be announced in full. */
  void extend(Link carrier, Link added, Llc.NewKey key) {
    PeerRmb rmb = find(carrier, key.knownRkey());
    if (rmb != null) {
      rmb.set(added, key.rkey(), key.address());
    }
  }

  @Nullable PeerRmb remove(Link link, int rkey) {
    PeerRmb rmb = find(link, rkey);
    rmbs.remove(rmb);
    return rmb;
  }

  /** The RMB that had this key on a link that has just been lost. */
  public @Nullable PeerRmb recall(Link lost, int rkey) {
    return rmbs.stream().filter(rmb -> rmb.hadKey(lost, rkey)).findAny().orElse(null);
  }

  void forget(Link link) {
    rmbs.removeIf(rmb -> !rmb.forget(link));
  }

  private @Nullable PeerRmb find(Link link, int rkey) {
    for (PeerRmb rmb : rmbs) {
      if (rmb.isReachedBy(link) && rmb.rkey(link) == rkey) {
        return rmb;
      }
    }
    return null;
  }
}
