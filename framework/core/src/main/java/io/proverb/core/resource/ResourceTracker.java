package io.proverb.core.resource;

import io.proverb.Status;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Ledger;
import io.proverb.core.status.StatusRow;
import io.proverb.verbs.Device;
import io.proverb.verbs.MemoryRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Keeps the books of everything that scopes on one shard have lent. */
public final class ResourceTracker {
  public final Ledger ledger = new Ledger();
  final Shard shard;
  final MemoryBudget budget;
  final RandomGenerator random;
  final Set<BudgetedDomain> domains = new LinkedHashSet<>();
  final Set<StatusRow> rows = new LinkedHashSet<>();
  final IdentityHashMap<MemoryRegion, Allocation> allocations = new IdentityHashMap<>();
  long pluginFaults;

  private final ArrayList<Pin> pins = new ArrayList<>();
  private final Set<Allocation> postponed = new LinkedHashSet<>();

  /** Memory that a thread is using outside the shard. */
  public interface Pin {
    /** Whether it may be using any of {@code memory}. */
    boolean covers(MemorySegment memory);
  }

  /** Makes empty books. */
  public ResourceTracker(Shard shard, MemoryBudget budget, RandomGenerator random) {
    this.shard = shard;
    this.budget = budget;
    this.random = random;
  }

  /**
   * Opens an outermost scope.
   *
   * @param owner names the plugin and what it uses the scope for, in the report of a fault
   */
  public RevocableScope open(String owner, Consumer<IOException> onFault) {
    return new RevocableScope(this, null, owner, onFault);
  }

  /**
   * Keeps a region's memory alive past its scope, for an application that is still using it.
   *
   * @return lets go of it; to be run once
   */
  public Runnable hold(MemoryRegion region) {
    Allocation allocation = Objects.requireNonNull(allocations.get(region));
    allocation.holders++;
    return () -> allocation.domain.letGo(allocation);
  }

  /** Keeps the memory that {@code pin} covers from being freed, until {@link #unpin}. */
  public void pin(Pin pin) {
    pins.add(pin);
  }

  /** Frees what only this pin has kept. */
  public void unpin(Pin pin) {
    pins.remove(pin);
    if (!postponed.isEmpty()) {
      List<Allocation> due = List.copyOf(postponed);
      postponed.clear();
      due.forEach(allocation -> allocation.domain.reclaim(allocation));
    }
  }

  /** Whether a thread is using some memory outside the shard. */
  public boolean hasPins() {
    return !pins.isEmpty();
  }

  boolean postpone(Allocation allocation) {
    boolean pinned = pins.stream().anyMatch(pin -> pin.covers(allocation.region.memory()));
    if (pinned) {
      postponed.add(allocation);
    }
    return pinned;
  }

  /** Whether anything is still open on one of these devices. */
  public boolean uses(Collection<Device> devices) {
    return domains.stream().anyMatch(domain -> devices.contains(domain.device()));
  }

  /** Faults every scope that has a domain on one of these devices. */
  public void revoke(Collection<Device> devices, IOException cause) {
    for (BudgetedDomain domain : List.copyOf(domains)) {
      if (devices.contains(domain.device())) {
        domain.scope().revoke(cause);
        domain.dropHolds();
      }
    }
  }

  /** Frees what applications still hold, because the drivers are about to close. */
  public void releaseHeld() {
    List.copyOf(domains).forEach(BudgetedDomain::dropHolds);
  }

  /** The rows of all open scopes. */
  public List<Status> status() {
    return rows.stream().map(StatusRow::snapshot).toList();
  }

  /** How often a plugin's callback has thrown. */
  public long pluginFaults() {
    return pluginFaults;
  }
}
