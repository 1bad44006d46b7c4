package io.proverb.testkit;

import io.proverb.core.shard.Poller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waiter;
import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Waits by running the whole simulation. Nothing sleeps, and nothing runs in the background. */
final class SteppedPoller implements Poller {
  private static final WaitStrategy NO_SPINNING =
      (source, _) -> source.poll(0) == WaitStrategy.Found.READY;

  private final World world;
  private final Shard shard;
  private final ArrayDeque<SteppedWaiter> spare = new ArrayDeque<>();

  SteppedPoller(World world, Shard shard) {
    this.world = world;
    this.shard = shard;
  }

  @Override
  public WaitStrategy newStrategy() {
    return NO_SPINNING;
  }

  @Override
  public void await(Signal signal, Manner manner, long timeoutNs) {
    SteppedWaiter waiter =
        spare.isEmpty() ? new SteppedWaiter() : spare.pop(); // A callback may wait inside a wait.
    waiter.reset();
    signal.add(waiter);
    try {
      runUntil(waiter, timeoutNs);
    } finally {
      signal.remove(waiter);
      spare.push(waiter);
    }
  }

  @Override
  public void sleep(Waiter waiter, Manner manner, long timeoutNs) {
    runUntil(waiter::isWoken, timeoutNs);
  }

  private void runUntil(BooleanSupplier woken, long timeoutNs) {
    shard.leave();
    try {
      world.run(woken, timeoutNs);
    } finally {
      shard.enter();
    }
  }

  @Override
  public void assist() {
    poll(0);
  }

  @Override
  public int poll(long spunNs) {
    shard.refreshTime();
    return shard.poll();
  }

  @Override
  public void onFault(Throwable fault) {
    world.faults.add(fault);
  }

  @Override
  public Reactor.Watch watch(
      SelectableChannel channel, int operations, boolean arrivals, IntConsumer handler)
      throws IOException {
    throw new IOException("a simulation has no real channels");
  }

  private static final class SteppedWaiter extends Waiter implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return isWoken();
    }
  }
}
