package io.proverb.shm.memory;

import io.proverb.verbs.Access;
import io.proverb.verbs.VerbsException;

/** A range of the heap under a key, as published in the table that peers check. */
public abstract sealed class KeyedRange permits Region, Window {
  private static final int GENERATION_BITS = HeapLayout.KEY_SLOT_SHIFT - 1;

  public final MemoryDomain domain;
  public final long offset;
  public final long length;
  public final int key;
  private final long entry;
  private boolean closed;

  KeyedRange(MemoryDomain domain, long offset, long length, Access access, int use)
      throws VerbsException {
    boolean window = use == HeapLayout.MAY_INVALIDATE;
    this.domain = domain;
    this.offset = offset;
    this.length = length;
    SlotTable<KeyedRange> keys = domain.heap().keys();
    int slot = keys.take();
    int generation = keys.generation(slot, GENERATION_BITS);
    key = slot << HeapLayout.KEY_SLOT_SHIFT | generation << 1 | (window ? 1 : 0);
    entry = domain.heap().address() + HeapLayout.key(key);
    int rights =
        (access.allowsRead() ? HeapLayout.MAY_READ : 0)
            | (access.allowsWrite() ? HeapLayout.MAY_WRITE : 0)
            | (window ? use : use | HeapLayout.MAY_RECEIVE);
    Raw.putLong(entry + HeapLayout.KEY_DOMAIN, domain.id());
    Raw.putLong(entry + HeapLayout.KEY_OFFSET, offset);
    Raw.putLong(entry + HeapLayout.KEY_LENGTH, length);
    Raw.release(entry + HeapLayout.KEY_GRANT, (long) key << 32 | rights);
    keys.set(slot, this);
  }

  /** The region in which the range lies. */
  public abstract Region region();

  public final long address() {
    return offset;
  }

  public final int remoteKey() {
    return key;
  }

  final boolean isClosed() {
    return closed;
  }

  /** Whether requests of a queue pair in {@code user} may use it. */
  @SuppressWarnings("ReferenceEquality")
  public final boolean serves(MemoryDomain user) {
    return domain == user && !closed;
  }

  /** Makes peers refuse the key from now on. */
  public final void revoke() {
    Raw.release(entry + HeapLayout.KEY_GRANT, 0);
  }

  /** Marks it closed. Returns false if it was already. */
  final boolean beginClose() {
    boolean wasOpen = !closed;
    closed = true;
    return wasOpen;
  }

  /** Revokes the key, and deals with any peer that is still using it. */
  final void withdraw() {
    revoke();
    domain.evict(key);
  }

  final void freeKey() {
    domain.heap().keys().free(HeapLayout.keySlot(key));
  }
}
