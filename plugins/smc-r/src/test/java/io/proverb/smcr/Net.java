package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Status;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.Capability;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A server and a client on the simulated fabric. Shape their devices before {@link #listen}. */
final class Net implements AutoCloseable {
  static final String ASSUME = "?discovery=assume";

  final Simulation sim;
  final Simulation.Host server;
  final Simulation.Host client;
  final Cursors cursors;
  final SignalCheck.Sleepers sleepers = new SignalCheck.Sleepers();
  private Listener<ByteStream> listener;
  private int port = 7000;

  /** The two ends of one connection. */
  record Pair(ByteStream client, ByteStream server) {
    void close() {
      client.close();
      server.close();
    }
  }

  Net() {
    this(1, 0);
  }

  Net(Cursors cursors) {
    this(1, 0, cursors, Map.of());
  }

  Net(long seed, int origin) {
    this(seed, origin, Cursors.MESSAGES, Map.of());
  }

  Net(long seed, int origin, Cursors cursors, Map<String, String> instanceSettings) {
    this.cursors = cursors;
    sim = new Simulation(seed);
    server = sim.addHost(instanceSettings, new SignalCheck(new SmcR(origin), sleepers));
    client = sim.addHost(instanceSettings, new SignalCheck(new SmcR(origin), sleepers));
    if (cursors == Cursors.SHARED) {
      shape(device -> device.with(Capability.SHARED_MEMORY));
    }
  }

  /** Gives each host a second device, so that groups get two links. */
  Net withSecondDevices() {
    server.provider().addDevice(InetAddress.ofLiteral("192.0.2.101"));
    client.provider().addDevice(InetAddress.ofLiteral("192.0.2.102"));
    return this;
  }

  Net shape(Consumer<SimulatedDevice> change) {
    server.provider().devices().forEach(change);
    client.provider().devices().forEach(change);
    return this;
  }

  /** Listens on a new port, to which later connections go. */
  Listener<ByteStream> listen(String settings) throws IOException {
    port++;
    listener = server.proverb().listenStreams(uri(settings));
    return listener;
  }

  String uri(String settings) {
    return server.uri("smc-r", port) + ASSUME + (settings.isEmpty() ? "" : "&" + settings);
  }

  /** Connects, whatever path that gives. */
  Pair dial(String settings) throws IOException {
    return new Pair(client.proverb().connectStream(uri(settings)), listener.accept());
  }

  /** Connects, and checks that both ends use SMC-R, with shared cursors wherever they may. */
  Pair connect(String settings) throws IOException {
    Pair pair = dial(settings);
    assertEquals("smc-r", pair.client.path().protocol(), pair.client.path().toString());
    assertEquals("smc-r", pair.server.path().protocol(), pair.server.path().toString());
    boolean shared =
        cursors == Cursors.SHARED
            && !(settings + listener.uri()).contains("shared-cursors=false")
            && pair.server.path().negotiated().get("max-links").equals("1");
    for (ByteStream end : List.of(pair.client, pair.server)) {
      assertEquals(String.valueOf(shared), end.path().negotiated().get("shared-cursors"));
    }
    return pair;
  }

  /** Listens and connects with the same settings. */
  Pair open(String settings) throws IOException {
    listen(settings);
    Pair pair = connect(settings);
    sim.runUntilIdle();
    return pair;
  }

  List<Pair> connect(int count, String settings) throws IOException {
    List<Pair> pairs = new ArrayList<>();
    while (pairs.size() < count) {
      pairs.add(connect(settings));
    }
    return pairs;
  }

  /** Runs the pumps to their ends without moving the clock, so that a stall is a failure. */
  void run(List<Pump> pumps) throws IOException {
    while (!pumps.stream().allMatch(Pump::isDone)) {
      boolean moved = false;
      for (Pump pump : pumps) {
        moved |= pump.step();
      }
      for (int i = 0; i < 4 * pumps.size(); i++) {
        moved |= sim.step();
      }
      if (!moved) {
        for (Pump pump : pumps) {
          moved |= pump.step();
        }
        assertTrue(moved || sim.step(), () -> "stalled: " + pumps);
      }
    }
  }

  /** Runs the pumps to their ends, and lets up to a minute pass for failures to show. */
  void runPatiently(List<Pump> pumps) throws IOException {
    long startNs = sim.now();
    while (!pumps.stream().allMatch(Pump::isDone)) {
      if (!step(pumps)) {
        assertTrue(sim.now() - startNs < 60_000_000_000L, () -> "stalled: " + pumps);
        sim.advance(Duration.ofMillis(100));
      }
    }
  }

  /** Gives each pump a turn and the simulation a step, and returns whether anything moved. */
  boolean step(List<Pump> pumps) throws IOException {
    boolean moved = false;
    for (Pump pump : pumps) {
      moved |= pump.step();
    }
    return sim.step() || moved;
  }

  /** Moves verified bytes both ways at once. */
  void exchange(Pair pair, long bytes) throws IOException {
    run(Pump.bothWays(List.of(pair), bytes, 10_000));
  }

  static List<Status> rows(Simulation.Host host, String kind) {
    return host.proverb().status().stream().filter(row -> row.kind().equals(kind)).toList();
  }

  static long total(Simulation.Host host, String kind, String counter) {
    return rows(host, kind).stream()
        .mapToLong(row -> row.counters().getOrDefault(counter, 0L))
        .sum();
  }

  long rnrEvents() {
    return server.provider().rnrEvents() + client.provider().rnrEvents();
  }

  /** Records what one host posts from now on. */
  List<PostedRequest> record(Simulation.Host host) {
    List<PostedRequest> posted = new ArrayList<>();
    sim.fabric()
        .tap(
            request -> {
              if (request.queuePair().host() == host.provider()) {
                posted.add(request);
              }
            });
    return posted;
  }

  @Override
  public void close() {
    sim.close();
  }
}
