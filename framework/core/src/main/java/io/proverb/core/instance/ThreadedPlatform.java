package io.proverb.core.instance;

import io.proverb.core.context.InstanceSettings;
import io.proverb.core.context.Platform;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.ThreadedPacer;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.settings.Settings;
import java.security.SecureRandom;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** Real threads, time and sockets. */
public final class ThreadedPlatform implements Platform {
  private final long spinNs;

  /** Makes the platform for an instance's settings. */
  public ThreadedPlatform(Settings settings) {
    spinNs = settings.get(InstanceSettings.SPIN).toNanos();
  }

  @Override
  public Shard newShard(String name) {
    return new Shard(System::nanoTime, shard -> new ThreadedPacer(shard, name, spinNs));
  }

  @Override
  public Network network() {
    return new NioNetwork();
  }

  @Override
  public RandomGenerator newRandom() {
    return new SecureRandom();
  }

  @Override
  public Executor outside() {
    return task -> Thread.ofVirtual().name("proverb-callback").start(task);
  }
}
