package io.proverb.smcr.group;

import io.proverb.plugin.Domain;
import io.proverb.smcr.link.Link;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.SharedRegion;

/** A header and a ring that the peer maps. It needs no LLC message, to come or to go. */
public record SharedRmb(Domain domain, SharedRegion region, int ringBytes) implements RingMemory {
  @Override
  public MemoryRegion regionOn(Link link) {
    return region;
  }

  void free() {
    domain.free(region);
  }
}
