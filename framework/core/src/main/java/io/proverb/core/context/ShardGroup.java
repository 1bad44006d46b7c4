package io.proverb.core.context;

import java.net.InetAddress;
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
            .mapToObj(i -> new ShardContext(instance, "proverb-dispatcher-" + i))
            .toList();
  }

  public ShardContext first() {
    return all.getFirst();
  }

  public ShardContext next() {
    return all.get(Math.floorMod(turn.getAndIncrement(), all.size()));
  }

  /**
   * Always the same shard for a peer and service port, so that its connections can share a link
   * group.
   */
  public ShardContext forPeer(InetAddress peer, int port) {
    return all.get(Math.floorMod(31 * peer.hashCode() + port, all.size()));
  }

  /** Runs {@code action} inside each shard in turn. */
  public void forEach(Consumer<ShardContext> action) {
    all.forEach(context -> context.shard.run(() -> action.accept(context)));
  }
}
