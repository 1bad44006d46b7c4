package io.proverb.shm;

import io.proverb.verbs.Access;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protection domain: a number that a key and a queue pair must have in common. */
final class Domain implements ProtectionDomain, Resource {
  private final ShmDevice device;
  private final long id;
  private final List<ShmQueuePair> queuePairs = new ArrayList<>();
  private final Set<Region> regions = new HashSet<>();
  private final List<Long> peers = new ArrayList<>(1);
  private boolean closed;

  Domain(ShmDevice device, long id) {
    this.device = device;
    this.id = id;
  }

  ShmDevice device() {
    return device;
  }

  long id() {
    return id;
  }

  @Override
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    return register(size, access, false);
  }

  @Override
  public SharedRegion reserve(long size, Access access) throws VerbsException {
    ReservedRegion region = (ReservedRegion) register(size, access, true);
    device.reservations().add(region);
    return region;
  }

  private Region register(long size, Access access, boolean shared) throws VerbsException {
    checkOpen();
    if (size <= 0) {
      throw new IllegalArgumentException("a region has at least 1 byte, not " + size);
    }
    long offset = shared ? device.heap().reserve(size) : device.heap().allocate(size);
    try {
      Region region =
          shared
              ? new ReservedRegion(this, offset, size, access)
              : new Region(this, offset, size, access, HeapLayout.MAY_RECEIVE);
      regions.add(region);
      return region;
    } catch (VerbsException e) {
      device.heap().free(offset, size);
      throw e;
    }
  }

  /** Gives a peer driver a bit among the {@link Holders}, or 0 if live peers have them all. */
  int assignBit(long peer) {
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

  private boolean isGone(long peer) {
    return device.wires().to(peer).isEmpty()
        && queuePairs.stream().noneMatch(queuePair -> queuePair.remoteDriver() == peer);
  }

  int bitOf(long peer) {
    int index = peers.indexOf(peer);
    return index < 0 ? 0 : 1 << index;
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    checkOpen();
    if (!(region instanceof Region own) || own.domain != this) {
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

  @Override
  public QueuePair createQueuePair(
      GidEntry local, QueuePairConfig config, QueuePairListener listener) throws VerbsException {
    if (!local.gid().equals(device.gid())) {
      throw new IllegalArgumentException(local.gid() + " is not this device's GID");
    }
    return createQueuePair(config, listener, null);
  }

  /** Makes a queue pair, which is managed if it has a handshake. */
  ShmQueuePair createQueuePair(
      QueuePairConfig config, QueuePairListener listener, @Nullable Handshake handshake)
      throws VerbsException {
    checkOpen();
    if (!(config.completions() instanceof ShmCompletionQueue completions)
        || !completions.belongsTo(device)) {
      throw new IllegalArgumentException("the completion queue belongs to another device");
    }
    completions.checkOpen();
    ShmQueuePair queuePair =
        new ShmQueuePair(this, completions, grant(config.capacity()), listener, handshake);
    queuePairs.add(queuePair);
    return queuePair;
  }

  private static QueueCapacity grant(QueueCapacity wish) throws VerbsException {
    DeviceLimits limits = ShmDevice.LIMITS;
    if ((wish.sendDepth() | wish.receiveDepth() | wish.scatterEntries() | wish.inlineBytes()) < 0) {
      throw new IllegalArgumentException("sizes cannot be negative: " + wish);
    }
    if (Math.max(wish.sendDepth(), wish.receiveDepth()) > limits.queueDepth()
        || wish.scatterEntries() > limits.scatterEntries()) {
      throw new VerbsException(
          Reason.UNSUPPORTED,
          "%s is beyond shm's limits of %d requests with %d pieces each"
              .formatted(wish, limits.queueDepth(), limits.scatterEntries()));
    }
    return new QueueCapacity(
        wish.sendDepth(),
        wish.receiveDepth(),
        Math.max(wish.scatterEntries(), 1),
        limits.inlineBytes());
  }

  /** Sees to it that no peer goes on using a key that was just revoked. */
  void evict(int key) {
    for (int i = 0; i < queuePairs.size(); i++) {
      queuePairs.get(i).evict(key);
    }
  }

  void endConnections(VerbsException cause) {
    queuePairs.forEach(queuePair -> queuePair.end(cause));
  }

  void forget(ShmQueuePair queuePair) {
    queuePairs.remove(queuePair);
  }

  void forget(Region region) {
    regions.remove(region);
    queuePairs.forEach(queuePair -> queuePair.receives().onClosed(region));
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the protection domain is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    List.copyOf(queuePairs).reversed().forEach(ShmQueuePair::close);
    List.copyOf(regions).forEach(Region::close);
    device.context().disown(this);
  }
}
