package io.proverb.verbs.testkit;

import static io.proverb.verbs.Capability.ACKNOWLEDGED_COMPLETION;
import static io.proverb.verbs.Capability.DIRECT_CONNECT;
import static io.proverb.verbs.Capability.REMOTE_INVALIDATION;
import static io.proverb.verbs.Capability.RNR_RETRY;
import static io.proverb.verbs.Capability.SHARED_MEMORY;

import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.LinkType;
import java.util.EnumSet;

/**
 * Real adapters, as the ibverbs provider presents them. They come from reading the drivers of Linux
 * 6.12 and rdma-core, not from hardware. Where firmware supplies a limit, the figure is an
 * assumption.
 */
public enum DeviceProfile {
  /** NVIDIA ConnectX on RoCE: the only one here whose grants a peer can invalidate. */
  MLX5(LinkType.ROCE, 32_768, 4, 512, 16, 16),
  /** The same on InfiniBand, where only the connection manager finds a path. */
  MLX5_INFINIBAND(LinkType.INFINIBAND, 32_768, 4, 512, 16, 16),
  /** Broadcom NetXtreme-E. It advertises memory windows, and can allocate none. */
  BNXT_RE(LinkType.ROCE, 32_768, 4, 64, 126, 126),
  /**
   * Intel X722 on iWARP. A request does not show the peer's read depths, and as initiator it
   * refuses a reply that would read deeper than it serves.
   */
  IRDMA(LinkType.IWARP, 895, 3, 32, 127, 63),
  /** Chelsio T5 and T6, with MPA revision 1, which carries no read depths. */
  CXGB4(LinkType.IWARP, 8190, 4, 256, 32, 32),
  /** Alibaba's elastic adapter. It takes one piece in a request, and shows no read depths. */
  ERDMA(LinkType.IWARP, 8192, 1, 64, 128, 128),
  /** HiSilicon HIP08. It grants 32 inline bytes, whatever was asked for. */
  HNS(LinkType.ROCE, 32_768, 4, 32, 128, 128);

  private static final int COMPLETION_QUEUE_DEPTH = 65_518;
  private static final int MESSAGE_BYTES = 1 << 30;

  private final LinkType linkType;
  private final int queueDepth;
  private final int pieces;
  private final int inlineBytes;
  private final int ord;
  private final int ird;

  DeviceProfile(LinkType linkType, int queueDepth, int pieces, int inlineBytes, int ord, int ird) {
    this.linkType = linkType;
    this.queueDepth = queueDepth;
    this.pieces = pieces;
    this.inlineBytes = inlineBytes;
    this.ord = ord;
    this.ird = ird;
  }

  /** What the adapter speaks on the wire. Only adapters of one type reach each other. */
  public LinkType linkType() {
    return linkType;
  }

  void shape(SimulatedDevice device) {
    long lockedBytes = device.limits.lockedBytes();
    device.limits(
        new DeviceLimits(
            queueDepth,
            COMPLETION_QUEUE_DEPTH,
            pieces,
            inlineBytes,
            ord,
            ird,
            MESSAGE_BYTES,
            lockedBytes));
    device.linkType(linkType).capabilities(EnumSet.complementOf(EnumSet.of(SHARED_MEMORY)));
    if (linkType != LinkType.ROCE) {
      device.without(DIRECT_CONNECT);
    }
    if (linkType == LinkType.IWARP) {
      device.without(RNR_RETRY, ACKNOWLEDGED_COMPLETION);
    }
    boolean hasWindows = this == MLX5 || this == MLX5_INFINIBAND;
    device.windowsNeedBind(hasWindows);
    if (!hasWindows) {
      device.without(REMOTE_INVALIDATION);
    }
    device.hearsDepthsInRequest = linkType != LinkType.IWARP;
    device.hearsDepthsInReply = linkType != LinkType.IWARP || this == IRDMA;
    device.refusesDeeperReads = this == IRDMA;
  }
}
