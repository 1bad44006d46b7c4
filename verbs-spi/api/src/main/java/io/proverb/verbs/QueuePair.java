package io.proverb.verbs;

/**
 * One end of a reliable connection.
 *
 * <p>Requests run and complete in the order posted, except that a later request does not wait for
 * the data of an earlier RDMA read. A send-queue entry is free again only once its own completion,
 * or that of a later request, has been polled. After the first failure every outstanding request
 * completes as {@link CompletionStatus#FLUSHED}, signalled or not, and so does each one posted
 * later.
 */
public interface QueuePair extends AutoCloseable {
  /** The 24-bit number by which a peer names this queue pair. */
  int number();

  /** The sizes that the device granted, which may differ from those asked for. */
  QueueCapacity capacity();

  /**
   * Connects a queue pair made by {@link ProtectionDomain#createQueuePair}. Sends may be posted at
   * once, and are retried for a while if the peer has not connected its own end yet.
   */
  void connect(DirectPath path) throws VerbsException;

  /**
   * Posts a chain of requests. The objects and inline data are free for reuse on return.
   *
   * @throws IllegalStateException if the queue is full or the queue pair was never connected;
   *     requests before the refused one stay posted
   */
  void post(SendRequest first);

  /**
   * Posts a chain of receives. The objects are free for reuse on return.
   *
   * @throws IllegalStateException if the queue is full; requests before the refused one stay posted
   */
  void post(ReceiveRequest first);

  /**
   * Maps all or part of the peer's {@link SharedRegion}. Call it once a request of this queue pair
   * has succeeded, a receive included, or once it is established. The result outlives the queue
   * pair, the peer's region and the peer's process, until it or its driver is closed. It costs no
   * descriptor and no mapping of the operating system's.
   *
   * @param address a multiple of 8, from the region's {@link MemoryRegion#address} on
   * @throws VerbsException {@code UNSUPPORTED} without {@link Capability#SHARED_MEMORY}; {@code
   *     DISCONNECTED} if the queue pairs are not both connected; {@code PEER_VIOLATION} if the key
   *     and range name no open shared region of the peer's domain. The queue pair is unharmed
   */
  default SharedMemory map(long address, int remoteKey, long length) throws VerbsException {
    throw new VerbsException(
        VerbsException.Reason.UNSUPPORTED, "this provider cannot map a peer's memory");
  }

  /**
   * Fails the queue pair, so that it flushes. The peer of a managed connection hears of it; the
   * local listener does not.
   */
  void disconnect();

  /**
   * Destroys the queue pair. Outstanding requests need not complete, but earlier completions may
   * still be polled.
   */
  @Override
  void close();
}
