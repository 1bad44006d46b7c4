package io.proverb.core.connection;

import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An event loop whose thread polls one shard, its home, while it waits. The home is one that its
 * connections live on; events from other shards are brought over by whoever polls there.
 */
@SuppressWarnings("ReferenceEquality")
public final class PollingLoop implements EventLoop {
  private final ArrayDeque<Subscription> ready = new ArrayDeque<>();
  private final Map<Shard, Set<Subscription>> subscriptions = new LinkedHashMap<>();
  private final AtomicBoolean running = new AtomicBoolean();
  private Home home;
  private boolean waiting;
  private boolean woken;
  private boolean closed;

  /** Makes a loop that waits in {@code shard} until it has connections elsewhere only. */
  public PollingLoop(Shard shard) {
    home = new Home(shard);
  }

  @Override
  public void register(Connection connection, Handler handler) {
    Session session = ((Handle) connection).session;
    session.shard.run(
        () -> {
          if (!session.isClosedLocally()) {
            subscribe(new Subscription(this, session.events, session.shard, handler));
          }
        });
  }

  @Override
  public void register(Listener<?> listener, Runnable onAcceptable) {
    var queue = (AcceptQueue<?>) listener;
    queue.shard.run(
        () -> subscribe(new Subscription(this, queue.events, queue.shard, onAcceptable::run)));
  }

  private void subscribe(Subscription subscription) {
    synchronized (this) {
      requireOpen();
      subscriptions
          .computeIfAbsent(subscription.shard, _ -> new LinkedHashSet<>())
          .add(subscription);
    }
    subscription.slot.clear();
    subscription.slot.current = subscription;
    enqueue(subscription, Subscription.ALL);
  }

  @Override
  public void unregister(Connection connection) {
    Session session = ((Handle) connection).session;
    unsubscribe(session.shard, session.events);
  }

  @Override
  public void unregister(Listener<?> listener) {
    var queue = (AcceptQueue<?>) listener;
    unsubscribe(queue.shard, queue.events);
  }

  private void unsubscribe(Shard shard, Subscription.Slot slot) {
    shard.run(
        () -> {
          if (slot.current != null && slot.current.loop == this) {
            slot.clear();
          }
        });
  }

  synchronized void cancel(Subscription subscription) {
    subscription.cancelled = true;
    subscriptions.computeIfPresent(
        subscription.shard,
        (_, others) -> {
          others.remove(subscription);
          return others.isEmpty() ? null : others;
        });
  }

  synchronized void enqueue(Subscription subscription, int events) {
    if (subscription.pending == 0) {
      ready.add(subscription);
    }
    subscription.pending |= events;
    endWait();
  }

  @Override
  public synchronized void wakeUp() {
    woken = true;
    endWait();
  }

  private void endWait() {
    if (waiting) {
      waiting = false;
      home.shard.runOrExecute(home.raise);
    }
  }

  @Override
  public int run(Duration timeout) {
    long timeoutNs = timeout.isZero() ? 0 : Waits.nanos(timeout);
    if (!running.compareAndSet(false, true)) {
      throw new IllegalStateException("the event loop is already running");
    }
    try {
      Home at = chooseHome();
      at.shard.enter();
      try {
        at.shard.pacer().assist(true);
        for (long leftNs = timeoutNs;
            leftNs > 0 && !Thread.currentThread().isInterrupted() && startWait(); ) {
          leftNs = at.shard.await(at.signal, leftNs);
        }
      } finally {
        at.shard.leave();
      }
      return runHandlers();
    } finally {
      running.set(false);
    }
  }

  private synchronized Home chooseHome() {
    requireOpen();
    if (!subscriptions.isEmpty() && !subscriptions.containsKey(home.shard)) {
      home = new Home(subscriptions.keySet().iterator().next());
    }
    return home;
  }

  private synchronized boolean startWait() {
    waiting = ready.isEmpty() && !woken;
    return waiting;
  }

  /**
   * Serves those that are ready now, and no later ones, so that the host's other work gets its
   * turn.
   */
  private int runHandlers() {
    int count;
    synchronized (this) {
      waiting = false;
      woken = false;
      count = ready.size();
    }
    int served = 0;
    for (int i = 0; i < count; i++) {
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
    return served;
  }

  private void deliver(Subscription subscription, int events) {
    int left = events;
    try {
      while (left != 0 && !subscription.cancelled) {
        int event = Integer.lowestOneBit(left);
        left -= event;
        switch (event) {
          case Subscription.READABLE -> subscription.handler.onReadable();
          case Subscription.WRITABLE -> subscription.handler.onWritable();
          default -> subscription.handler.onTransferDone();
        }
      }
    } finally {
      if (left != 0 && !subscription.cancelled) {
        enqueue(subscription, left);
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
      all = subscriptions.values().stream().flatMap(Set::stream).toList();
      wakeUp();
    }
    all.forEach(subscription -> unsubscribe(subscription.shard, subscription.slot));
  }

  private static final class Home {
    private final Shard shard;
    private final Signal signal = new Signal();
    private final Runnable raise = signal::raise;

    Home(Shard shard) {
      this.shard = shard;
    }
  }
}
