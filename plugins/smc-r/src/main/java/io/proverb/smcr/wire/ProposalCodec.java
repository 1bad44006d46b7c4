package io.proverb.smcr.wire;

import static io.proverb.smcr.wire.ClcFrame.GID;
import static io.proverb.smcr.wire.ClcFrame.MAC;
import static io.proverb.smcr.wire.ClcFrame.NAME;
import static io.proverb.smcr.wire.ClcFrame.need;
import static io.proverb.smcr.wire.Fields.gid;
import static io.proverb.smcr.wire.Fields.put16;
import static io.proverb.smcr.wire.Fields.put8;
import static io.proverb.smcr.wire.Fields.putGid;
import static io.proverb.smcr.wire.Fields.u16;
import static io.proverb.smcr.wire.Fields.u8;

import io.proverb.verbs.Gid;
import io.proverb.verbs.LinkType;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The Proposal, whose parts are found by offsets: a subnet area and a version 2 extension. */
final class ProposalCodec {
  private static final int SUBNETS_DISTANCE = 38;
  private static final int V1_END = 40;
  private static final int EXTENSION_DISTANCE = 50;
  private static final int EXTENSION_ORIGIN = 52;
  private static final int CURSORS = 60;
  private static final int SHARED = 1;
  private static final int MANAGED_LINKS = 61;

  /** By their bits in {@link #MANAGED_LINKS}, lowest first. */
  private static final List<LinkType> LINK_TYPES =
      List.of(LinkType.INFINIBAND, LinkType.ROCE, LinkType.IWARP);

  private static final int V2_END = 80;

  private static final int IPV4_LENGTH = 4;
  private static final int IPV6_COUNT = 7;
  private static final int IPV6_LIST = 8;
  private static final int IPV6_ENTRY = 17;
  private static final int MAX_IPV6 = 8;

  private static final int RELEASE = 3;
  private static final int EXTENSION_GID = 8;
  private static final int MAX_CONNECTIONS = 24;
  private static final int MAX_LINKS = 25;
  private static final int EIDS = 40;

  private static final int OFFER_SMC_R = 0;
  private static final int OFFER_NONE = 2;
  private static final int OFFER_BOTH = 3;
  private static final long IPV4_MAPPED = 0xFFFFL << 32;

  private ProposalCodec() {}

  static ByteBuffer encode(Clc.Proposal proposal) {
    Clc.V1Offer v1 = proposal.v1();
    Clc.V2Offer v2 = proposal.v2();
    int managed = 0;
    for (int bit = 0; bit < LINK_TYPES.size(); bit++) {
      managed |= Fields.flag(proposal.managedLinks().contains(LINK_TYPES.get(bit)), 1 << bit);
    }
    int subnets = v2 == null && !proposal.sharedCursors() && managed == 0 ? V1_END : V2_END;
    int extension = subnets + (v1 == null ? 0 : IPV6_LIST + IPV6_ENTRY * ipv6Count(v1));
    int end = extension + (v2 == null ? 0 : EIDS + NAME * v2.eids().size());
    ByteBuffer bytes =
        ClcFrame.allocate(
            ClcFrame.PROPOSAL,
            end + ClcFrame.TRAILER,
            v2 != null,
            v1 == null ? OFFER_NONE : OFFER_SMC_R,
            proposal.peerId());
    if (proposal.sharedCursors()) {
      put8(bytes, CURSORS, SHARED);
    }
    if (managed != 0) {
      put8(bytes, MANAGED_LINKS, managed);
    }
    if (v1 != null) {
      put16(bytes, SUBNETS_DISTANCE, subnets - V1_END);
      encode(v1, bytes, subnets);
    }
    if (v2 != null) {
      put16(bytes, EXTENSION_DISTANCE, extension - EXTENSION_ORIGIN);
      encode(v2, bytes, extension);
    }
    return bytes;
  }

  private static int ipv6Count(Clc.V1Offer offer) {
    return offer.subnets().getFirst().network().isIpv4() ? 0 : offer.subnets().size();
  }

  private static void encode(Clc.V1Offer offer, ByteBuffer bytes, int at) {
    putGid(bytes, GID, offer.gid());
    Fields.putMac(bytes, MAC, offer.mac());
    int count = ipv6Count(offer);
    if (count == 0) {
      bytes.putInt(at, (int) offer.subnets().getFirst().network().low());
      put8(bytes, at + IPV4_LENGTH, offer.subnets().getFirst().length());
    }
    put8(bytes, at + IPV6_COUNT, count);
    for (int i = 0; i < count; i++) {
      int entry = at + IPV6_LIST + i * IPV6_ENTRY;
      putGid(bytes, entry, offer.subnets().get(i).network());
      put8(bytes, entry + IPV6_ENTRY - 1, offer.subnets().get(i).length());
    }
  }

