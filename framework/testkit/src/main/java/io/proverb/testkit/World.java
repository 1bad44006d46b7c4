package io.proverb.testkit;

import io.proverb.core.context.Platform;
import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.Network;
import io.proverb.verbs.testkit.SimulatedFabric;
import io.proverb.verbs.testkit.SteppedClock;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** Everything that can move in a simulation, and the seeded choice of what moves next. */
final class World {
  private static final long DAY_NS = TimeUnit.DAYS.toNanos(1);
  private static final long MAX_STEPS_AT_ONE_TIME = 200_000_000;

  final long seed;
  final SteppedClock clock = new SteppedClock();
  final SimulatedFabric fabric;
  final List<Throwable> faults = new ArrayList<>();

  private final SplittableRandom random;
  private final MemoryTcp tcp;
  private final List<Shard> shards = new ArrayList<>();
  private final ArrayDeque<Runnable> callbacks = new ArrayDeque<>();
  private final List<BooleanSupplier> movers = new ArrayList<>();

  World(long seed) {
    this.seed = seed;
    random = new SplittableRandom(seed);
    fabric = new SimulatedFabric(seed, clock);
    tcp = new MemoryTcp(random.split());
    movers.addAll(List.of(fabric::step, tcp::step, this::runCallback));
  }

  Shard newShard() {
    var shard = new Shard(clock, owner -> new SteppedPoller(this, owner));
    shards.add(shard);
    movers.add(
        () -> {
          shard.enter();
          try {
            shard.refreshTime();
            return shard.poll() > 0 || shard.expireTimers() > 0;
          } finally {
            shard.leave();
          }
        });
    return shard;
  }

  /** A host's platform, which adds the shards that it makes to {@code made}. */
  Platform platformFor(InetAddress address, List<Shard> made) {
    return new Platform() {
      @Override
      public Shard newShard(String name) {
        made.add(World.this.newShard());
        return made.getLast();
      }

      @Override
      public Network network() {
        return tcp.networkOf(address);
      }

      @Override
      public RandomGenerator newRandom() {
        return random.split();
      }

      @Override
      public Executor outside() {
        return callbacks::add;
      }
    };
  }

  private boolean runCallback() {
    Runnable callback = callbacks.poll();
    if (callback != null) {
      callback.run();
    }
    return callback != null;
  }

  boolean step() {
    int count = movers.size();
    int first = random.nextInt(count);
    for (int i = 0; i < count; i++) {
      if (movers.get((first + i) % count).getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  /** Runs until the condition holds or the time is up, and returns the time that is left. */
  long run(BooleanSupplier condition, long timeoutNs) {
    long leftNs = timeoutNs == Shard.FOREVER ? DAY_NS : timeoutNs;
    for (long steps = 0; !condition.getAsBoolean(); steps++) {
      if (steps == MAX_STEPS_AT_ONE_TIME) {
        throw new IllegalStateException("the simulation never comes to rest, with seed " + seed);
      }
      if (step()) {
        continue;
      }
      if (leftNs == 0 && timeoutNs == Shard.FOREVER) {
        throw new IllegalStateException("still waiting after a simulated day, with seed " + seed);
      }
      if (leftNs == 0) {
        break;
      }
      long jumpNs = Math.min(leftNs, untilNextTimer());
      clock.advance(jumpNs);
      leftNs -= jumpNs;
      steps = 0;
    }
    return timeoutNs == Shard.FOREVER ? timeoutNs : leftNs;
  }

  private long untilNextTimer() {
    long soonestNs = Shard.FOREVER;
    for (int i = 0; i < shards.size(); i++) {
      soonestNs = Math.min(soonestNs, shards.get(i).untilNextTimer());
    }
    return soonestNs;
  }
}
