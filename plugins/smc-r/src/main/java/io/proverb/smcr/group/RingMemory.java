package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.verbs.MemoryRegion;

/** The memory that one connection receives into. */
public sealed interface RingMemory permits Rmb, SharedRmb {
  /** The size of the ring: a power of two. */
  int ringBytes();

  /** The region by which the peer reaches it on a link. */
  MemoryRegion regionOn(Link link);
}
