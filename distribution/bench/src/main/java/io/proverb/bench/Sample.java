package io.proverb.bench;

import org.HdrHistogram.Histogram;

/**
 * The measurements of one trial. One that was not taken is NaN.
 *
 * @param ns elapsed time for each operation
 * @param p50Ns the median of the operations' own times
 * @param p99Ns their 99th percentile
 * @param p999Ns their 99.9th percentile
 * @param cpuNs processor time for each operation
 * @param allocatedBytes Java heap allocated for each operation
 * @param heldBytes memory held for each connection
 * @param bulkRate bytes for each nanosecond of a stream that ran beside the operations
 * @param openNs the time to open the transport, before the first connection
 * @param connectNs the time of the first connect
 */
record Sample(
    double ns,
    double p50Ns,
    double p99Ns,
    double p999Ns,
    double cpuNs,
    double allocatedBytes,
    double heldBytes,
    double bulkRate,
    double openNs,
    double connectNs) {
  static final double NONE = Double.NaN;

  static Sample ofTime(double ns) {
    return new Sample(ns, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE);
  }

  Sample withPercentiles(Histogram times) {
    return withPercentiles(
        (double) times.getValueAtPercentile(50),
        (double) times.getValueAtPercentile(99),
        (double) times.getValueAtPercentile(99.9));
  }

  Sample withPercentiles(double p50, double p99, double p999) {
    return new Sample(
        ns, p50, p99, p999, cpuNs, allocatedBytes, heldBytes, bulkRate, openNs, connectNs);
  }

  Sample holding(double bytes) {
    return new Sample(
        ns, p50Ns, p99Ns, p999Ns, cpuNs, allocatedBytes, bytes, bulkRate, openNs, connectNs);
  }

  Sample costing(double cpu, double allocated) {
    return new Sample(
        ns, p50Ns, p99Ns, p999Ns, cpu, allocated, heldBytes, bulkRate, openNs, connectNs);
  }

  Sample beside(double rate) {
    return new Sample(
        ns, p50Ns, p99Ns, p999Ns, cpuNs, allocatedBytes, heldBytes, rate, openNs, connectNs);
  }

  Sample afterSetup(double open, double connect) {
    return new Sample(
        ns, p50Ns, p99Ns, p999Ns, cpuNs, allocatedBytes, heldBytes, bulkRate, open, connect);
  }

  /** The client's times, with the costs of both ends. */
  Sample plus(Sample server) {
    return costing(cpuNs + server.cpuNs, allocatedBytes + server.allocatedBytes)
        .holding(heldBytes + server.heldBytes);
  }

  /** The time by which peers are compared: the median where there is one, and else the mean. */
  double costNs() {
    return Double.isNaN(p50Ns) ? ns : p50Ns;
  }
}
