package io.proverb.shm.memory;

import io.proverb.verbs.Access;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;

/** A region that has pages only where they were committed, and that peers may map. */
final class ReservedRegion extends Region implements SharedRegion {
  private final SharedRange range;
  private final Holders holders;

  ReservedRegion(MemoryDomain domain, long offset, long size, Access access) throws VerbsException {
    super(domain, offset, size, access, HeapLayout.MAY_MAP);
    SharedFile file = domain.heap().file();
    range = new SharedRange(file, memory());
    holders = new Holders(file, key, offset, size);
    holders.open();
  }

  Holders holders() {
    return holders;
  }

  @Override
  public void commit(long offset, long length) throws VerbsException {
    range.commit(offset, length);
  }

  @Override
  public void discard(long offset, long length) {
    range.discard(offset, length);
  }

  @Override
  public void await(long offset, int expected, long timeoutNs) {
    range.await(offset, expected, timeoutNs);
  }

  @Override
  public void wake(long offset) {
    range.wake(offset);
  }

  @Override
  boolean isMapped() {
    return holders.hasPeers();
  }

  @Override
  void release() {
    range.close();
    holders.leave(Holders.OWNER);
    domain.heap().reservations().onClosed(this);
  }

  /** Nobody holds it any more. */
  void free() {
    super.release();
  }
}
