package io.proverb.core.poll;

import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waiter;
import io.proverb.core.shard.Waits;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** An event loop whose thread polls, while it waits, every shard on which it has connections. */
public final class PollingLoop implements EventLoop {
  final ProbeList probes = new ProbeList();

  private final ArrayDeque<Subscription> ready = new ArrayDeque<>();
  private final Set<Subscription> subscriptions = new HashSet<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private final Waiter waiter = new Waiter();
  private final WaitStrategy.Source everything = this::poll;
  private final WaitStrategy strategy;
  private final LoopShards shards;
  private volatile @Nullable ForeignChannels foreign;

  /** Whether an event is queued, or {@link #wakeUp} has been called. */
  private volatile boolean due;

  private volatile boolean closed;

  /** Makes a loop that waits in {@code shard} while it has no connections. */
  public PollingLoop(Shard shard) {
    shards = new LoopShards(shard);
    strategy = shard.poller().newStrategy();
  }

  private static EventSource sourceOf(Object subject) {
    if (subject instanceof EventSource.Owner owner) {
      return owner.events();
    }
    throw new IllegalArgumentException(
        "an event loop takes only what Proverb itself returned, not a "
            + subject.getClass().getName()
            + "; register the connection or listener that it wraps");
  }

  @Override
  public void register(Connection connection, Handler handler) {
    subscribe(new Subscription(this, sourceOf(connection), handler, false));
  }

  @Override
  public void register(Listener<?> listener, Runnable onAcceptable) {
    subscribe(new Subscription(this, sourceOf(listener), onAcceptable::run, true));
  }

  @Override
  public Registration register(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    return foreignChannels().register(channel, operations, handler);
  }

  private synchronized ForeignChannels foreignChannels() throws IOException {
    requireOpen();
    ForeignChannels channels = foreign;
    if (channels == null) {
      channels = new ForeignChannels(shards.home().selectorProvider(), waiter::wake);
      foreign = channels;
    }
    return channels;
  }

  private void subscribe(Subscription subscription) {
    synchronized (this) {
      requireOpen();
      subscriptions.add(subscription);
      if (!subscription.isListener) {
        shards.count(subscription.source.shard, 1);
      }
    }
    subscription.source.replace(subscription);
    if (!subscription.cancelled) {
      enqueue(subscription, EventSource.ALL, null);
    }
  }

  @Override
  public void unregister(Connection connection) {
    sourceOf(connection).unsubscribe(this);
  }

  @Override
  public void unregister(Listener<?> listener) {
    sourceOf(listener).unsubscribe(this);
  }

  synchronized void remove(Subscription subscription) {
    subscription.cancelled = true;
    if (subscriptions.remove(subscription) && !subscription.isListener) {
      shards.count(subscription.source.shard, -1);
    }
  }

  /** Queues events, from {@code inside} a shard or, with null, from outside any. */
  void enqueue(Subscription subscription, int events, @Nullable Shard inside) {
    synchronized (this) {
      if (subscription.pending == 0) {
        ready.add(subscription);
      }
      subscription.pending |= events;
      if (due) {
        return;
      }
      due = true;
    }
    if (inside == null) {
      waiter.wake();
    } else {
      inside.wake(waiter);
    }
  }

  @Override
  public void wakeUp() {
    due = true;
    waiter.wake();
  }

  @Override
  public int run(Duration timeout) {
    long timeoutNs = timeout.isZero() ? 0 : Waits.nanos(timeout);
    requireOpen();
    if (!running.compareAndSet(false, true)) {
      throw new IllegalStateException("the event loop is already running");
    }
    try {
      probes.onRun();
      shards.assist();
      probes.poll();
      boolean selected = !due && timeoutNs > 0 && await(timeoutNs);
      ForeignChannels channels = foreign;
      if (channels == null) {
        return runHandlers();
      }
      if (!selected && channels.isInUse()) {
        channels.collect(waiter, 0);
      }
      return runHandlers() + channels.runHandlers();
    } finally {
      running.set(false);
    }
  }

  /** Waits for an event, and returns whether the foreign channels have just been collected. */
  private boolean await(long timeoutNs) {
    Shard clock = shards.home();
    long startNs = Waits.start(clock, timeoutNs);
    if (!shards.isEmpty()) {
      clock.counters().spins().increment();
      strategy.onSent();
      if (strategy.spin(everything, timeoutNs)) {
        return !due;
      }
    }
    boolean selected = false;
    probes.beforeSleep();
    try {
      for (long leftNs; (leftNs = Waits.left(clock, timeoutNs, startNs)) > 0; ) {
        waiter.reset();
        ForeignChannels channels = foreignInUse();
        if (due || Thread.currentThread().isInterrupted()) {
          break;
        }
        shards.sleep(waiter, channels, leftNs);
        selected = channels != null;
        if (channels != null && channels.hasReady()) {
          break;
        }
      }
    } finally {
      probes.afterSleep();
    }
    followTraffic();
    return selected;
  }

  private @Nullable ForeignChannels foreignInUse() {
    ForeignChannels channels = foreign;
    return channels != null && channels.isInUse() ? channels : null;
  }

  private synchronized void followTraffic() {
    Subscription first = ready.peek();
    if (first != null && !first.isListener) {
      shards.onWokenBy(first.source.shard);
    }
  }

  private WaitStrategy.Found poll(long spunNs) {
    probes.poll();
    if (!due) {
      shards.poll(spunNs);
    }
    ForeignChannels channels = spunNs == 0 || due ? null : foreignInUse();
    if (channels != null) {
      channels.collect(waiter, 0);
    }
    return due || (channels != null && channels.hasReady())
        ? WaitStrategy.Found.READY
        : WaitStrategy.Found.NOTHING;
  }

  /**
   * Serves those that are ready now, and no later ones, so that the host's other work gets its
   * turn.
   */
  private int runHandlers() {
    if (!due) {
      return 0;
    }
    int count;
    synchronized (this) {
      due = false;
      count = ready.size();
    }
    int served = 0;
    try {
      for (; count > 0; count--) {
        Subscription next;
        int events;
        synchronized (this) {
          next = ready.remove();
          events = next.pending;
          next.pending = 0;
        }
        served += next.cancelled ? 0 : 1;
        deliver(next, events);
      }
    } finally {
      if (count > 1) { // A handler threw.
        due = true;
      }
    }
    return served;
  }

  private void deliver(Subscription subscription, int events) {
    int left = events;
    try {
      while (left != 0 && !subscription.cancelled) {
        int event = Integer.lowestOneBit(left);
        left -= event;
        switch (event) {
          case EventSource.READABLE -> subscription.handler.onReadable();
          case EventSource.WRITABLE -> subscription.handler.onWritable();
          default -> subscription.handler.onTransferDone();
        }
      }
    } finally {
      if (left != 0 && !subscription.cancelled) {
        enqueue(subscription, left, null);
      }
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the event loop is closed");
    }
  }

  @Override
  public void close() {
    List<Subscription> all;
    synchronized (this) {
      closed = true;
      all = List.copyOf(subscriptions);
    }
    wakeUp();
    all.forEach(subscription -> subscription.source.unsubscribe(this));
    ForeignChannels channels = foreign;
    if (channels != null) {
      channels.close();
    }
  }
}
