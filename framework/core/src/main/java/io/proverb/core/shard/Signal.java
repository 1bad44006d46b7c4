package io.proverb.core.shard;

import org.jspecify.annotations.Nullable;

/**
 * Something that threads wait for inside a shard. Raising it when nobody waits costs an increment.
 */
public final class Signal {
  private final Shard shard;
  private int version;
  private @Nullable Waiter first;
  private @Nullable WaitStrategy strategy;

  /** Makes a signal that is raised and awaited inside {@code shard}. */
  public Signal(Shard shard) {
    this.shard = shard;
  }

  /** Ends every wait for this signal. */
  public void raise() {
    version++;
    for (Waiter waiter = first; waiter != null; waiter = waiter.nextOnSignal) {
      shard.wake(waiter);
    }
  }

  /** Changes whenever the signal is raised. */
  public int version() {
    return version;
  }

  /** How threads wait for it. Any thread may ask. */
  public WaitStrategy strategy() {
    WaitStrategy known = strategy;
    if (known == null) {
      known = shard.poller().newStrategy();
      strategy = known;
    }
    return known;
  }

  /** Has {@link #raise} wake a waiter. */
  public void add(Waiter waiter) {
    waiter.nextOnSignal = first;
    first = waiter;
  }

  /** Undoes {@link #add}. */
  @SuppressWarnings("ReferenceEquality")
  public void remove(Waiter waiter) {
    if (first == waiter) {
      first = waiter.nextOnSignal;
    }
    for (Waiter other = first; other != null; other = other.nextOnSignal) {
      if (other.nextOnSignal == waiter) {
        other.nextOnSignal = waiter.nextOnSignal;
      }
    }
  }
}
