package io.proverb.core.connection;

import io.proverb.core.status.Ledger;
import io.proverb.plugin.Transport;

/** What carries a session's data, as far as its ending is concerned. Called inside the shard. */
interface DataPath extends Ledger.Traffic {
  /** See {@link Transport#close}. */
  void close();

  /** See {@link Transport#abort}. */
  void abort();

  /** See {@link Transport#undelivered}. */
  long undelivered();

  /** The session's scope has been released: lets go of the plugin. */
  void detach();

  /**
   * Whether a thread may be using the transport outside the shard. It calls {@link Session#resume}
   * after.
   */
  default boolean isInUse() {
    return false;
  }

  /** Does what had to wait for such a thread, if it now can. */
  default void resume() {}

  /** Wakes a reader that sleeps anywhere but in the shard. */
  default void wakeReader() {}

  /** Wakes a writer that sleeps anywhere but in the shard. */
  default void wakeWriter() {}

  /**
   * Ends the output without failing the threads that still write, because the process is ending.
   */
  default void finishForExit() {}
}
