package io.proverb.smcr.wire;

import static io.proverb.smcr.wire.ClcFrame.GID;
import static io.proverb.smcr.wire.ClcFrame.MAC;
import static io.proverb.smcr.wire.ClcFrame.PEER_ID;
import static io.proverb.smcr.wire.ClcFrame.TRAILER;
import static io.proverb.smcr.wire.ClcFrame.malformed;
import static io.proverb.smcr.wire.ClcFrame.need;
import static io.proverb.smcr.wire.Fields.flag;
import static io.proverb.smcr.wire.Fields.put24;
import static io.proverb.smcr.wire.Fields.put8;
import static io.proverb.smcr.wire.Fields.u24;
import static io.proverb.smcr.wire.Fields.u8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Turns CLC messages into bytes and back. */
public final class ClcCodec {
  private static final int FIRST_CONTACT = 0x08;
  private static final int MODE = 0x03;
  private static final int QUEUE_PAIR = 38;
  private static final int RKEY = 41;
  private static final int INDEX = 45;
  private static final int TOKEN = 46;
  private static final int SIZES = 50;
  private static final int ADDRESS = 52;
  private static final int CURSORS = 60;
  private static final int SHARED = 1;
  private static final int PSN = 61;
  private static final int V1_END = 64;
  private static final int EID = 64;
  private static final int V2_END = 104;
  private static final int ROUTE = 104;
  private static final int DIRECT = 0x80;
  private static final int RELEASE = 105;
  private static final int HOST_NAME = 108;
  private static final int MAX_CONNECTIONS = 140;
  private static final int MAX_LINKS = 141;
  private static final int FIRST_CONTACT_END = 156;
  private static final int GID_LIST = 160;
  private static final int GID_LIST_END = 176;

  private static final int OUT_OF_SYNC = 0x08;
  private static final int REASON = 16;
  private static final int DECLINE_OS = 20;
  private static final int V1_DECLINE = 28;
  private static final int V2_DECLINE = 44;

  private ClcCodec() {}

  /** The bytes of a message. */
  public static ByteBuffer encode(Clc message) {
    return switch (message) {
      case Clc.Proposal proposal -> ProposalCodec.encode(proposal);
      case Clc.Terms terms -> encodeTerms(terms);
      case Clc.Decline decline -> encodeDecline(decline);
      case Clc.Invitation invitation -> InvitationCodec.encode(invitation);
      case Clc.Joined joined -> InvitationCodec.encode(joined);
      case Clc.OtherMode _ -> throw new IllegalArgumentException("SMC-D is never sent");
    };
  }

  /**
   * Reads the one message that lies between index 0 and the limit.
   *
   * @throws ProtocolException if it is malformed
   */
  public static Clc decode(ByteBuffer bytes) throws ProtocolException {
    if (bytes.limit() < ClcFrame.HEADER || ClcFrame.length(bytes) != bytes.limit()) {
      throw malformed("its header does not give its length of " + bytes.limit());
    }
    ClcFrame.checkEyeCatcher(bytes, bytes.limit() - TRAILER);
    int flags = ClcFrame.flags(bytes);
    return switch (ClcFrame.type(bytes)) {
      case ClcFrame.PROPOSAL -> ProposalCodec.decode(bytes);
      case ClcFrame.INVITATION -> InvitationCodec.decode(bytes);
      case ClcFrame.JOINED -> new Clc.Joined(bytes.getLong(PEER_ID));
      case ClcFrame.DECLINE ->
          new Clc.Decline(
              ClcFrame.isV2(bytes),
              bytes.getLong(PEER_ID),
              bytes.getInt(REASON),
              (flags & OUT_OF_SYNC) != 0);
      default -> (flags & MODE) == 0 ? decodeTerms(bytes) : new Clc.OtherMode();
    };
  }

  private static ByteBuffer encodeDecline(Clc.Decline decline) {
    ByteBuffer bytes =
        ClcFrame.allocate(
            ClcFrame.DECLINE,
            decline.v2() ? V2_DECLINE : V1_DECLINE,
            decline.v2(),
            flag(decline.outOfSync(), OUT_OF_SYNC),
            decline.peerId());
    put8(bytes, DECLINE_OS, flag(decline.v2(), ClcFrame.OS_LINUX));
    return bytes.putInt(REASON, decline.reason());
  }

  private static int endOf(Clc.Terms terms) {
    if (!terms.version().isV2()) {
      return V1_END;
    }
    if (!terms.firstContact()) {
      return V2_END;
    }
    return terms.confirm() ? GID_LIST_END : FIRST_CONTACT_END;
  }

