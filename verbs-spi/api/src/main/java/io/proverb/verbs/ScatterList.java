package io.proverb.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The pieces of memory that one request reads or fills, in order. */
public abstract sealed class ScatterList permits SendRequest, ReceiveRequest {
  /** The most pieces that any request can have. A device may allow fewer. */
  public static final int MAX_ENTRIES = 4;

  private final @Nullable MemoryRegion[] regions = new MemoryRegion[MAX_ENTRIES];
  private final @Nullable MemorySegment[] memories = new MemorySegment[MAX_ENTRIES];
  private final long[] offsets = new long[MAX_ENTRIES];
  private final int[] lengths = new int[MAX_ENTRIES];
  private long id;
  private int entries;
  private long totalLength;

  ScatterList() {}

  final void reset(long id) {
    this.id = id;
    entries = 0;
    totalLength = 0;
  }

  @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
  final void append(@Nullable MemoryRegion region, MemorySegment memory, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, memory.byteSize());
    int entry = entries;
    if (entry == MAX_ENTRIES) {
      throw new IllegalStateException("a request has at most " + MAX_ENTRIES + " pieces");
    }
    // Storing a reference can cost a fence in the collector's barrier, and these seldom change.
    if (regions[entry] != region) {
      regions[entry] = region;
    }
    if (memories[entry] != memory) {
      memories[entry] = memory;
    }
    offsets[entry] = offset;
    lengths[entry] = length;
    totalLength += length;
    entries = entry + 1;
  }

  /** The caller's name for the request, which its completion repeats. */
  public final long id() {
    return id;
  }

  /** The number of pieces. */
  public final int entries() {
    return entries;
  }

  /** The bytes in all pieces together. */
  public final long totalLength() {
    return totalLength;
  }

  /** The region of a piece, or null for inline data. */
  public final @Nullable MemoryRegion region(int entry) {
    return regions[entry];
  }

  /** The memory that holds a piece. The piece is known to lie inside it. */
  public final MemorySegment memory(int entry) {
    return Objects.requireNonNull(memories[entry]);
  }

  /** Where a piece starts in its memory. */
  public final long offset(int entry) {
    return offsets[entry];
  }

  /** The length of a piece. */
  public final int length(int entry) {
    return lengths[entry];
  }

  /**
   * Once posted, lets go of the memory of the pieces from {@code entry} on. Without this, a request
   * that is kept for reuse keeps an application's inline buffer alive.
   */
  public final void forgetFrom(int entry) {
    for (int i = entry; i < entries; i++) {
      memories[i] = null;
    }
  }
}
