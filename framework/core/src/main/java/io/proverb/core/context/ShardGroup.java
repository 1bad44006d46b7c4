package io.proverb.core.context;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** An instance's shards, and which shard gets a new connection. Thread-safe. */
public final class ShardGroup {
  public final List<ShardContext> all;

  private final AtomicInteger turn = new AtomicInteger();

  public ShardGroup(InstanceContext instance) {
    all =
        IntStream.range(0, InstanceSettings.shards(instance.settings))
            .mapToObj(i -> new ShardContext(instance, i))
            .toList();
  }

  public ShardContext first() {
    return all.getFirst();
  }

  public ShardContext next() {
    return all.get(Math.floorMod(turn.getAndIncrement(), all.size()));
  }

  /**
   * The shard with the fewest connections, and among equals the next in turn. So a few connections
   * have a shard each, where a bulk stream holds up no other.
   */
  public ShardContext leastUsed() {
    int start = turn.getAndIncrement();
    ShardContext best = all.get(Math.floorMod(start, all.size()));
    for (int i = 1; i < all.size() && best.connections() > 0; i++) {
      ShardContext other = all.get(Math.floorMod(start + i, all.size()));
      best = other.connections() < best.connections() ? other : best;
    }
    return best;
  }

  /**
   * Where a TCP connection starts: on the first empty shard, which it may then not have to leave.
   */
  public ShardContext toDial() {
    for (ShardContext context : all) {
      if (context.connections() == 0) {
        return context;
      }
    }
    return next();
  }

  /**
   * The shard for a TCP connection that speaks a protocol, and is now on {@code current}. The first
   * few get a shard each. For the rest both ends choose by the client's port, so that each shard
   * meets few of the peer's, and connections share links.
   */
  public ShardContext toSpeak(ShardContext current, int port) {
    if (current.claimIfEmpty()) {
      return current;
    }
    for (ShardContext context : all) {
      if (context.claimIfEmpty()) {
        return context;
      }
    }
    long hash = Integer.toUnsignedLong(port * 0x9E3779B9);
    return all.get((int) ((hash * all.size()) >>> Integer.SIZE));
  }

  /** Runs {@code action} inside each shard in turn. */
  public void forEach(Consumer<ShardContext> action) {
    all.forEach(context -> context.shard.run(() -> action.accept(context)));
  }
}