  private static void encode(Clc.V2Offer offer, ByteBuffer bytes, int at) {
    put8(bytes, at, offer.eids().size());
    put8(bytes, at + RELEASE, offer.version().release() << 4);
    putGid(bytes, at + EXTENSION_GID, offer.gid());
    if (offer.version() == Version.V2_1) {
      put8(bytes, at + MAX_CONNECTIONS, offer.limits().connections());
      put8(bytes, at + MAX_LINKS, offer.limits().links());
    }
    for (int i = 0; i < offer.eids().size(); i++) {
      ClcFrame.putName(bytes, at + EIDS + i * NAME, offer.eids().get(i));
    }
  }

  static Clc.Proposal decode(ByteBuffer bytes) throws ProtocolException {
    need(bytes, V1_END);
    int flags = ClcFrame.flags(bytes);
    return new Clc.Proposal(
        bytes.getLong(ClcFrame.PEER_ID),
        offersSmcR(flags) ? decodeV1(bytes) : null,
        ClcFrame.isV2(bytes) && offersSmcR(flags >> 2) ? decodeV2(bytes) : null,
        ownByte(bytes, CURSORS) == SHARED,
        IntStream.range(0, LINK_TYPES.size())
            .filter(bit -> (ownByte(bytes, MANAGED_LINKS) & 1 << bit) != 0)
            .mapToObj(LINK_TYPES::get)
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** A reserved byte that Proverb uses, or 0. A Proposal for version 1 alone need not have it. */
  private static int ownByte(ByteBuffer bytes, int at) {
    boolean present = ClcFrame.isV2(bytes) || u16(bytes, SUBNETS_DISTANCE) >= V2_END - V1_END;
    return PeerId.isProverb(bytes.getLong(ClcFrame.PEER_ID)) && present && bytes.limit() > V2_END
        ? u8(bytes, at)
        : 0;
  }

  private static boolean offersSmcR(int bits) {
    return (bits & 3) == OFFER_SMC_R || (bits & 3) == OFFER_BOTH;
  }

  private static Clc.V1Offer decodeV1(ByteBuffer bytes) throws ProtocolException {
    int at = V1_END + u16(bytes, SUBNETS_DISTANCE);
    need(bytes, at + IPV6_LIST);
    int count = u8(bytes, at + IPV6_COUNT);
    if (count > MAX_IPV6) {
      throw ClcFrame.malformed("it lists " + count + " IPv6 prefixes");
    }
    need(bytes, at + IPV6_LIST + count * IPV6_ENTRY);
    List<Subnet> subnets = new ArrayList<>();
    if (count == 0) {
      Gid network = new Gid(0, IPV4_MAPPED | Integer.toUnsignedLong(bytes.getInt(at)));
      subnets.add(new Subnet(network, u8(bytes, at + IPV4_LENGTH)));
    }
    for (int i = 0; i < count; i++) {
      int entry = at + IPV6_LIST + i * IPV6_ENTRY;
      subnets.add(new Subnet(gid(bytes, entry), u8(bytes, entry + IPV6_ENTRY - 1)));
    }
    return new Clc.V1Offer(gid(bytes, GID), Fields.mac(bytes, MAC), subnets);
  }

  private static Clc.@Nullable V2Offer decodeV2(ByteBuffer bytes) throws ProtocolException {
    need(bytes, V2_END);
    int distance = u16(bytes, EXTENSION_DISTANCE);
    if (distance == 0) {
      return null;
    }
    int at = EXTENSION_ORIGIN + distance;
    need(bytes, at + EIDS);
    int count = u8(bytes, at);
    if (count > Clc.MAX_EIDS) {
      throw ClcFrame.malformed("it lists " + count + " EIDs");
    }
    need(bytes, at + EIDS + count * NAME);
    List<String> eids = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      eids.add(ClcFrame.name(bytes, at + EIDS + i * NAME));
    }
    Version version = Version.ofRelease(u8(bytes, at + RELEASE) >> 4);
    Clc.Limits limits =
        version == Version.V2
            ? Clc.Limits.FIXED
            : new Clc.Limits(u8(bytes, at + MAX_CONNECTIONS), u8(bytes, at + MAX_LINKS));
    return new Clc.V2Offer(gid(bytes, at + EXTENSION_GID), version, eids, limits);
  }
}
