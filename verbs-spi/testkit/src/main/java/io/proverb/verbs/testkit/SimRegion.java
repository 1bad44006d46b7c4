package io.proverb.verbs.testkit;

import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import java.lang.foreign.MemorySegment;

/** Registered memory. The collector frees it, so a use after close is harmless. */
sealed class SimRegion extends Grant implements MemoryRegion permits SimSharedRegion {
  private final MemorySegment memory;

  private final long lockedBytes;

  SimRegion(SimDomain domain, MemorySegment memory, Access access, long lockedBytes) {
    super(domain, domain, domain.fabric.keys.reserve(memory.byteSize()), memory.byteSize(), access);
    this.memory = memory;
    this.lockedBytes = lockedBytes;
    host.lockedBytes += lockedBytes;
  }

  @Override
  public MemorySegment memory() {
    return memory;
  }

  @Override
  SimRegion region() {
    return this;
  }

  @Override
  void release() {
    super.release();
    closeOwned(SimWindow.class);
    host.lockedBytes -= lockedBytes;
  }

  @Override
  public String toString() {
    return "region of " + super.toString();
  }
}
