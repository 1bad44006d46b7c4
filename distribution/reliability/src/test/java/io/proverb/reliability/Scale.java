package io.proverb.reliability;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Compares what few and many open connections cost. A server process starts a client process, and
 * tells it each port. Each of the two judges its own costs.
 */
final class Scale {
  /** How much more than its share the larger run may cost. */
  private static final double MARGIN = 1.5;

  /** The most that one end with shared cursors may hold, in all, at default settings. */
  private static final int SMALL_KIB = 128;

  /** Enough to go round a ring's first pages several times. */
  private static final int REQUESTS = 100;

  private static final int REQUEST_BYTES = 512;

  private Scale() {}

  private record Cost(
      long cpuMs, long heapKiB, long otherMemoryKiB, int descriptors, int mappings, int threads) {}

  /** Opens one process's ends, and passes a message through each. */
  private interface End {
    List<Connection> open(Proverb proverb, Route route, int count) throws IOException;
  }

  /** Takes the larger count. The smaller is a tenth of it. */
  public static void main(String[] args) {
    Verdict.exitAfter(
        () -> {
          int many = Integer.parseInt(args[0]);
          if (args.length > 1) {
            compare("client", Scale::connect, many);
            return;
          }
          Process client = startClient(many);
          try {
            compare("server", (proverb, route, n) -> accept(proverb, route, n, client), many);
            Verdict.expect(client.waitFor() == 0, "the client found a fault");
          } finally {
            client.destroy();
          }
        });
  }

  private static Process startClient(int many) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Scale.class.getName(), "" + many, "client"));
    return new ProcessBuilder(command)
        .inheritIO()
        .redirectInput(ProcessBuilder.Redirect.PIPE)
        .start();
  }

  private static void compare(String role, End end, int many) throws IOException {
    for (Route route : Route.chosen()) {
      measure(end, route, many / 10);
      Cost small = measure(end, route, many / 10);
      Cost large = measure(end, route, many);
      String name = route + " " + role;
      System.out.println("%s %d %s%n%s %d %s".formatted(name, many / 10, small, name, many, large));
      Verdict.expect(
          large.cpuMs <= 10 * MARGIN * small.cpuMs, name + " takes more than its share of time");
      Verdict.expect(
          large.heapKiB <= 10 * MARGIN * small.heapKiB,
          name + " takes more than its share of heap");
      Verdict.expect(large.threads <= small.threads + 4, name + " takes more threads");
      Verdict.expect(
          route != Route.SMCR_SHM
              || large.heapKiB + large.otherMemoryKiB <= (long) SMALL_KIB * many,
          name + " takes more than " + SMALL_KIB + " KiB for each connection");
    }
  }

  private static Cost measure(End end, Route route, int count) throws IOException {
    Footprint before = Footprint.take();
    Duration start = Footprint.cpuTime();
    Footprint open;
    try (var proverb = Proverb.open(Map.of("dispatchers", "3", "jmx", "false"))) {
      List<Connection> connections = end.open(proverb, route, count);
      Duration pause = Footprint.cpuTime();
      open = Footprint.take();
      start = start.plus(Footprint.cpuTime().minus(pause));
      // Neither end closes before both have been measured.
      Talk.open(connections.getFirst(), -1, 0);
      expect(connections.getFirst(), -1);
      connections.forEach(Connection::close);
    }
    return new Cost(
        Footprint.cpuTime().minus(start).toMillis(),
        open.heapKiB() - before.heapKiB(),
        open.sharedKiB() + open.nativeKiB() - before.sharedKiB() - before.nativeKiB(),
        open.descriptors() - before.descriptors(),
        open.mappings() - before.mappings(),
        open.threads() - before.threads());
  }

  private static List<Connection> connect(Proverb proverb, Route route, int count)
      throws IOException {
    int port = Integer.parseInt(IO.readln());
    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      connections.add(route.connect(proverb, port, settings(route)));
      Talk.open(connections.getLast(), i, 0);
      expect(connections.getLast(), i);
      exchange(route, connections.getLast(), true);
    }
    return connections;
  }

  private static List<Connection> accept(Proverb proverb, Route route, int count, Process client)
      throws IOException {
    Listener<Connection> listener = proverb.listen(route.uri(0, settings(route)));
    client.outputWriter().append(listener.address().getPort() + "\n").flush();
    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      connections.add(listener.accept(Duration.ofMinutes(1)));
      expect(connections.getLast(), i);
      Talk.open(connections.getLast(), i, 0);
      exchange(route, connections.getLast(), false);
    }
    return connections;
  }

  private static String settings(Route route) {
    return route == Route.SMCR_SHM ? "" : route.smallBuffers();
  }

  /** Carries small requests where memory follows use. */
  private static void exchange(Route route, Connection connection, boolean asks)
      throws IOException {
    if (route == Route.SMCR_SHM && connection instanceof ByteStream stream) {
      var bytes = ByteBuffer.allocate(REQUEST_BYTES);
      for (int turn = asks ? 0 : 1, done = 0; done < 2 * REQUESTS; turn++, done++) {
        for (bytes.clear(); bytes.hasRemaining(); ) {
          Verdict.require(
              (turn % 2 == 0 ? stream.write(bytes) : stream.read(bytes)) > 0, "an early end");
        }
      }
    }
  }

  private static void expect(Connection connection, long seed) throws IOException {
    ByteBuffer opening = ByteBuffer.allocate(2 * Long.BYTES);
    int length =
        switch (connection) {
          case ByteStream stream -> stream.read(opening);
          case MessageConnection messages -> messages.receive(opening);
        };
    Verdict.require(
        length == opening.capacity() && opening.getLong(0) == seed, "connections are crossed");
  }
}
