package io.proverb.reliability;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import io.proverb.Status;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One instance that answers conversations on every route, and starts them when told to. */
final class Party implements AutoCloseable {
  final Proverb proverb;
  final AtomicLong finished = new AtomicLong();

  /** How many conversations ended in each error. */
  final Map<String, Integer> errors = new ConcurrentHashMap<>();

  private final Map<Route, Integer> ports = new EnumMap<>(Route.class);
  private final Function<Route, String> settings;
  private final AtomicInteger busy = new AtomicInteger();
  private final AtomicInteger started = new AtomicInteger();

  Party(int dispatchers, Function<Route, String> settings) throws IOException {
    this.settings = settings;
    proverb = Proverb.open(Map.of("dispatchers", "" + dispatchers, "jmx", "false"));
    for (Route route : Route.chosen()) {
      Listener<Connection> listener = proverb.listen(route.uri(0, settings.apply(route)));
      ports.put(route, listener.address().getPort());
      Thread.ofPlatform().daemon().start(() -> serve(route, listener));
    }
  }

  int port(Route route) {
    return ports.get(route);
  }

  /** The ports of the chosen routes, in the form that {@link #keepCalling} takes. */
  String ports() {
    return Route.chosen().stream().map(route -> "" + port(route)).collect(Collectors.joining(","));
  }

  private void serve(Route route, Listener<Connection> listener) {
    try {
      while (true) {
        Connection connection = listener.accept();
        start(
            route + " answering",
            () -> {
              Talk.answer(connection);
              finished.incrementAndGet();
            });
      }
    } catch (IOException e) {
      Verdict.expect(e instanceof ClosedChannelException, "accept failed: " + e);
    }
  }

  /** Holds one conversation on the caller's thread. */
  void call(Route route, int port, long seed, long size) throws IOException {
    Talk.call(route.connect(proverb, port, settings.apply(route)), seed, size);
    finished.incrementAndGet();
  }

  /**
   * On each route, holds one conversation after another until one fails. Sizes go up to
   * 2<sup>bits</sup>.
   */
  void keepCalling(String peerPorts, long seed, int bits) {
    Iterator<String> next = List.of(peerPorts.split(",")).iterator();
    for (Route route : Route.chosen()) {
      int port = Integer.parseInt(next.next());
      var random = new SplittableRandom(seed + route.ordinal());
      start(
          route + " calling",
          () -> {
            while (true) {
              call(route, port, random.nextLong(), Talk.anySize(random, bits));
            }
          });
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  /** Platform and virtual threads wait differently, so they take turns. */
  private void start(String name, Work work) {
    busy.incrementAndGet();
    Thread.Builder builder =
        started.incrementAndGet() % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
    builder
        .name(name)
        .start(
            () -> {
              try {
                work.run();
              } catch (IOException e) {
                errors.merge(
                    name + ": " + e.toString().replaceAll("\\b(0x\\p{XDigit}+|\\d+)\\b", "N"),
                    1,
                    Integer::sum);
              } finally {
                busy.decrementAndGet();
              }
            });
  }

  /** Whether no conversation is going on. */
  boolean isIdle() {
    return busy.get() == 0;
  }

  /** What the instance still holds besides its listeners and counters. */
  List<Status> leftovers() {
    return proverb.status().stream()
        .filter(
            s ->
                !Set.of("process", "totals", "listener", "fallbacks", "declines")
                    .contains(s.kind()))
        .toList();
  }

  /** Expects every conversation to end and every connection to be given up. */
  void expectQuiet(Duration limit) {
    BooleanSupplier quiet =
        () -> isIdle() && leftovers().stream().noneMatch(s -> s.kind().equals("connection"));
    if (!Verdict.eventually(limit, quiet)) {
      Verdict.expect(
          false,
          busy
              + " conversations go on, and these remain: "
              + leftovers().stream().limit(8).toList());
    }
  }

  void printErrors() {
    new TreeMap<>(errors).forEach((error, count) -> System.out.printf("%7d %s%n", count, error));
  }

  @Override
  public void close() {
    proverb.close();
  }
}
