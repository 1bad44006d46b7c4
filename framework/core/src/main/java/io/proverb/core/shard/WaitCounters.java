package io.proverb.core.shard;

import java.util.concurrent.atomic.LongAdder;

/**
 * How an instance's threads have waited. Thread-safe.
 *
 * @param spins waits that began by polling
 * @param sleeps times that a thread of the application went to sleep
 * @param wakeUps times that the background thread woke
 */
public record WaitCounters(LongAdder spins, LongAdder sleeps, LongAdder wakeUps) {
  /** Starts at zero. */
  public WaitCounters() {
    this(new LongAdder(), new LongAdder(), new LongAdder());
  }
}
