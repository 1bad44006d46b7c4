package io.proverb.core;

import io.proverb.Metric;
import io.proverb.Proverb;
import io.proverb.Status;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An instance's counters over JMX, under {@code io.proverb:type=Proverb,name=N}. */
public interface ProverbMXBean {
  /** Every row of {@link Proverb#status()}. */
  List<Status> getStatus();

  /**
   * Each counter summed over the rows of its kind, keyed as {@code KIND.COUNTER}. A total includes
   * the rows that have gone, and a level does not.
   */
  Map<String, Long> getTotals();

  /** Every series of {@link Proverb#metrics()}. The attributes that follow are sums of these. */
  default List<Metric> getMetrics() {
    return Metric.of(getStatus());
  }

  /** The connections made or failed so far. */
  default long getConnections() {
    return (long) sum("connections");
  }

  /** Those that ran over a verbs provider. */
  default long getRdmaConnections() {
    return (long) connections("rdma");
  }

  /** Those that fell back to TCP. */
  default long getFallbackConnections() {
    return (long) connections("fallback");
  }

  /** Those that were never made. */
  default long getFailedConnections() {
    return (long) connections("failed");
  }

  /** The connections that have not ended. */
  default long getOpenConnections() {
    return (long) sum("open.connections");
  }

  /** The connections that failed, or were never made. */
  default long getFailures() {
    return (long) sum("failures");
  }

  /** The bytes that the application sent. */
  default long getSentBytes() {
    return (long) sum("sent.bytes");
  }

  /** The bytes that the application took. */
  default long getReceivedBytes() {
    return (long) sum("received.bytes");
  }

  /** The bytes of this end's direct transfers. */
  default long getPlacedBytes() {
    return (long) sum("placed.bytes");
  }

  /** The bytes that were sent and never delivered. */
  default long getDroppedBytes() {
    return (long) sum("dropped.bytes");
  }

  /** The waits for a peer or a resource. */
  default long getStalls() {
    return (long) sum("stalls");
  }

  /** The time of those waits. */
  default double getStalledSeconds() {
    return sum("stalled.seconds");
  }

  /** The waits that began by polling. */
  default long getSpins() {
    return (long) sum("spins");
  }

  /** The sleeps of the application's threads. */
  default long getSleeps() {
    return (long) sum("sleeps");
  }

  /** The wake-ups of the background threads. */
  default long getWakeUps() {
    return (long) sum("wakeups");
  }

  /** The registered memory. */
  default long getRegisteredBytes() {
    return (long) sum("registered.bytes");
  }

  private double connections(String outcome) {
    return named("connections")
        .filter(metric -> outcome.equals(metric.labels().get("outcome")))
        .mapToDouble(Metric::value)
        .sum();
  }

  private double sum(String name) {
    return named(name).mapToDouble(Metric::value).sum();
  }

  private Stream<Metric> named(String name) {
    return getMetrics().stream().filter(metric -> metric.name().equals("proverb." + name));
  }
}
