package io.proverb;

import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** What streams and message connections have in common. */
public sealed interface Connection extends Closeable permits ByteStream, MessageConnection {
  /** The path that this connection's bytes take, and why. */
  TransportPath path();

  /** This end's address. */
  InetSocketAddress localAddress();

  /** The peer's address. */
  InetSocketAddress remoteAddress();

  /** This connection's state and counters. */
  Status status();

  /** Whether this end has not been closed yet. The peer may be gone all the same. */
  boolean isOpen();

  /**
   * Whether a read or receive would return or throw at once. It consumes nothing. After false, an
   * {@link EventLoop} reports the change.
   */
  default boolean isReadable() {
    throw Defaults.missing(this, "isReadable");
  }

  /** Whether all has been read, so that a read or receive would give the end or an error. */
  default boolean hasEnded() {
    throw Defaults.missing(this, "hasEnded");
  }

  /**
   * Whether a write or send would get further or throw at once. Over plain TCP it turns false only
   * when a write comes up short. After false, an {@link EventLoop} reports the change.
   */
  default boolean isWritable() {
    throw Defaults.missing(this, "isWritable");
  }

  /**
   * Completes once this end is closed and all that it sent is with the peer, or for plain TCP with
   * the kernel. It fails with an {@code IOException} that gives the count if some was dropped.
   */
  default CompletableFuture<Void> whenClosed() {
    throw Defaults.missing(this, "whenClosed");
  }

  /**
   * Closes this end without blocking, and ends the calls that wait on it. What was sent is still
   * delivered, unless a {@code linger} that was set runs out. Safe in every state, and twice.
   */
  @Override
  void close();

  /** Closes this end at once and drops what is unsent. The peer of a stream gets a reset. */
  void abort();
}
