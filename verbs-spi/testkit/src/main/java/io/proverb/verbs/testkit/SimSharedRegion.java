package io.proverb.verbs.testkit;

import io.proverb.verbs.Access;
import io.proverb.verbs.SharedRegion;
import java.lang.foreign.MemorySegment;

/** A region that the peer may map. It pins nothing, so the memlock limit does not count it. */
final class SimSharedRegion extends SimRegion implements SharedRegion, SimSharedMemory {
  final SharedPages pages;
  private final SharedPages.View view;

  SimSharedRegion(SimDomain domain, MemorySegment memory, Access access) {
    super(domain, memory, access, 0);
    pages = new SharedPages(host, memory);
    view = pages.view(this, 0, memory.byteSize());
  }

  @Override
  public SharedPages.View view() {
    return view;
  }

  @Override
  void release() {
    super.release();
    view.release();
  }
}
