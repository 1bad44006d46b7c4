package io.proverb.ibverbs;

import io.proverb.verbs.LinkType;

/**
 * Where a kind of device departs from what libibverbs describes.
 *
 * @param readsNeedRemoteWrite the target of an RDMA read must admit remote writes, as iWARP
 *     adapters demand
 * @param inlinesEverySend a send with invalidate can be inline too; siw fails the queue pair
 * @param ignoresWindowBounds a window's key opens its whole region
 * @param invalidationFlags the bits, any of which says that a receive invalidated a key
 * @param readDepths what its connection manager's events say of the peer's read depths
 */
record Quirks(
    boolean readsNeedRemoteWrite,
    boolean inlinesEverySend,
    boolean ignoresWindowBounds,
    int invalidationFlags,
    ReadDepthReport readDepths) {
  private static final int SIW_VENDOR = 0x626d74;
  private static final int RXE_VENDOR = 0xffffff;
  private static final int OLD_RXE_VENDOR = 0;
  private static final int CHELSIO = 0x1425;
  private static final int INTEL = 0x8086;
  private static final int ALIBABA = 0x1ded;

  /** rxe passes on the kernel's own bit, which to libibverbs means something about checksums. */
  private static final int KERNEL_WITH_INVALIDATE = 1 << 2;

  static Quirks of(LinkType linkType, int vendor) {
    if (linkType == LinkType.IWARP) {
      ReadDepthReport readDepths =
          switch (vendor) {
            case CHELSIO -> ReadDepthReport.LIMITS_IF_NONE;
            case INTEL, ALIBABA -> ReadDepthReport.OWN_IN_REQUEST;
            default -> ReadDepthReport.ZEROS_IF_NONE;
          };
      return new Quirks(
          vendor != SIW_VENDOR, vendor != SIW_VENDOR, false, C.IBV_WC_WITH_INV, readDepths);
    }
    return linkType == LinkType.ROCE && (vendor == RXE_VENDOR || vendor == OLD_RXE_VENDOR)
        ? new Quirks(
            false, true, true, C.IBV_WC_WITH_INV | KERNEL_WITH_INVALIDATE, ReadDepthReport.EXACT)
        : new Quirks(false, true, false, C.IBV_WC_WITH_INV, ReadDepthReport.EXACT);
  }
}
