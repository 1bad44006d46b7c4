package io.proverb.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of the lab. The test's own JVM runs on {@link #host}.
 *
 * <p>Guests boot when first asked for and serve all later tests, so a test undoes what it mounts or
 * configures. A job ends with the test that started it, or with the class if {@code @BeforeAll}
 * did. A kernel warning fails the test, and the guests of a class that failed are replaced.
 */
public final class Lab {
  /** How long a wait lasts unless the test says otherwise. */
  public static final Duration PATIENCE = Duration.ofSeconds(180);

  private static final Map<Integer, Guest> GUESTS = new TreeMap<>();
  private static @Nullable Node host;
  private static @Nullable Node neighbour;

  /** Guests 2 and 3. */
  public record Pair(Guest server, Guest client) {}

  private Lab() {}

  /** The lab's network namespace, 192.0.2.1, where programs run at native speed. */
  public static synchronized Node host() {
    if (host == null) {
      host = new Node("host", 1, Site.get().script("agent"));
    }
    return host;
  }

  /** A second network namespace on the same bridge, 192.0.2.100. */
  public static synchronized Node neighbour() {
    if (neighbour == null) {
      String agent = Site.get().script("agent");
      neighbour = new Node("neighbour", 100, "ip", "netns", "exec", "neighbour", agent);
    }
    return neighbour;
  }

  /** Guest 2, at 192.0.2.2, with these devices. */
  public static Guest guest(Rdma devices) {
    Guest guest = powerOn(2);
    guest.provide(devices).ifPresent(Job::succeed);
    return guest;
  }

  /** Guests 2 and 3, at 192.0.2.2 and 192.0.2.3, both with these devices. */
  public static Pair pair(Rdma devices) {
    Pair pair = new Pair(powerOn(2), powerOn(3));
    Optional<Job> first = pair.server.provide(devices);
    pair.client.provide(devices).ifPresent(Job::succeed);
    first.ifPresent(Job::succeed);
    return pair;
  }

  /**
   * The directory of the running test, or of its class outside a test. Jobs start in it, and every
   * node sees it under this path.
   */
  public static Path directory() {
    return Scope.current().directory();
  }

  /** Starts to capture whole packets on the bridge. */
  public static Capture capture() {
    return new Capture();
  }

  /**
   * Waits until a condition holds, and fails with the description if it does not in time. A stop of
   * the whole machine counts as a second.
   */
  public static void await(Duration limit, BooleanSupplier condition, Supplier<String> failure) {
    long leftNs = limit.toNanos();
    long lastNs = System.nanoTime();
    for (int pauseMs = 2; !condition.getAsBoolean(); pauseMs = Math.min(2 * pauseMs, 50)) {
      long nowNs = System.nanoTime();
      leftNs -= Math.min(nowNs - lastNs, TimeUnit.SECONDS.toNanos(1));
      lastNs = nowNs;
      if (leftNs < 0) {
        throw new AssertionError("after " + limit.toSeconds() + " s, " + failure.get());
      }
      try {
        Thread.sleep(pauseMs);
      } catch (InterruptedException e) {
        throw new AssertionError("the test ran out of time, and " + failure.get(), e);
      }
    }
  }

  private static synchronized Guest powerOn(int number) {
    return GUESTS.compute(number, (_, old) -> old != null && old.isUp() ? old : new Guest(number));
  }

  /** The guests that have not been powered off on purpose. */
  static synchronized List<Guest> runningGuests() {
    GUESTS.values().removeIf(Guest::isPoweredOff);
    return List.copyOf(GUESTS.values());
  }
}
