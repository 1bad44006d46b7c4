package io.proverb.core.shard;

import org.jspecify.annotations.Nullable;

/** The waiters that are parked and not yet woken, latest first. */
final class ParkedWaiters {
  private @Nullable Waiter latest;

  @Nullable Waiter latest() {
    return latest;
  }

  void add(Waiter waiter) {
    waiter.parked = true;
    waiter.previousParked = null;
    waiter.nextParked = latest;
    if (latest != null) {
      latest.previousParked = waiter;
    }
    latest = waiter;
  }

  /** Returns whether the waiter was here. */
  boolean remove(Waiter waiter) {
    if (!waiter.parked) {
      return false;
    }
    waiter.parked = false;
    if (waiter.previousParked == null) {
      latest = waiter.nextParked;
    } else {
      waiter.previousParked.nextParked = waiter.nextParked;
    }
    if (waiter.nextParked != null) {
      waiter.nextParked.previousParked = waiter.previousParked;
    }
    return true;
  }
}
