package io.proverb.smcr.shared;

import io.proverb.plugin.Endpoint;
import io.proverb.verbs.Timer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Returns a ring's added pages once its writer takes longer than a period to go round them. It runs
 * inside the shard, and the writer outside, so each claims the writing side first.
 */
final class RingTrimmer {
  private static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(2);

  private final Endpoint endpoint;
  private final Supplier<RingWriter> writer;
  private final AtomicBoolean claimed = new AtomicBoolean();
  private final Timer timer;
  private long totalAtLastLook;

  RingTrimmer(Endpoint endpoint, Supplier<RingWriter> writer) {
    this.endpoint = endpoint;
    this.writer = writer;
    timer = endpoint.scope().timer(this::onTimer);
  }

  /** Starts to watch. For the writer. */
  void onGrown() {
    endpoint.enter(this::watch);
  }

  private void watch() {
    totalAtLastLook = writer.get().total();
    timer.schedule(PERIOD_NS);
  }

  /** Keeps the pages where they are until {@link #release}. For the writer. */
  void claim() {
    while (!claimed.compareAndSet(false, true)) {
      endpoint.enter(() -> {}); // Returns once the timer has left the shard.
    }
  }

  void release() {
    claimed.setRelease(false);
  }

  private void onTimer() {
    RingWriter ring = writer.get();
    boolean trimmed = false;
    if (claimed.compareAndSet(false, true)) {
      try {
        trimmed = ring.total() - totalAtLastLook < ring.committed() && ring.trim();
      } finally {
        release();
      }
    }
    if (!trimmed) {
      watch();
    }
  }
}
