package io.proverb.smbdirect;

import io.proverb.verbs.Capability;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Device;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Retries;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * Settles how many RDMA reads may be outstanding: IRD inbound and ORD outbound. The connection
 * manager carries both, except in MPA revision 1, for which [MS-SMBD] puts them in a blob of
 * private data. Some adapters report their own depths in place of the peer's, so where both speak,
 * this end reads no deeper than either allows.
 */
final class ReadDepths {
  private static final int MOST = 32;
  private static final int BLOB_BYTES = 8;

  private ReadDepths() {}

  /** What a connector states. It cannot know the MPA revision, so on iWARP it adds the blob. */
  static ConnectParameters offer(Device device) {
    int ord = Math.min(MOST, device.limits().initiatorDepth());
    int ird = Math.min(MOST, device.limits().responderResources());
    return usesBlob(device) && ird > 0 && ord > 0
        ? new ConnectParameters(ord, ird, Retries.NO_RNR, blob(ird, ord))
        : new ConnectParameters(ord, ird, Retries.NO_RNR);
  }

  /** What a listener states in answer to {@code offer}. */
  static ConnectParameters answer(Device device, ConnectParameters offer) throws ProtocolException {
    ByteBuffer blob = offer.privateData();
    boolean hasBlob = usesBlob(device) && blob.remaining() >= BLOB_BYTES;
    int peerIrd = offer.responderResources();
    int peerOrd = offer.initiatorDepth();
    if (peerIrd == ConnectParameters.UNSTATED) {
      peerIrd = hasBlob ? depth(blob, 0) : 1;
      peerOrd = hasBlob ? depth(blob, 4) : 1;
      Wire.requireAtLeast("a read depth in its private data", Math.min(peerIrd, peerOrd), 1);
    } else if (hasBlob && depth(blob, 0) > 0) {
      peerIrd = Math.min(peerIrd, depth(blob, 0));
    }
    ConnectParameters own = offer(device);
    int ord = Math.min(own.initiatorDepth(), peerIrd);
    int ird = Math.min(own.responderResources(), Math.max(1, peerOrd));
    // The answering blob is worded from the connector's side.
    return hasBlob
        ? new ConnectParameters(ord, ird, Retries.NO_RNR, blob(ord, ird))
        : new ConnectParameters(ord, ird, Retries.NO_RNR);
  }

  /** The reads that a connector may have outstanding, once it has the listener's answer. */
  static int outbound(ConnectParameters offer, ConnectParameters answer) {
    // ksmbd words its blob from its own side, against the specification; the lower suits both.
    ByteBuffer blob = answer.privateData();
    boolean hasBlob = offer.privateData().hasRemaining() && blob.remaining() >= BLOB_BYTES;
    int inBlob = hasBlob ? Math.min(depth(blob, 0), depth(blob, 4)) : 0;
    int peerIrd = answer.responderResources();
    if (peerIrd == ConnectParameters.UNSTATED) {
      peerIrd = hasBlob ? inBlob : 1;
    } else if (inBlob > 0) {
      peerIrd = Math.min(peerIrd, inBlob);
    }
    return Math.min(offer.initiatorDepth(), peerIrd);
  }

  private static boolean usesBlob(Device device) {
    return device.linkType() == LinkType.IWARP
        && device.capabilities().contains(Capability.PRIVATE_DATA);
  }

  private static ByteBuffer blob(int ird, int ord) {
    return ByteBuffer.allocate(BLOB_BYTES).putInt(ird).putInt(ord).flip();
  }

  /** Big-endian, unless that is absurd: cifs.ko writes its host's byte order. */
  private static int depth(ByteBuffer blob, int offset) {
    int value = blob.getInt(offset);
    int meant = value >>> 16 == 0 ? value : Integer.reverseBytes(value);
    return (int) Math.min(Integer.toUnsignedLong(meant), MOST);
  }
}
