package io.proverb.plugin;

import io.proverb.verbs.MemoryRegion;
import java.util.function.IntSupplier;

/**
 * Numbered request slots, each with a registered buffer, that are handed out fairly and taken back
 * exactly once.
 */
public interface SlotPool {
  /** In place of a slot: none can be had now. */
  int NONE = -1;

  /** Who goes first. Within one priority, claimants are served in the order that they came. */
  enum Priority {
    /** Flow control, which must never wait behind what it unblocks. */
    FLOW_CONTROL,
    /** Link management. */
    CONTROL,
    /** The application's data. */
    DATA
  }

  /** The number of slots. They are numbered from 0. */
  int size();

  /** How many are not taken. */
  int available();

  /** The memory of all buffers. A pool without buffers has none, and throws. */
  MemoryRegion region();

  /** Where a slot's buffer starts in the region. */
  long offset(int slot);

  /**
   * Makes a claimant.
   *
   * @param onTurn runs as a {@link Task} when a claimant that was refused has reached the front and
   *     a slot is free. Its next {@code tryTake} there succeeds; if it makes none, the turn passes
   *     on.
   */
  Claimant claimant(Priority priority, Runnable onTurn);

  /**
   * Gives a slot back.
   *
   * @throws IllegalStateException if it is not taken
   */
  void release(int slot);

  /**
   * Serves only claimants of this priority or a higher one. The others keep their places, so that
   * waiting for something else, such as a peer's credit, is fair as well. A pool starts at {@code
   * DATA}.
   */
  void serveDownTo(Priority lowest);

  /**
   * Tells the status how many of the taken slots are receives that wait for a message. It shows
   * those as posted, and not as in use.
   */
  default void reportPosted(IntSupplier posted) {}

  /** One user of a pool. */
  interface Claimant {
    /**
     * Takes a slot if one is free and nobody is ahead. Otherwise joins the line and returns {@link
     * #NONE}.
     */
    int tryTake();

    /** Leaves the line. */
    void withdraw();
  }
}
