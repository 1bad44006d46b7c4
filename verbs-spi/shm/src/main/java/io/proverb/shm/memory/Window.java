package io.proverb.shm.memory;

import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.VerbsException;

/** A key of its own for part of a region. It works from the start, with no bind. */
public final class Window extends KeyedRange implements MemoryWindow {
  private final Region region;

  Window(Region region, long offset, long length, Access access) throws VerbsException {
    super(region.domain, region.offset + offset, length, access, HeapLayout.MAY_INVALIDATE);
    this.region = region;
  }

  @Override
  public Region region() {
    return region;
  }

  @Override
  public boolean needsBind() {
    return false;
  }

  @Override
  public void close() {
    if (beginClose()) {
      withdraw();
      freeKey();
      region.forget(this);
    }
  }
}
