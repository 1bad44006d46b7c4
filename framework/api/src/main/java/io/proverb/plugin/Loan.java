package io.proverb.plugin;

import java.lang.foreign.MemorySegment;

/** Where a {@link LendingStream} says which of its memory it lends. The framework reuses it. */
public final class Loan {
  private MemorySegment memory = MemorySegment.NULL;
  private int offset;

  /** Makes a loan of nothing. */
  public Loan() {}

  /**
   * Says where the lent bytes start.
   *
   * @param ring below 2 GiB, and the same object from call to call, since views of it are kept
   */
  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  public void set(MemorySegment ring, int start) {
    if (memory != ring) {
      memory = ring;
    }
    offset = start;
  }

  /** The memory that holds the bytes. */
  public MemorySegment memory() {
    return memory;
  }

  /** Where they start in it. */
  public int offset() {
    return offset;
  }
}
