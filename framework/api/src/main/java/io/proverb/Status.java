package io.proverb;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The state of one thing at one moment. Control characters in its text are already escaped.
 *
 * @param kind {@code process}, {@code totals}, {@code listener}, {@code connection}, {@code pool},
 *     {@code fallbacks}, or a protocol's own, such as {@code link}
 * @param name tells it from the others of its kind
 * @param attributes facts in words; {@code stalled} names what it is waiting for now
 * @param counters totals and levels; each cause of waiting has {@code stalls.CAUSE} and {@code
 *     stalled-ns.CAUSE}
 */
public record Status(
    String kind, String name, Map<String, String> attributes, Map<String, Long> counters) {
  /** Copies the maps. */
  public Status {
    attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    counters = Collections.unmodifiableMap(new TreeMap<>(counters));
  }

  /**
   * One counter's value.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public long counter(String counterName) {
    Long value = counters.get(counterName);
    if (value == null) {
      throw new IllegalArgumentException(
          "no counter '" + counterName + "'; this " + kind + " has " + counters.keySet());
    }
    return value;
  }
}
