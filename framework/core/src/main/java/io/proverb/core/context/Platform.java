package io.proverb.core.context;

import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.Network;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** What an instance takes from the world around it, so that a simulation can stand in for that. */
public interface Platform {
  /** Makes a shard whose pacer is not yet started. */
  Shard newShard(String name);

  /** TCP. */
  Network network();

  /** Makes a generator for one shard. */
  RandomGenerator newRandom();

  /** Runs what must not run inside a shard, such as an application's callbacks. */
  Executor outside();
}
