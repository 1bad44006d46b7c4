package io.proverb.verbs;

/** Something that not every device can do. */
public enum Capability {
  /** Queue pairs connect from an exchanged GID, number and PSN, with no connection manager. */
  DIRECT_CONNECT,
  /** {@link SendRequest#addInline} works, up to the queue pair's granted size. */
  INLINE_DATA,
  /** {@link SendRequest#sendWithInvalidate} works. */
  SEND_WITH_INVALIDATE,
  /** A peer's send with invalidate revokes a {@link MemoryWindow}, and the receive reports it. */
  REMOTE_INVALIDATION,
  /**
   * A send that finds no receive is retried as {@link Retries} says. Without this it ends the
   * connection.
   */
  RNR_RETRY,
  /**
   * A send or write completes only once the peer has taken it, so a remote fault shows in its
   * status. Without this it may succeed, and the queue pair fails afterwards.
   */
  ACKNOWLEDGED_COMPLETION,
  /** {@link ProtectionDomain#share} works. */
  SHARED_REGIONS,
  /** Private data is carried in both directions. */
  PRIVATE_DATA,
  /** Managed connections work over IPv6. */
  IPV6,
  /** {@link ProtectionDomain#reserve} and {@link QueuePair#map} work. */
  SHARED_MEMORY
}
