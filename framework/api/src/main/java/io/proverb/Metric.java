package io.proverb;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One series for a dashboard, at one moment. Labels never name a connection or a peer, so there are
 * few series.
 *
 * @param name words with dots between them, such as {@code proverb.sent.bytes}
 * @param help what it measures
 * @param counter whether it is a total that never goes down, and not a level
 * @param labels tell it from the others of its name, which all have the same keys
 * @param value in the unit that ends the name, if it has one
 */
public record Metric(
    String name, String help, boolean counter, Map<String, String> labels, double value) {
  /** Copies the labels. */
  public Metric {
    labels = Collections.unmodifiableMap(new TreeMap<>(labels));
  }

  /** The series in an instance's status, in the order of their names. */
  public static List<Metric> of(List<Status> status) {
    return MetricTable.read(status);
  }
}
