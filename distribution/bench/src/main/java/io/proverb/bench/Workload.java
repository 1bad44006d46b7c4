package io.proverb.bench;

import java.util.Locale;

/** What the two ends do. */
enum Workload {
  /** One message each way, in turn. */
  ROUND_TRIP,
  /** Messages one way, as fast as they go. */
  STREAM,
  RDMA_READ,
  RDMA_WRITE,
  /** Round trips on many connections, with a platform thread for each at both ends. */
  THREADS,
  /** The same with virtual threads. */
  VIRTUAL_THREADS,
  /** As {@link #THREADS}, with both processes on one core. */
  ONE_CORE,
  /** Connecting, one byte each way, and closing. */
  CONNECT,
  /** Connections that do nothing, with a thread blocked on each. An operation is a millisecond. */
  IDLE,
  /** Round trips with a pause before each. */
  PACED,
  /** The same, while a second connection streams as fast as it can. */
  BESIDE_BULK,
  /** Many small writes and then a pause. The time is from the last write to its arrival. */
  BURST,
  /** Round trips on connections that one event loop serves at each end. */
  EVENT_LOOP,
  /** The first round trips of two new JVMs. */
  COLD,
  /** What connections hold once they have carried small requests, in two new JVMs. */
  MEMORY;

  /** Whether each trial has processes of its own. */
  boolean startsAfresh() {
    return this == COLD || this == MEMORY;
  }

  /** Whether one trial says all that there is to say. */
  boolean runsOnce() {
    return this == IDLE || this == MEMORY;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
