package io.proverb.core.context;

import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.verbs.Rendezvous;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;

/** The settings of a whole instance. */
public final class InstanceSettings {
  static final Setting<Integer> DISPATCHERS =
      Setting.count(
          "dispatchers",
          0,
          0,
          1024,
          "Shards, over which connections spread. Each has its own lock, completion queues and"
              + " background thread. 0 means one for every two cores, and two on two or three.");

  /** The wait strategies. */
  public enum Wait {
    ADAPTIVE,
    SPIN,
    BACKOFF,
    BLOCK
  }

  public static final Setting<Wait> WAIT =
      Setting.choice(
          "wait",
          Wait.ADAPTIVE,
          "How a thread waits. adaptive polls only while traffic is back to back and polling has"
              + " paid. spin never sleeps, and needs a core for each waiting thread. backoff polls"
              + " for the time of spin, yielding after the first tenth. block sleeps at once.");
  public static final Setting<Boolean> WARN_ON_FALLBACK =
      Setting.flag(
          "warn-on-fallback",
          true,
          "Whether a fallback to plain TCP is logged, once for each peer and reason. It is counted"
              + " either way.");
  public static final Setting<Duration> SPIN =
      Setting.duration(
          "spin",
          Duration.ofNanos(50_000),
          Duration.ZERO,
          Duration.ofHours(1),
          "How long a waiting thread polls before it sleeps. With wait=adaptive: less when that has"
              + " not paid, and up to 200 times as long after many thousands of waits in a row when"
              + " it has.");
  static final Setting<Long> MEMORY_BUDGET =
      Setting.size(
          "memory-budget",
          4L << 30,
          64 << 10,
          16L << 40,
          "Registered memory for all connections together. Unless set, it is also at most a quarter"
              + " of the memory of the container or machine. Near it, new connections get smaller"
              + " buffers.");
  static final Setting<Integer> MAX_CONNECTIONS =
      Setting.count(
          "max-connections",
          100_000,
          1,
          1_000_000,
          "Connections, in both directions together. Further ones are refused.");
  static final Setting<Integer> MAX_HANDSHAKES =
      Setting.count(
          "max-handshakes",
          4096,
          1,
          1_000_000,
          "Incoming connections whose handshake has not finished. Further ones are refused.");
  public static final Setting<Duration> DRAIN_TIMEOUT =
      Setting.duration(
          "drain-timeout",
          Duration.ofSeconds(30),
          Duration.ZERO,
          Duration.ofDays(7),
          "How long connections run on after their plugin or provider is removed with no"
              + " replacement.");
  public static final Setting<Boolean> JMX =
      Setting.flag(
          "jmx", true, "Whether the counters are also an MXBean. No port is opened either way.");

  public static final List<Setting<?>> ALL =
      List.of(
          DISPATCHERS,
          WAIT,
          SPIN,
          MEMORY_BUDGET,
          MAX_CONNECTIONS,
          MAX_HANDSHAKES,
          DRAIN_TIMEOUT,
          JMX,
          WARN_ON_FALLBACK,
          Rendezvous.DIRECTORY);

  private InstanceSettings() {}

  /** Checks the given values, and adds those of system properties and the environment. */
  public static Settings read(Map<String, String> given) {
    Map<String, String> texts = new HashMap<>(given);
    for (Setting<?> setting : ALL) {
      String variable =
          System.getenv("PROVERB_" + setting.name().toUpperCase(Locale.ROOT).replace('-', '_'));
      texts.computeIfAbsent(
          setting.name(), name -> System.getProperty("proverb." + name, variable));
    }
    return Settings.parse(ALL, texts);
  }

  static int shards(Settings settings) {
    int count = settings.get(DISPATCHERS);
    int cores = Runtime.getRuntime().availableProcessors();
    return count > 0 ? count : Math.max(cores / 2, Math.min(cores, 2));
  }

  static long memoryBudget(Settings settings, LongSupplier totalMemory) {
    long bytes = settings.get(MEMORY_BUDGET);
    return settings.isSet(MEMORY_BUDGET) ? bytes : Math.min(bytes, totalMemory.getAsLong() / 4);
  }
}
