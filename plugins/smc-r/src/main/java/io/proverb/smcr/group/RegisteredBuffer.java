package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Memory that is registered with every link of a group, and outlives any one of them. */
public final class RegisteredBuffer {
  public final int size;
  private final Access access;
  private final @Nullable MemoryRegion[] regions = new MemoryRegion[Link.MAX_PLACES];
  private MemoryRegion any;
  private MemorySegment memory;

  RegisteredBuffer(List<Link> links, int size, Access access) throws VerbsException {
    this.size = size;
    this.access = access;
    Link first = links.getFirst();
    any = first.queues().domain().allocate(size, access);
    memory = any.memory();
    regions[first.place] = any;
    try {
      for (Link other : links.subList(1, links.size())) {
        shareWith(other);
      }
    } catch (VerbsException failure) {
      free(links);
      throw failure;
    }
  }

  public MemorySegment memory() {
    return memory;
  }

  public MemoryRegion on(Link link) {
    return Objects.requireNonNull(regions[link.place]);
  }

  void shareWith(Link link) throws VerbsException {
    regions[link.place] = link.queues().domain().share(any, access);
  }

  /** Stops using a link's region, which goes with the link. */
  void forget(Link link) {
    regions[link.place] = null;
    for (MemoryRegion region : regions) {
      if (region != null) {
        any = region;
        memory = region.memory();
      }
    }
  }

  void free(List<Link> links) {
    for (Link link : links) {
      MemoryRegion region = regions[link.place];
      if (region != null) {
        link.queues().domain().free(region);
      }
    }
  }
}
