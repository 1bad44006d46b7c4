package io.proverb.core.status;

import io.proverb.Status;
import io.proverb.plugin.Metrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** The live counters behind one {@link Status}. Used inside one shard, so they are plain fields. */
public final class StatusRow implements Metrics {
  private final String kind;
  private final LongSupplier clock;
  private final Map<String, String> attributes = new HashMap<>();
  private final Map<String, Total> totals = new HashMap<>();
  private final Map<String, LongSupplier> gauges = new HashMap<>();
  private final Map<String, Wait> waits = new TreeMap<>();
  private String name;

  /** Makes an empty row. */
  public StatusRow(String kind, String name, LongSupplier clock) {
    this.kind = kind;
    this.name = name;
    this.clock = clock;
  }

  /** Replaces the name. */
  public void rename(String newName) {
    name = newName;
  }

  @Override
  public void attribute(String key, String value) {
    attributes.put(key, Printable.of(value));
  }

  @Override
  public Counter counter(String key) {
    return totals.computeIfAbsent(Printable.of(key), _ -> new Total());
  }

  @Override
  public void gauge(String key, LongSupplier level) {
    gauges.put(key, level);
  }

  @Override
  public Stall stall(String cause) {
    return waits.computeIfAbsent(cause, _ -> new Wait());
  }

  /** Keeps each gauge's last value and lets go of the plugin code that gave it. */
  public void freeze() {
    gauges.replaceAll(
        (_, gauge) -> {
          long last = read(gauge);
          return () -> last;
        });
    waits.values().forEach(Wait::end);
  }

  /** The row as it is now. */
  public Status snapshot() {
    Map<String, String> words = new HashMap<>(attributes);
    Map<String, Long> numbers = new HashMap<>();
    List<String> stalled = new ArrayList<>();
    totals.forEach((key, total) -> numbers.put(key, total.value));
    gauges.forEach((key, gauge) -> numbers.put(key, read(gauge)));
    waits.forEach(
        (cause, wait) -> {
          numbers.put("stalls." + cause, wait.count);
          numbers.put(
              "stalled-ns." + cause,
              wait.totalNs + (wait.running ? clock.getAsLong() - wait.sinceNs : 0));
          if (wait.running) {
            stalled.add(cause);
          }
        });
    if (!stalled.isEmpty()) {
      words.put("stalled", String.join(", ", stalled));
    }
    return new Status(kind, Printable.of(name), words, numbers);
  }

  /** A broken gauge reads -1: looking at a connection must not end it. */
  private static long read(LongSupplier gauge) {
    try {
      return gauge.getAsLong();
    } catch (RuntimeException | LinkageError _) {
      return -1;
    }
  }

  private static final class Total implements Counter {
    private long value;

    @Override
    public void add(long amount) {
      value += amount;
    }
  }

  private final class Wait implements Stall {
    private boolean running;
    private long sinceNs;
    private long count;
    private long totalNs;

    @Override
    public void begin() {
      if (!running) {
        running = true;
        count++;
        sinceNs = clock.getAsLong();
      }
    }

    @Override
    public void end() {
      if (running) {
        running = false;
        totalNs += clock.getAsLong() - sinceNs;
      }
    }
  }
}
