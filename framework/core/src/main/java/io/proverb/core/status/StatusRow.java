package io.proverb.core.status;

import io.proverb.Status;
import io.proverb.plugin.Metrics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The live counters behind one {@link Status}. Used inside one shard, so they are plain fields. */
public final class StatusRow implements Metrics {
  private static final long LONG_STALL_NS = TimeUnit.MILLISECONDS.toNanos(20);

  private final String kind;
  private final LongSupplier clock;
  private final Map<String, String> attributes = new HashMap<>();
  private final Map<String, Total> totals = new HashMap<>();
  private final Map<String, LongSupplier> gauges = new HashMap<>();
  private final Map<String, Wait> waits = new TreeMap<>();
  private String name;

  /** Takes the waits for one cause. */
  interface StallVisitor {
    void visit(String cause, long count, long nanos);
  }

  /** Makes an empty row. */
  public StatusRow(String kind, String name, LongSupplier clock) {
    this.kind = Printable.of(kind);
    this.name = name;
    this.clock = clock;
  }

  /** Replaces the name. */
  public void rename(String newName) {
    name = newName;
  }

  @Override
  public void attribute(String key, String value) {
    attributes.put(Printable.of(key), Printable.of(value));
  }

  @Override
  public Counter counter(String key) {
    return totals.computeIfAbsent(Printable.of(key), _ -> new Total());
  }

  @Override
  public void gauge(String key, LongSupplier level) {
    gauges.put(Printable.of(key), level);
  }

  @Override
  public void total(String key, LongSupplier total) {
    totals.computeIfAbsent(Printable.of(key), _ -> new Total()).follow(total);
  }

  @Override
  public Stall stall(String cause) {
    return waits.computeIfAbsent(Printable.of(cause), Wait::new);
  }

  /** Keeps each gauge's last value and lets go of the plugin code that gave it. */
  public void freeze() {
    gauges.replaceAll(
        (_, gauge) -> {
          long last = read(gauge);
          return () -> last;
        });
    totals.values().forEach(total -> total.follow(null));
    waits.values().forEach(Wait::end);
  }

  /** The name, made safe to show. */
  public String name() {
    return Printable.of(name);
  }

  long counted(String key) {
    Total total = totals.get(key);
    return total == null ? 0 : total.get();
  }

  void forEachStall(StallVisitor visitor) {
    waits.forEach((cause, wait) -> visitor.visit(cause, wait.count, wait.nanos()));
  }

  /** Gives each number that is no level, by {@code KIND.COUNTER}. */
  void forEachTotal(ObjLongConsumer<String> visitor) {
    totals.forEach((key, total) -> visitor.accept(kind + "." + key, total.get()));
    forEachStall(
        (cause, count, nanos) -> {
          visitor.accept(kind + ".stalls." + cause, count);
          visitor.accept(kind + ".stalled-ns." + cause, nanos);
        });
  }

  /** The row as it is now. */
  public Status snapshot() {
    Map<String, String> words = new HashMap<>(attributes);
    Map<String, Long> numbers = new HashMap<>();
    List<String> stalled = new ArrayList<>();
    totals.forEach((key, total) -> numbers.put(key, total.get()));
    gauges.forEach((key, gauge) -> numbers.put(key, read(gauge)));
    waits.forEach(
        (cause, wait) -> {
          numbers.put("stalls." + cause, wait.count);
          numbers.put("stalled-ns." + cause, wait.nanos());
          if (wait.running) {
            stalled.add(cause);
          }
        });
    if (!stalled.isEmpty()) {
      words.put("stalled", String.join(", ", stalled));
    }
    return new Status(kind, name(), words, numbers);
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
    private @Nullable LongSupplier source;
    private long fromSource;

    @Override
    public void add(long amount) {
      value += amount;
    }

    /** Keeps what the last source has counted. */
    void follow(@Nullable LongSupplier next) {
      value = get();
      fromSource = 0;
      source = next;
    }

    long get() {
      if (source != null) {
        fromSource = Math.max(fromSource, read(source));
      }
      return value + fromSource;
    }
  }

  /** One thread at a time may begin and end it outside the shard, while another reads it inside. */
  private final class Wait implements Stall {
    private final String cause;

    /**
     * The time, in one word so that a reader sees it whole: twice the total, or while a wait runs,
     * one more than twice the total less the clock at its start.
     */
    private final AtomicLong time = new AtomicLong();

    private boolean running;
    private long sinceNs;
    private long count;
    private long reportedNs;

    Wait(String cause) {
      this.cause = cause;
    }

    @Override
    public void begin() {
      if (!running) {
        running = true;
        count++;
        sinceNs = clock.getAsLong();
        time.setRelease(time.getPlain() - 2 * sinceNs + 1);
      }
    }

    @Override
    public void end() {
      if (running) {
        running = false;
        long nowNs = clock.getAsLong();
        time.setRelease(time.getPlain() + 2 * nowNs - 1);
        if (nowNs - sinceNs >= LONG_STALL_NS) {
          FlightRecording.stalled(StatusRow.this, cause, nowNs - sinceNs);
        }
      }
    }

    /** Never less than before, though the last reader's clock may have been ahead of the end. */
    long nanos() {
      long word = time.getAcquire();
      long twice = (word & 1) == 0 ? word : word + 2 * clock.getAsLong() - 1;
      reportedNs = Math.max(reportedNs, twice / 2);
      return reportedNs;
    }
  }
}