  private static ByteBuffer encodeTerms(Clc.Terms terms) {
    int end = endOf(terms);
    ByteBuffer bytes =
        ClcFrame.allocate(
            terms.confirm() ? ClcFrame.CONFIRM : ClcFrame.ACCEPT,
            end + TRAILER,
            terms.version().isV2(),
            flag(terms.firstContact(), FIRST_CONTACT),
            terms.peerId());
    LinkEnd link = terms.link();
    Clc.Ring ring = terms.ring();
    Fields.putGid(bytes, GID, link.gid());
    Fields.putMac(bytes, MAC, link.mac());
    put24(bytes, QUEUE_PAIR, link.queuePair());
    put24(bytes, PSN, link.psn());
    bytes.putInt(RKEY, ring.rkey()).putInt(TOKEN, ring.token()).putLong(ADDRESS, ring.address());
    put8(bytes, INDEX, ring.index());
    put8(bytes, CURSORS, flag(ring.sharedCursors(), SHARED));
    int sizeCode = Integer.numberOfTrailingZeros(ring.size() / Clc.MIN_RING);
    put8(bytes, SIZES, sizeCode << 4 | Fields.mtuCode(link.mtu()));
    if (end >= V2_END) {
      ClcFrame.putName(bytes, EID, terms.eid());
    }
    if (end >= FIRST_CONTACT_END) {
      put8(bytes, ROUTE, flag(terms.direct(), DIRECT));
      put8(bytes, RELEASE, ClcFrame.OS_LINUX | terms.version().release());
      ClcFrame.putName(bytes, HOST_NAME, "proverb");
      if (terms.version() == Version.V2_1) {
        put8(bytes, MAX_CONNECTIONS, terms.limits().connections());
        put8(bytes, MAX_LINKS, terms.limits().links());
      }
    }
    if (end == GID_LIST_END) {
      put8(bytes, FIRST_CONTACT_END, 1);
      Fields.putGid(bytes, GID_LIST, link.gid());
    }
    return bytes;
  }

  private static Clc.Terms decodeTerms(ByteBuffer bytes) throws ProtocolException {
    boolean v2 = ClcFrame.isV2(bytes);
    boolean firstContact = (ClcFrame.flags(bytes) & FIRST_CONTACT) != 0;
    need(bytes, v2 ? V2_END : V1_END);
    Version version = v2 ? Version.V2 : Version.V1;
    Clc.Limits limits = Clc.Limits.FIXED;
    boolean direct = true;
    if (v2 && firstContact) {
      need(bytes, MAX_CONNECTIONS);
      direct = (u8(bytes, ROUTE) & DIRECT) != 0;
      version = Version.ofRelease(u8(bytes, RELEASE) & 0x0F);
      if (version == Version.V2_1) {
        need(bytes, FIRST_CONTACT_END);
        limits = new Clc.Limits(u8(bytes, MAX_CONNECTIONS), u8(bytes, MAX_LINKS));
      }
    }
    return new Clc.Terms(
        ClcFrame.type(bytes) == ClcFrame.CONFIRM,
        version,
        firstContact,
        bytes.getLong(PEER_ID),
        decodeLink(bytes),
        decodeRing(bytes),
        v2 ? ClcFrame.name(bytes, EID) : "",
        direct,
        limits);
  }

  private static LinkEnd decodeLink(ByteBuffer bytes) throws ProtocolException {
    int mtu = Fields.mtu(bytes, SIZES);
    if (mtu == 0) {
      throw malformed("its MTU code is " + (u8(bytes, SIZES) & 0x0F));
    }
    return new LinkEnd(
        Fields.gid(bytes, GID),
        Fields.mac(bytes, MAC),
        u24(bytes, QUEUE_PAIR),
        u24(bytes, PSN),
        mtu);
  }

  private static Clc.Ring decodeRing(ByteBuffer bytes) throws ProtocolException {
    if (u8(bytes, INDEX) == 0) {
      throw malformed("its RMBE index is 0");
    }
    return new Clc.Ring(
        bytes.getInt(RKEY),
        bytes.getLong(ADDRESS),
        u8(bytes, INDEX),
        Clc.MIN_RING << (u8(bytes, SIZES) >> 4),
        bytes.getInt(TOKEN),
        PeerId.isProverb(bytes.getLong(PEER_ID)) && u8(bytes, CURSORS) == SHARED);
  }
}
