package io.proverb.nio.select;

import java.nio.channels.SelectableChannel;
import org.jspecify.annotations.Nullable;

/** What a selector needs of one of our channels. */
public interface Selectable {
  /** The JDK's non-blocking channel that does this one's work, or null while Proverb does it. */
  @Nullable SelectableChannel jdkChannel();

  /**
   * Which of the operations would not block now, while Proverb does the work. When one that was
   * left out becomes ready, the {@link #watchers} hear of it.
   */
  int readyOps(int interest);

  /** This channel's keys. */
  Watchers watchers();
}
