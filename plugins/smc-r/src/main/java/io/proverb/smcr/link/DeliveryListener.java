package io.proverb.smcr.link;

/** Hears that a transfer has reached the peer. */
public interface DeliveryListener {
  /** The bytes up to stream position {@code end} have arrived, and so has the CDC after them. */
  void onDelivered(long end, int cdcSequence, int cdcFlags);
}
