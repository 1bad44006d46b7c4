package io.proverb.core.status;

import io.proverb.Status;
import io.proverb.TransportPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sums by label, which become the status rows of kind {@code totals}. Not thread-safe. */
public final class Totals {
  static final String NO_PROVIDER = "none";

  private static final String TCP = "tcp";

  private final Map<Labels, Map<String, Long>> sums = new LinkedHashMap<>();

  /** What a sum is kept by: a protocol and a provider, and an outcome, a code or a cause. */
  record Labels(String protocol, String provider, String key, String value) {
    static Labels of(String scheme, TransportPath path) {
      return connected(scheme, path.provider());
    }

    static Labels connected(String scheme, String provider) {
      String outcome = !provider.equals(TCP) ? "rdma" : scheme.equals(TCP) ? TCP : "fallback";
      return new Labels(scheme, provider, "outcome", outcome);
    }

    static Labels failed(String scheme) {
      return new Labels(scheme, NO_PROVIDER, "outcome", "failed");
    }

    Labels by(String otherKey, String otherValue) {
      return new Labels(protocol, provider, otherKey, otherValue);
    }
  }

  /** Starts with no sums. */
  public Totals() {}

  /**
   * Adds zeros for the ways that a protocol's connections may go. A series that begins at 1 hides
   * its first event from a rate.
   */
  public void expect(String scheme, List<String> providers) {
    providers.forEach(provider -> addTraffic(Labels.connected(scheme, provider), 0, 0, 0, 0, 0));
    add(Labels.failed(scheme), "connections", 0);
  }

  void add(Labels labels, String counter, long amount) {
    sums.computeIfAbsent(labels, _ -> new HashMap<>()).merge(counter, amount, Long::sum);
  }

  void addTraffic(Labels labels, long made, long open, long sent, long received, long placed) {
    add(labels, "connections", made);
    add(labels, "open-connections", open);
    add(labels, "sent-bytes", sent);
    add(labels, "received-bytes", received);
    add(labels, "placed-bytes", placed);
    add(labels, "dropped-bytes", 0);
  }

  void addTo(Totals other) {
    sums.forEach(
        (labels, counters) -> counters.forEach((name, value) -> other.add(labels, name, value)));
  }

  /** One row for each set of labels, which are its attributes. */
  public List<Status> rows() {
    List<Status> rows = new ArrayList<>();
    sums.forEach(
        (labels, counters) ->
            rows.add(
                new Status(
                    "totals",
                    String.join(" ", labels.protocol, labels.provider, labels.value),
                    Map.of(
                        "protocol",
                        labels.protocol,
                        "provider",
                        labels.provider,
                        labels.key,
                        labels.value),
                    counters)));
    return rows;
  }
}
