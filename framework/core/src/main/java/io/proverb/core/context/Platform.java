package io.proverb.core.context;

import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.Network;
import io.proverb.verbs.WakeUpBoost;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** What an instance takes from the world around it, so that a simulation can stand in for that. */
public interface Platform {
  /** Makes a shard. */
  Shard newShard(String name);

  /** TCP. */
  Network network();

  /** Makes a generator for one shard. */
  RandomGenerator newRandom();

  /** Runs what must not run inside a shard, such as an application's callbacks. */
  Executor outside();

  /** The bytes of memory that the container or machine has. */
  default long totalMemory() {
    return Long.MAX_VALUE;
  }

  /** Has {@code action} run when the process begins to exit, and returns what calls that off. */
  default Runnable atExit(Runnable action) {
    return () -> {};
  }

  /** Has threads that wait use this boost, until it is withdrawn. */
  default void offer(WakeUpBoost boost) {}

  /** Lets go of a boost, because its provider is leaving. */
  default void withdraw(WakeUpBoost boost) {}

  /** Lets idle threads go, because the instance has closed. */
  default void close() {}
}
