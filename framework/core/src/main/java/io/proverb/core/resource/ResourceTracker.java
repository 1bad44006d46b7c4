package io.proverb.core.resource;

import io.proverb.Status;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.StatusRow;
import io.proverb.verbs.Device;
import io.proverb.verbs.MemoryRegion;
import java.io.IOException;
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
  final Shard shard;
  final MemoryBudget budget;
  final RandomGenerator random;
  final Set<BudgetedDomain> domains = new LinkedHashSet<>();
  final Set<StatusRow> rows = new LinkedHashSet<>();
  final IdentityHashMap<MemoryRegion, Allocation> allocations = new IdentityHashMap<>();
  long pluginFaults;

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
