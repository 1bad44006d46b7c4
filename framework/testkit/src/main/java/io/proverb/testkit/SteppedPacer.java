package io.proverb.testkit;

import io.proverb.core.shard.Pacer;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Waits by running the whole simulation. */
final class SteppedPacer implements Pacer {
  private final World world;
  private final Shard shard;
  private final BooleanSupplier raised = this::isRaised;
  private @Nullable Signal awaited;
  private int seen;

  SteppedPacer(World world, Shard shard) {
    this.world = world;
    this.shard = shard;
  }

  @Override
  public long await(Signal signal, long timeoutNs) {
    Signal outerSignal = awaited; // A callback may wait inside a wait.
    int outerSeen = seen;
    awaited = signal;
    seen = signal.version();
    shard.leave();
    try {
      return world.run(raised, timeoutNs);
    } finally {
      shard.enter();
      awaited = outerSignal;
      seen = outerSeen;
    }
  }

  private boolean isRaised() {
    return awaited == null || awaited.version() != seen;
  }

  @Override
  public void assist(boolean regularly) {
    shard.refreshTime();
    shard.poll();
  }

  @Override
  public void onFault(Throwable fault) {
    world.faults.add(fault);
  }

  @Override
  public Reactor.Watch watch(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    throw new IOException("a simulation has no real channels");
  }

  // Nothing sleeps and nothing runs in the background, so the rest have nothing to do.

  @Override
  public void start() {}

  @Override
  public void wake() {}

  @Override
  public void wakeBy(long deadlineNs) {}

  @Override
  public void releaseClosedChannels() {}

  @Override
  public void stop() {}
}
