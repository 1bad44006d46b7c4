package io.proverb.smcr.wire;

import static io.proverb.smcr.wire.Fields.put16;
import static io.proverb.smcr.wire.Fields.put8;
import static io.proverb.smcr.wire.Fields.u16;
import static io.proverb.smcr.wire.Fields.u8;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** The two messages that set a managed link up. Only a Proverb peer that asked ever gets one. */
final class InvitationCodec {
  private static final int PORT = 16;
  private static final int RELEASE = 18;
  private static final int MAX_CONNECTIONS = 19;
  private static final int JOINED_END = 24;
  private static final int TOKEN = 24;
  private static final int EID = 40;
  private static final int END = EID + ClcFrame.NAME;

  private InvitationCodec() {}

  static ByteBuffer encode(Clc.Invitation invitation) {
    ByteBuffer bytes =
        ClcFrame.allocate(
            ClcFrame.INVITATION,
            END + ClcFrame.TRAILER,
            invitation.version().isV2(),
            0,
            invitation.peerId());
    put16(bytes, PORT, invitation.port());
    put8(bytes, RELEASE, invitation.version().release());
    put8(bytes, MAX_CONNECTIONS, invitation.limits().connections());
    ClcFrame.putName(bytes, EID, invitation.eid());
    return bytes
        .putLong(TOKEN, invitation.token().first())
        .putLong(TOKEN + Long.BYTES, invitation.token().second());
  }

  static ByteBuffer encode(Clc.Joined joined) {
    return ClcFrame.allocate(
        ClcFrame.JOINED, JOINED_END + ClcFrame.TRAILER, false, 0, joined.peerId());
  }

  static Clc.Invitation decode(ByteBuffer bytes) throws ProtocolException {
    ClcFrame.need(bytes, END);
    return new Clc.Invitation(
        bytes.getLong(ClcFrame.PEER_ID),
        ClcFrame.isV2(bytes) ? Version.ofRelease(u8(bytes, RELEASE)) : Version.V1,
        ClcFrame.name(bytes, EID),
        new Clc.Limits(u8(bytes, MAX_CONNECTIONS), 1),
        u16(bytes, PORT),
        new LinkToken(bytes.getLong(TOKEN), bytes.getLong(TOKEN + Long.BYTES)));
  }
}
