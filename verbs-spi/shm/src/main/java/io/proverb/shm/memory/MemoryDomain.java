package io.proverb.shm.memory;

import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The memory of a protection domain: a number that a key and a queue pair must have in common. */
public abstract class MemoryDomain implements ProtectionDomain {
  private final Heap heap;
  private final long id;
  private final Set<Region> regions = new HashSet<>();
  private final List<Long> peers = new ArrayList<>(1);
  private boolean closed;

  protected MemoryDomain(Heap heap, long id) {
    this.heap = heap;
    this.id = id;
  }

  /** Sees to it that no peer goes on using a key that was just revoked. */
  protected abstract void evict(int key);

  protected abstract void endConnections(VerbsException cause);

  protected abstract void onClosed(Region region);

  /** Whether neither a channel nor a queue pair leads to this driver any more. */
  protected abstract boolean isGone(long peer);

  Heap heap() {
    return heap;
  }

  public long id() {
    return id;
  }

  @Override
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    return register(size, access, false);
  }

  @Override
  public SharedRegion reserve(long size, Access access) throws VerbsException {
    ReservedRegion region = (ReservedRegion) register(size, access, true);
    heap.reservations().add(region);
    return region;
  }

  private Region register(long size, Access access, boolean shared) throws VerbsException {
    checkOpen();
    if (size <= 0) {
      throw new IllegalArgumentException("a region has at least 1 byte, not " + size);
    }
    long offset = shared ? heap.reserveShared(size) : heap.allocate(size);
    try {
      Region region =
          shared
              ? new ReservedRegion(this, offset, size, access)
              : new Region(this, offset, size, access, HeapLayout.MAY_RECEIVE);
      regions.add(region);
      return region;
    } catch (VerbsException e) {
      heap.free(offset, size);
      throw e;
    }
  }

  /** Gives a peer driver a bit among the {@link Holders}, or 0 if live peers have them all. */
  public int assignBit(long peer) {
    if (!peers.contains(peer)) {
      if (peers.size() < Holders.PEERS) {
        peers.add(peer);
      } else {
        peers.stream()
            .filter(this::isGone)
            .findFirst()
            .ifPresent(gone -> peers.set(peers.indexOf(gone), peer));
      }
    }
    return bitOf(peer);
  }

  int bitOf(long peer) {
    int index = peers.indexOf(peer);
    return index < 0 ? 0 : 1 << index;
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    checkOpen();
    if (!(region instanceof Region own) || !own.domain.equals(this)) {
      throw new IllegalArgumentException("the region belongs to another protection domain");
    }
    if (own.isClosed()) {
      throw new IllegalStateException("the region is closed");
    }
    if (!Raw.within(offset, length, own.length)) {
      throw new IllegalArgumentException(
          "a window of %d bytes at %d does not fit a region of %d"
              .formatted(length, offset, own.length));
    }
    return own.createWindow(offset, length, access);
  }

  void forget(Region region) {
    regions.remove(region);
    onClosed(region);
  }

  protected final void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the protection domain is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    List.copyOf(regions).forEach(Region::close);
  }
}
