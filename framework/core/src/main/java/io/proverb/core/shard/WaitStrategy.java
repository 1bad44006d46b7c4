package io.proverb.core.shard;

import io.proverb.verbs.WakeUpBoost;
import org.jspecify.annotations.Nullable;

/**
 * How a thread waits before it sleeps. Each thing that is waited for has its own instance, so one
 * may learn from its traffic. Threads that wait for the same thing share it, and may race in it.
 */
public interface WaitStrategy {
  /** What one poll found. */
  enum Found {
    /** What the thread waits for. */
    READY,
    /** Work that brings it nearer. */
    PROGRESS,
    NOTHING,
    /** That other threads need the processor. */
    CROWDED
  }

  /** What a waiting thread polls. */
  interface Source {
    /**
     * Polls once, and never blocks.
     *
     * @param spunNs how long the wait has lasted, or 0 if the clock has not been read since the
     *     last poll
     */
    Found poll(long spunNs);
  }

  /**
   * Polls at least once, holding no lock, and stops for an interrupt or the timeout.
   *
   * @return whether the source became ready; if not, the thread may sleep
   */
  boolean spin(Source source, long timeoutNs);

  /** The boost, if any, for the current thread's sleep after a {@link #spin} that failed. */
  default @Nullable WakeUpBoost boost() {
    return null;
  }

  /** Hears, outside the shard, of a call that moves {@link Shard#BULK_BYTES} or more. */
  default void onBulk() {}

  /** Hears that the connection has sent something, so that a reply may be due. */
  default void onSent() {}
}
