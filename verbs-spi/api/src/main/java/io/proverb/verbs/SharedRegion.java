package io.proverb.verbs;

/** Registered memory that has pages only where they were committed, and that a peer may map. */
public interface SharedRegion extends MemoryRegion, SharedMemory {
  /**
   * Revokes the key, so that requests and new mappings fail. A peer that has mapped the region
   * keeps its bytes, and the memory is freed when that peer has closed its mapping or died.
   */
  @Override
  void close();
}
