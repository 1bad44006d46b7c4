package io.proverb.core.instance;

import io.proverb.core.context.InstanceSettings;
import io.proverb.core.context.Platform;
import io.proverb.core.poll.AdaptiveWait;
import io.proverb.core.poll.BackoffWait;
import io.proverb.core.poll.BlockingWait;
import io.proverb.core.poll.ThreadedPoller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.settings.Settings;
import io.proverb.verbs.WakeUpBoost;
import java.lang.management.ManagementFactory;
import java.nio.channels.spi.SelectorProvider;
import java.security.SecureRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Real threads, time and sockets. */
public final class ThreadedPlatform implements Platform {
  private static final long IDLE_THREAD_SECONDS = 2;

  private final SelectorProvider channels;
  private final Supplier<WaitStrategy> strategies;
  private final AtomicReference<@Nullable WakeUpBoost> offered = new AtomicReference<>();

  /** Not virtual threads: the first of those opens descriptors, and a failure then is for ever. */
  private final ExecutorService outside =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_THREAD_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          ThreadedPlatform::newCallbackThread,
          (late, _) -> newCallbackThread(late).start());

  /** Makes the platform for an instance's settings. */
  public ThreadedPlatform(Settings settings, SelectorProvider channels) {
    this.channels = channels;
    long spinNs = settings.get(InstanceSettings.SPIN).toNanos();
    strategies =
        switch (settings.get(InstanceSettings.WAIT)) {
          case ADAPTIVE ->
              () -> spinNs == 0 ? BlockingWait.INSTANCE : new AdaptiveWait(spinNs, offered::get);
          case SPIN -> BackoffWait::spinning;
          case BACKOFF -> () -> new BackoffWait(spinNs / 10, spinNs);
          case BLOCK -> () -> BlockingWait.INSTANCE;
        };
  }

  private static Thread newCallbackThread(Runnable task) {
    return newThread("proverb-callback", task);
  }

  private static Thread newThread(String name, Runnable task) {
    Thread thread =
        Thread.ofPlatform()
            .daemon()
            .name(name)
            .inheritInheritableThreadLocals(false)
            .unstarted(task);
    thread.setContextClassLoader(ThreadedPlatform.class.getClassLoader());
    return thread;
  }

  @Override
  public Shard newShard(String name) {
    return new Shard(
        System::nanoTime,
        shard -> new ThreadedPoller(shard, task -> newThread(name, task), channels, strategies));
  }

  @Override
  public Network network() {
    return new NioNetwork(channels);
  }

  @Override
  public RandomGenerator newRandom() {
    return new SecureRandom();
  }

  @Override
  public Executor outside() {
    return outside;
  }

  @Override
  public void offer(WakeUpBoost boost) {
    offered.set(boost);
  }

  @Override
  public void withdraw(WakeUpBoost boost) {
    offered.compareAndSet(boost, null);
  }

  @Override
  public void close() {
    outside.shutdown();
  }

  @Override
  public long totalMemory() {
    return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getTotalMemorySize();
  }

  @Override
  public Runnable atExit(Runnable action) {
    Thread hook = newThread("proverb-exit", action);
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException _) {
      action.run(); // The exit has begun.
    }
    return () -> removeHook(hook);
  }

  private static boolean removeHook(Thread hook) {
    try {
      return Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      return false; // The exit has begun, and the hook finds the instance closed.
    }
  }
}
