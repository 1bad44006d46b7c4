package io.proverb.core.shard;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A thread that waits in a shard. Instances are reused, so waiting allocates nothing. */
final class Waiter {
  private final Consumer<Waiter> waker;

  @Nullable Thread thread;
  @Nullable Waiter nextOnSignal;
  @Nullable Waiter previousParked;
  @Nullable Waiter nextParked;
  boolean parked;

  Waiter(Consumer<Waiter> waker) {
    this.waker = waker;
  }

  void wake() {
    waker.accept(this);
  }
}
