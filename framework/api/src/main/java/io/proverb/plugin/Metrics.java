package io.proverb.plugin;

import java.util.function.LongSupplier;

/** One row of the status. Declare everything at setup; counting then allocates nothing. */
public interface Metrics {
  /** Sets a fact in words. It may come from a peer: the framework escapes it. */
  void attribute(String name, String value);

  /** Declares a total, or returns the one with that name. */
  Counter counter(String name);

  /** Declares a level that is read on demand, inside the dispatcher. */
  void gauge(String name, LongSupplier level);

  /**
   * Declares a total that the plugin keeps itself, and that is read as a gauge is. Unlike a level,
   * it stays in the instance's sums when this row has gone.
   */
  default void total(String name, LongSupplier total) {
    gauge(name, total);
  }

  /** Declares a cause of waiting, such as {@code credits}, {@code slots} or {@code window}. */
  Stall stall(String cause);

  /** A total. */
  interface Counter {
    /** Adds to it. */
    void add(long amount);
  }

  /** Counts and times the waits for one cause. */
  interface Stall {
    /** Starts a wait, unless one is running. */
    void begin();

    /** Ends the wait, if one is running. Costs nothing otherwise. */
    void end();
  }
}
