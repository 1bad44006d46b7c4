package io.proverb.bench;

import java.util.DoubleSummaryStatistics;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A case's headline value over the rounds, and the medians of its other measurements, which are
 * null where they were not taken.
 */
record Figure(
    String workload,
    int size,
    int connections,
    String peer,
    String unit,
    double median,
    double min,
    double max,
    @Nullable Double p99Us,
    @Nullable Double p999Us,
    @Nullable Double cpuUs,
    @Nullable Double allocatedBytes,
    @Nullable Double heldBytesPerConnection,
    @Nullable Integer pauseUs,
    @Nullable Integer shards,
    @Nullable Double bulkGbPerSecond,
    @Nullable Double openMs,
    @Nullable Double connectMs) {

  private record Scale(String unit, ToDoubleFunction<Sample> value) {}

  static Figure of(Results results, Case subject) {
    Scale scale = scaleOf(subject);
    DoubleSummaryStatistics range =
        results.of(subject).stream().mapToDouble(scale.value).summaryStatistics();
    return new Figure(
        subject.workload().toString(),
        subject.size(),
        subject.connections(),
        subject.peer().toString(),
        scale.unit,
        results.median(subject, scale.value),
        range.getMin(),
        range.getMax(),
        taken(results.median(subject, Sample::p99Ns) / 1e3),
        taken(results.median(subject, Sample::p999Ns) / 1e3),
        taken(results.median(subject, Sample::cpuNs) / 1e3),
        taken(results.median(subject, Sample::allocatedBytes)),
        taken(results.median(subject, Sample::heldBytes)),
        subject.pauseUs() == 0 ? null : subject.pauseUs(),
        subject.shards() == 0 ? null : subject.shards(),
        taken(results.median(subject, Sample::bulkRate)),
        taken(results.median(subject, Sample::openNs) / 1e6),
        taken(results.median(subject, Sample::connectNs) / 1e6));
  }

  private static Scale scaleOf(Case subject) {
    return switch (subject.workload()) {
      case ROUND_TRIP, CONNECT, PACED, BESIDE_BULK, BURST ->
          new Scale("us", sample -> sample.costNs() / 1e3);
      case STREAM, RDMA_READ, RDMA_WRITE ->
          subject.size() <= Case.SMALL
              ? new Scale("M/s", sample -> 1e3 / sample.ns())
              : new Scale("GB/s", sample -> subject.size() / sample.ns());
      case THREADS, VIRTUAL_THREADS, ONE_CORE, EVENT_LOOP ->
          new Scale("k/s", sample -> 1e6 / sample.ns());
      case COLD -> new Scale("ms", sample -> sample.ns() * Case.COLD_REQUESTS / 1e6);
      case MEMORY -> new Scale("KiB/end", sample -> sample.heldBytes() / 2 / 1024);
      case IDLE -> new Scale("% core", sample -> 100 * sample.cpuNs() / sample.ns());
    };
  }

  private static @Nullable Double taken(double value) {
    return Double.isNaN(value) ? null : value;
  }
}
