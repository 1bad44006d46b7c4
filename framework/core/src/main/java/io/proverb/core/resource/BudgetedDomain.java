package io.proverb.core.resource;

import io.proverb.plugin.Domain;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.SlotPool;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Access;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A protection domain whose regions are charged to the budget, and whose queues are routed by the
 * shard.
 */
final class BudgetedDomain implements Domain {
  private final ResourceTracker resources;
  private final RevocableScope scope;
  private final Device device;
  private final ProtectionDomain verbs;
  private final Set<Allocation> allocations = new LinkedHashSet<>();
  private final List<RoutedQueue> queues = new ArrayList<>();
  private boolean closed;

  BudgetedDomain(ResourceTracker resources, RevocableScope scope, Device device)
      throws VerbsException {
    this.resources = resources;
    this.scope = scope;
    this.device = device;
    this.verbs = device.createDomain();
    resources.domains.add(this);
  }

  RevocableScope scope() {
    return scope;
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public long allowance() {
    return resources.budget.allowance(device);
  }

  @Override
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    return register(size, access, null);
  }

  @Override
  public SharedRegion reserve(long size, Access access) throws VerbsException {
    requireOpen();
    var region = new BudgetedMemory.Region(verbs.reserve(size, access), resources.budget, device);
    resources.budget.charge(device, 0);
    return book(region, 0, null);
  }

  @Override
  public MemoryRegion share(MemoryRegion region, Access access) throws VerbsException {
    Allocation known = resources.allocations.get(region);
    if (known == null || region instanceof BudgetedMemory) {
      throw new IllegalArgumentException("the region to share was reserved, or has been freed");
    }
    return register(known.size, access, Objects.requireNonNullElse(known.original, known));
  }

  private MemoryRegion register(long size, Access access, @Nullable Allocation original)
      throws VerbsException {
    requireOpen();
    if (size <= 0) {
      throw new IllegalArgumentException("a region needs at least one byte, not " + size);
    }
    resources.budget.charge(device, size);
    MemoryRegion region;
    try {
      region =
          original == null ? verbs.allocate(size, access) : verbs.share(original.region, access);
    } catch (VerbsException | RuntimeException e) {
      resources.budget.refund(device, size);
      throw e;
    }
    return book(region, size, original);
  }

  private <R extends MemoryRegion> R book(R region, long size, @Nullable Allocation original) {
    var allocation = new Allocation(this, region, size, original);
    allocations.add(allocation);
    resources.allocations.put(region, allocation);
    if (original != null) {
      original.holders++;
    }
    return region;
  }

  @Override
  public void free(MemoryRegion region) {
    Allocation allocation = resources.allocations.get(region);
    if (allocation != null) {
      allocation.freed = true;
      allocation.domain.reclaim(allocation);
    }
  }

  void reclaim(Allocation allocation) {
    if (!allocation.freed
        || allocation.holders > 0
        || resources.postpone(allocation)
        || !allocations.remove(allocation)) {
      return;
    }
    resources.allocations.remove(allocation.region);
    resources.budget.refund(device, allocation.size);
    allocation.region.close();
    closeWhenEmpty();
    Allocation original = allocation.original;
    if (original != null) {
      original.domain.letGo(original);
    }
  }

  /** Frees a closed domain's memory whoever holds it, because its provider is going. */
  void dropHolds() {
    for (Allocation allocation : List.copyOf(allocations)) {
      allocation.holders = 0;
      reclaim(allocation);
    }
  }

  void letGo(Allocation allocation) {
    allocation.holders--;
    reclaim(allocation);
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    requireOpen();
    return verbs.createWindow(region, offset, length, access);
  }

  @Override
  public SlotPool createPool(String name, int slots, int bufferSize) throws VerbsException {
    long stride = FairSlotPool.strideFor(bufferSize);
    MemoryRegion buffers = bufferSize == 0 ? null : allocate(stride * slots, Access.LOCAL);
    return new FairSlotPool(scope, scope.metrics("pool", name), slots, buffers, stride);
  }

  @Override
  public WorkQueue createQueue(ConnectionId connection, QueueCapacity wanted, QueueHandler handler)
      throws VerbsException {
    return createQueue(
        wanted,
        handler,
        connection,
        (config, listener) -> connection.createQueuePair(verbs, config, listener));
  }

  @Override
  public WorkQueue createQueue(GidEntry local, QueueCapacity wanted, QueueHandler handler)
      throws VerbsException {
    return createQueue(
        wanted,
        handler,
        null,
        (config, listener) -> verbs.createQueuePair(local, config, listener));
  }

  private WorkQueue createQueue(
      QueueCapacity wanted,
      QueueHandler handler,
      @Nullable ConnectionId connection,
      RoutedQueue.Maker maker)
      throws VerbsException {
    requireOpen();
    var queue = new RoutedQueue(resources.shard, scope, device, wanted, handler, connection, maker);
    queues.add(queue);
    return queue;
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the domain is closed");
    }
  }

  /** Queues go first, so that the device is out of the memory before that is freed. */
  void close() {
    queues.forEach(RoutedQueue::close);
    queues.clear();
    List.copyOf(allocations).reversed().forEach(allocation -> free(allocation.region));
    closed = true;
    closeWhenEmpty();
  }

  private void closeWhenEmpty() {
    if (closed && allocations.isEmpty() && resources.domains.remove(this)) {
      verbs.close();
    }
  }
}
