package io.proverb;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Which counters of the status are {@link Metric}s, and under which names. */
final class MetricTable {
  private static final double NANOS_PER_SECOND = 1e9;

  private record Entry(String name, boolean counter, String help) {}

  /** By {@code KIND.COUNTER}. The attributes of a {@code totals} row are its labels. */
  private static final Map<String, Entry> ENTRIES =
      Map.ofEntries(
          total("totals.connections", "connections", "Connections made or failed"),
          level("totals.open-connections", "open.connections", "Connections not yet ended"),
          total("totals.sent-bytes", "sent.bytes", "Bytes that the application sent"),
          total("totals.received-bytes", "received.bytes", "Bytes that the application took"),
          total("totals.placed-bytes", "placed.bytes", "Bytes of this end's direct transfers"),
          total("totals.dropped-bytes", "dropped.bytes", "Bytes sent and never delivered"),
          total("totals.fallbacks", "fallbacks", "Fallbacks to plain TCP"),
          total("totals.failures", "failures", "Connections that failed or were never made"),
          total("totals.stalls", "stalls", "Waits for a peer or a resource"),
          total("totals.stalled-ns", "stalled.seconds", "Time spent in stalls"),
          total("process.spins", "spins", "Waits that began by polling"),
          total("process.sleeps", "sleeps", "Sleeps of the application's threads"),
          total("process.wake-ups", "wakeups", "Wake-ups of the background threads"),
          total("process.plugin-faults", "plugin.faults", "Exceptions that plugins threw"),
          level("process.handshakes", "handshakes", "Arrivals in their handshake"),
          level("process.registered-bytes", "registered.bytes", "Registered memory"),
          level("process.memory-budget", "memory.budget.bytes", "The limit on registered memory"),
          total("agent.excluded", "excluded.sockets", "Sockets that the agent's profile left out"),
          total("agent.bypassed", "bypassed.sockets", "Sockets that the agent could not reach"));

  private MetricTable() {}

  private static Map.Entry<String, Entry> total(String key, String name, String help) {
    return Map.entry(key, new Entry("proverb." + name, true, help));
  }

  private static Map.Entry<String, Entry> level(String key, String name, String help) {
    return Map.entry(key, new Entry("proverb." + name, false, help));
  }

  static List<Metric> read(List<Status> status) {
    List<Metric> metrics = new ArrayList<>();
    for (Status row : status) {
      Map<String, String> labels = row.kind().equals("totals") ? row.attributes() : Map.of();
      row.counters()
          .forEach(
              (counter, value) -> {
                Entry entry = ENTRIES.get(row.kind() + "." + counter);
                if (entry != null) {
                  double scaled = value / (counter.endsWith("-ns") ? NANOS_PER_SECOND : 1);
                  metrics.add(new Metric(entry.name, entry.help, entry.counter, labels, scaled));
                }
              });
    }
    metrics.sort(Comparator.comparing(Metric::name));
    return List.copyOf(metrics);
  }
}
