package io.proverb.core.connection;

import io.proverb.EventLoop;
import io.proverb.core.shard.Shard;
import org.jspecify.annotations.Nullable;

/** One connection's or listener's registration with an event loop. */
public final class Subscription {
  /** There may be something to read or accept. */
  public static final int READABLE = 1;

  static final int WRITABLE = 2;
  static final int TRANSFER_DONE = 4;
  static final int ALL = READABLE | WRITABLE | TRANSFER_DONE;

  final PollingLoop loop;
  final Slot slot;
  final Shard shard;
  final EventLoop.Handler handler;

  /** Guarded by the loop. */
  int pending;

  volatile boolean cancelled;

  Subscription(PollingLoop loop, Slot slot, Shard shard, EventLoop.Handler handler) {
    this.loop = loop;
    this.slot = slot;
    this.shard = shard;
    this.handler = handler;
  }

  /** Where a connection or listener keeps its subscription. Used inside its shard. */
  public static final class Slot {
    @Nullable Subscription current;

    /** Makes an empty slot. */
    public Slot() {}

    /** Reports events to the subscriber, if there is one. */
    public void fire(int events) {
      if (current != null) {
        current.loop.enqueue(current, events);
      }
    }

    /** Whether no loop has subscribed. */
    public boolean isEmpty() {
      return current == null;
    }

    /** Ends the subscription. */
    public void clear() {
      if (current != null) {
        current.loop.cancel(current);
        current = null;
      }
    }
  }
}
