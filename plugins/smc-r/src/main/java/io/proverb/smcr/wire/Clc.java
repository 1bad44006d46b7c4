package io.proverb.smcr.wire;

import io.proverb.verbs.Gid;
import io.proverb.verbs.LinkType;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A message of the handshake on the TCP connection. */
public sealed interface Clc {
  /** The size of a ring with size code 0. */
  int MIN_RING = 16 << 10;

  /** The size of a ring with size code 15. */
  int MAX_RING = MIN_RING << 15;

  /** The most EIDs in a Proposal. */
  int MAX_EIDS = 8;

  /** The address in an offer of a client that can make only managed links. */
  Gid NO_GID = new Gid(0, 0);

  /**
   * The client's opening. An offer that is null was not made for SMC-R.
   *
   * @param sharedCursors whether the client offers them, which only Proverb does
   * @param managedLinks the kinds of link that it can make through a connection manager, which also
   *     only Proverb does
   */
  record Proposal(
      long peerId,
      @Nullable V1Offer v1,
      @Nullable V2Offer v2,
      boolean sharedCursors,
      Set<LinkType> managedLinks)
      implements Clc {
    /** A Proposal of direct links only. */
    public Proposal(
        long peerId, @Nullable V1Offer v1, @Nullable V2Offer v2, boolean sharedCursors) {
      this(peerId, v1, v2, sharedCursors, Set.of());
    }
  }

  /**
   * Proverb's own answer to a Proposal of managed links, at a first contact: the client is to
   * connect to a port of the connection manager, and to send the token as its first message there.
   */
  record Invitation(
      long peerId, Version version, String eid, Limits limits, int port, LinkToken token)
      implements Clc {}

  /** The client has followed an {@link Invitation}, and the Accept is due. */
  record Joined(long peerId) implements Clc {}

  /** Version 1, which stays within one subnet: one IPv4 subnet, or up to eight IPv6 ones. */
  record V1Offer(Gid gid, long mac, List<Subnet> subnets) {}

  /** Version 2, which needs an EID that both ends have. Release 0 has no limits. */
  record V2Offer(Gid gid, Version version, List<String> eids, Limits limits) {}

  /** The most connections and links in a group. */
  record Limits(int connections, int links) {
    /** What applies before version 2.1. */
    public static final Limits FIXED = new Limits(255, 2);

    /** The fewest connections that an end may ask for. */
    public static final int MIN_CONNECTIONS = 16;
  }

  /**
   * The server's Accept or the client's Confirm. Only a first contact carries the release, the
   * limits and the direct bit; other messages decode as release 0, fixed limits and direct.
   *
   * @param eid empty in version 1
   * @param direct whether no gateway lies between the two ends
   */
  record Terms(
      boolean confirm,
      Version version,
      boolean firstContact,
      long peerId,
      LinkEnd link,
      Ring ring,
      String eid,
      boolean direct,
      Limits limits)
      implements Clc {}

  /**
   * Where the sender of a message wants its data.
   *
   * @param address that of the whole RMB
   * @param index the ring's place in the RMB, from 1
   * @param token what CDC messages for this ring must carry
   * @param sharedCursors whether the RMB is a {@link RingHeader} and one ring, to be mapped
   */
  record Ring(int rkey, long address, int index, int size, int token, boolean sharedCursors) {
    /** Where the ring starts in its RMB. */
    public long offset() {
      return (index - 1L) * size;
    }
  }

  /** An Accept or Confirm for SMC-D. */
  record OtherMode() implements Clc {}

  /**
   * A refusal, after which both ends use plain TCP.
   *
   * @param outOfSync the sender does not know the link group that the receiver chose
   */
  record Decline(boolean v2, long peerId, int reason, boolean outOfSync) implements Clc {}
}
