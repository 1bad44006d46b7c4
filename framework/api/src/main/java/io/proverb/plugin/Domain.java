package io.proverb.plugin;

import io.proverb.verbs.Access;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;

/** A protection domain, whose memory counts against the shared budget. It closes with its scope. */
public interface Domain {
  /** The device that it is on. */
  Device device();

  /**
   * The registered bytes that one new connection should stay within. It falls as the budget or the
   * memlock limit comes near, and leaves room for later connections. A connection whose smallest
   * workable size is above it may still try that.
   */
  long allowance();

  /**
   * Allocates zeroed, registered memory. Give it back with {@link #free}, not by closing it.
   *
   * @throws VerbsException {@code NO_RESOURCES}, with the need, the limit and how to raise it
   */
  MemoryRegion allocate(long size, Access access) throws VerbsException;

  /**
   * Registers addresses that have no pages yet, as {@link
   * io.proverb.verbs.ProtectionDomain#reserve} does. Give them back with {@link #free}. What this
   * end commits counts against the budget, until it discards that; so commit a range only once.
   */
  default SharedRegion reserve(long size, Access access) throws VerbsException {
    throw new VerbsException(VerbsException.Reason.UNSUPPORTED, "this domain cannot share memory");
  }

  /**
   * Registers another domain's region here too. The memory lives until both are freed, in either
   * order.
   */
  MemoryRegion share(MemoryRegion original, Access access) throws VerbsException;

  /** Revokes and frees a region. Ignored if it is gone already. */
  void free(MemoryRegion region);

  /** Opens part of a region to the peer. */
  MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException;

  /**
   * Makes a pool of request slots.
   *
   * @param name names it in the status
   * @param bufferSize the registered bytes that come with each slot, or 0
   */
  SlotPool createPool(String name, int slots, int bufferSize) throws VerbsException;

  /** Makes the queue of a managed connection. */
  WorkQueue createQueue(ConnectionId connection, QueueCapacity wanted, QueueHandler handler)
      throws VerbsException;

  /** Makes a queue for {@link WorkQueue#connect}. */
  WorkQueue createQueue(GidEntry local, QueueCapacity wanted, QueueHandler handler)
      throws VerbsException;
}
