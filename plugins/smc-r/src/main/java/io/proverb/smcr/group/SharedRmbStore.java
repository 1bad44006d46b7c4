package io.proverb.smcr.group;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Scope;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.verbs.Access;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/**
 * A group's rings with shared cursors. A few that never grew are kept for a while, which spares the
 * next connect its system calls and page faults. They never pass to another group.
 */
final class SharedRmbStore {
  private static final int MAX_SPARES = 16;
  private static final long SPARE_LIFE_NS = TimeUnit.SECONDS.toNanos(10);

  private final Deque<SharedRmb> spares = new ArrayDeque<>();
  private final Timer spareExpiry;

  SharedRmbStore(Scope scope) {
    spareExpiry = scope.timer(this::freeSpares);
  }

  /** Finds a spare that the peer has let go of, or makes a ring. */
  SharedRmb take(int ringBytes, Domain domain) throws VerbsException {
    for (SharedRmb spare : spares) {
      var header = new RingHeader(spare.region().memory());
      if (spare.ringBytes() == ringBytes
          && spare.domain().equals(domain)
          && (header.state() & RingHeader.DETACHED) != 0) {
        spares.remove(spare);
        header.clear();
        return spare;
      }
    }
    SharedRegion region = domain.reserve((long) RingHeader.LENGTH + ringBytes, Access.LOCAL);
    try {
      region.commit(0, RingHeader.LENGTH + RingHeader.FIRST_BYTES);
    } catch (VerbsException failure) {
      domain.free(region);
      throw failure;
    }
    return new SharedRmb(domain, region, ringBytes);
  }

  /** Takes back a ring that this end is done with. A peer that still has it mapped keeps it. */
  void recycle(SharedRmb rmb, long bytesWritten) {
    if (bytesWritten >= RingHeader.FIRST_BYTES) {
      rmb.free();
      return;
    }
    if (spares.size() == MAX_SPARES) {
      spares.removeLast().free();
    }
    spares.addFirst(rmb);
    spareExpiry.schedule(SPARE_LIFE_NS);
  }

  void freeSpares() {
    while (!spares.isEmpty()) {
      spares.removeLast().free();
    }
  }
}
