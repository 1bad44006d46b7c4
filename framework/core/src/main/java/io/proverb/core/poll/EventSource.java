package io.proverb.core.poll;

import io.proverb.core.shard.Shard;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Where a connection or listener keeps its place in an event loop. */
public final class EventSource {
  /** There may be something to read or accept. */
  public static final int READABLE = 1;

  /** There may be room to write. */
  public static final int WRITABLE = 2;

  /** A transfer may have ended. */
  public static final int TRANSFER_DONE = 4;

  static final int ALL = READABLE | WRITABLE | TRANSFER_DONE;

  final Shard shard;
  private final AtomicReference<@Nullable Subscription> current = new AtomicReference<>();
  private volatile boolean closed;

  /** What an application passes to an event loop. */
  public interface Owner {
    /** Its events. */
    EventSource events();
  }

  /** Readiness that shows in shared memory, and that is signalled only on request. Thread-safe. */
  public interface Probe {
    /** Which of {@code events} hold now. */
    int ready(int events);

    /** Has each of {@code events} fired when it next comes about. */
    void requestSignals(int events);
  }

  /** Makes a source that is fired from inside {@code shard}. */
  public EventSource(Shard shard) {
    this.shard = shard;
  }

  /** From inside the shard, reports events to the subscriber, if there is one. */
  public void fire(int events) {
    Subscription subscription = current.get();
    if (subscription != null) {
      subscription.loop.enqueue(subscription, events, shard);
    }
  }

  /** From outside, makes sure that the subscriber hears when {@code probe} shows an event. */
  public void expect(Probe probe, int event) {
    Subscription subscription = current.get();
    if (subscription != null && !subscription.loop.probes.add(subscription, probe, event)) {
      subscription.requestSignals(probe, event);
    }
  }

  /** Whether a loop polls for it. */
  public boolean hasSubscriber() {
    return current.get() != null;
  }

  /** Ends the events for good. */
  public void close() {
    closed = true;
    replace(null);
  }

  void replace(@Nullable Subscription next) {
    Subscription last = current.getAndSet(next);
    if (last != null) {
      last.loop.remove(last);
    }
    if (closed && next != null) {
      replace(null);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void unsubscribe(PollingLoop loop) {
    Subscription last = current.get();
    if (last != null && last.loop == loop && current.compareAndSet(last, null)) {
      loop.remove(last);
    }
  }
}
