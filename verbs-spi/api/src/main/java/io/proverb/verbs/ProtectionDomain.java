package io.proverb.verbs;

/**
 * Memory and queue pairs that belong together. A key works only through a queue pair of its own
 * domain.
 */
public interface ProtectionDomain extends AutoCloseable {
  /**
   * Allocates and registers zeroed, page-aligned memory.
   *
   * @throws VerbsException {@code NO_RESOURCES}, with the need, the limit and how to raise it
   */
  MemoryRegion allocate(long size, Access access) throws VerbsException;

  /**
   * Registers page-aligned addresses that have no pages yet, and that the peer of any queue pair in
   * this domain may {@link QueuePair#map}. It costs no descriptor and no mapping.
   *
   * @param access what the peer's RDMA requests may do; a mapping can always read and write
   * @throws VerbsException {@code UNSUPPORTED} without {@link Capability#SHARED_MEMORY}, or {@code
   *     NO_RESOURCES}
   */
  default SharedRegion reserve(long size, Access access) throws VerbsException {
    throw new VerbsException(
        VerbsException.Reason.UNSUPPORTED, "this provider cannot share memory with a peer");
  }

  /**
   * Registers the memory of another domain's region here too, so that a second link reaches the
   * same bytes. Both domains come from one driver, and the result is closed before the original.
   *
   * @throws VerbsException {@code UNSUPPORTED} without {@link Capability#SHARED_REGIONS}
   */
  default MemoryRegion share(MemoryRegion original, Access access) throws VerbsException {
    throw new VerbsException(
        VerbsException.Reason.UNSUPPORTED, "this provider cannot register memory in two domains");
  }

  /** Opens part of a region to the peer, under a key of its own. */
  MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException;

  /**
   * Makes a queue pair for {@link QueuePair#connect}. Receives may be posted to it at once.
   *
   * @throws VerbsException {@code UNSUPPORTED} without {@link Capability#DIRECT_CONNECT}
   */
  QueuePair createQueuePair(GidEntry local, QueuePairConfig config, QueuePairListener listener)
      throws VerbsException;

  /** Closes the domain's queue pairs, windows and regions, in that order, and then the domain. */
  @Override
  void close();
}
