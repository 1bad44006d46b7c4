package io.proverb.ibverbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Memory that the libraries name by its address. */
final class Memory {
  /** The whole address space. */
  @SuppressWarnings("restricted")
  static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private Memory() {}

  /** Allocates a zeroed variable for a function to store a pointer or number in. */
  static long variable(Arena arena) {
    return arena.allocate(ValueLayout.JAVA_LONG).address();
  }

  static long pointerAt(long address) {
    return ALL.get(ValueLayout.JAVA_LONG, address);
  }
}
