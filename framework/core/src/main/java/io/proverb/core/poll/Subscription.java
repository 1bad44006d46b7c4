package io.proverb.core.poll;

import io.proverb.EventLoop;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One connection's or listener's registration with an event loop. */
final class Subscription {
  final PollingLoop loop;
  final EventSource source;
  final EventLoop.Handler handler;
  final boolean isListener;

  /** The events for which the loop probes. */
  final AtomicInteger probed = new AtomicInteger();

  /** The probe, while the subscription is in its loop's {@link ProbeList}. */
  volatile EventSource.@Nullable Probe probe;

  /** The events that wait for the handler. Guarded by the loop. */
  int pending;

  /** The run of the loop in which a probe last found something. */
  int lastHitRun;

  volatile boolean cancelled;

  Subscription(
      PollingLoop loop, EventSource source, EventLoop.Handler handler, boolean isListener) {
    this.loop = loop;
    this.source = source;
    this.handler = handler;
    this.isListener = isListener;
  }

  /** Asks for signals, and reports what came about before the request was seen. */
  void requestSignals(EventSource.Probe from, int events) {
    from.requestSignals(events);
    int ready = from.ready(events);
    if (ready != 0) {
      loop.enqueue(this, ready, null);
    }
  }
}
