package io.proverb.core.poll;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The streams with shared cursors whose memory a loop looks at while it is awake, which saves their
 * peers a message. The list is short, so that a run costs by the active streams and not by all. The
 * others, and all of them while the loop sleeps, are asked to signal.
 */
final class ProbeList {
  private static final int CAPACITY = 128;

  /** A stream that has had nothing for this many runs makes room for others. */
  private static final int IDLE_RUNS = 256;

  private final @Nullable Subscription[] entries = new Subscription[CAPACITY];

  /** Any thread adds, under the monitor. Only the loop's thread removes. */
  private volatile int count;

  private boolean asleep;
  private int run;

  /** Has the loop probe for an event. False means that the caller must ask for a signal. */
  boolean add(Subscription subscription, EventSource.Probe probe, int event) {
    subscription.probed.accumulateAndGet(event, (a, b) -> a | b);
    return subscription.probe != null || list(subscription, probe);
  }

  private synchronized boolean list(Subscription subscription, EventSource.Probe probe) {
    if (subscription.probe == null && !asleep && count < CAPACITY) {
      subscription.probe = probe;
      subscription.lastHitRun = run;
      entries[count] = subscription;
      count = count + 1;
    }
    return subscription.probe != null;
  }

  /** Counts a run of the loop. */
  void onRun() {
    run++;
  }

  /** Looks at each stream once, and queues the events that it finds. */
  void poll() {
    for (int i = count - 1; i >= 0; i--) {
      Subscription entry = Objects.requireNonNull(entries[i]);
      int wanted = entry.probed.get();
      int ready = wanted == 0 ? 0 : Objects.requireNonNull(entry.probe).ready(wanted);
      if (ready != 0) {
        entry.probed.accumulateAndGet(~ready, (a, b) -> a & b);
        entry.lastHitRun = run;
        entry.loop.enqueue(entry, ready, null);
      } else if (entry.cancelled || run - entry.lastHitRun > IDLE_RUNS) {
        evict(i);
      }
    }
  }

  /** Asks every stream to signal, and takes no more until {@link #afterSleep}. */
  void beforeSleep() {
    synchronized (this) {
      asleep = true;
    }
    for (int i = count - 1; i >= 0; i--) {
      evict(i);
    }
  }

  synchronized void afterSleep() {
    asleep = false;
  }

  private void evict(int index) {
    Subscription entry = Objects.requireNonNull(entries[index]);
    EventSource.Probe probe = Objects.requireNonNull(entry.probe);
    synchronized (this) {
      int last = count - 1;
      entries[index] = entries[last];
      entries[last] = null;
      count = last;
      entry.probe = null;
    }
    int wanted = entry.probed.getAndSet(0);
    if (wanted != 0 && !entry.cancelled) {
      entry.requestSignals(probe, wanted);
    }
  }
}
