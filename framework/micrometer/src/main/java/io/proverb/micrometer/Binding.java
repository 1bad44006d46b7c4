package io.proverb.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.proverb.Metric;
import io.proverb.Proverb;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * An instance's meters in one registry. The meters of a scrape share one snapshot: the next is
 * taken when a meter is read again, or after a second.
 */
final class Binding {
  private static final long MAX_AGE_NS = TimeUnit.SECONDS.toNanos(1);

  private record Series(String name, Map<String, String> labels) {}

  private final Proverb proverb;
  private final Tags tags;
  private final MeterRegistry registry;
  private final Queue<Meter> meters = new ConcurrentLinkedQueue<>();
  private final Map<Series, Double> values = new HashMap<>();
  private final Set<Series> read = new HashSet<>();
  private long takenNs;
  private volatile boolean closed;

  Binding(Proverb proverb, Tags tags, MeterRegistry registry) {
    this.proverb = proverb;
    this.tags = tags;
    this.registry = registry;
  }

  /** Registers outside this object's lock, since a registry may read a meter under its own. */
  void refresh() {
    takeSnapshot().forEach(metric -> meters.add(register(metric)));
    if (closed) {
      close();
    }
  }

  /** Returns the series that are new. */
  private synchronized List<Metric> takeSnapshot() {
    List<Metric> added = new ArrayList<>();
    for (Metric metric : proverb.metrics()) {
      if (values.put(new Series(metric.name(), metric.labels()), metric.value()) == null) {
        added.add(metric);
      }
    }
    read.clear();
    takenNs = registry.config().clock().monotonicTime();
    return added;
  }

  private Meter register(Metric metric) {
    var series = new Series(metric.name(), metric.labels());
    Tags all = tags;
    for (var label : metric.labels().entrySet()) {
      all = all.and(label.getKey(), label.getValue());
    }
    // A meter holds its object weakly but its function strongly, which keeps this one alive.
    return metric.counter()
        ? FunctionCounter.builder(metric.name(), this, _ -> valueOf(series))
            .description(metric.help())
            .tags(all)
            .register(registry)
        : Gauge.builder(metric.name(), this, _ -> valueOf(series))
            .description(metric.help())
            .tags(all)
            .register(registry);
  }

  private double valueOf(Series series) {
    if (isStale(series)) {
      refresh();
    }
    synchronized (this) {
      read.add(series);
      return values.getOrDefault(series, Double.NaN);
    }
  }

  private synchronized boolean isStale(Series series) {
    return read.contains(series)
        || registry.config().clock().monotonicTime() - takenNs > MAX_AGE_NS;
  }

  void close() {
    closed = true;
    for (Meter meter; (meter = meters.poll()) != null; ) {
      registry.remove(meter);
    }
  }
}
