package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.testkit.DeviceProfile;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedDevice;
import io.proverb.verbs.testkit.SimulatedHost;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One random life of two hosts: settings, device limits, connects, sizes, delays, closes and
 * faults. With an odd seed, their devices can share memory.
 *
 * <p>At every step, what is read is a prefix of what was written, a clean end comes only after all
 * of it, and no end has sent more than its peer has posted receives for. The pool and the fabric
 * throw if a slot is returned twice or a queue overruns, and {@link SignalCheck} if a wake-up is
 * lost. Whenever the hosts come to rest, every slot is back and no written byte is stuck. At the
 * end every stream gets to its end or an error, and nothing is left open.
 */
final class SeededRun {
  /** The worst that may happen in a run. Short of {@link #ANY}, no stream may be cut. */
  private enum Faults {
    NONE,
    SETUP_CALLS,
    ONE_LINK_OF_TWO,
    ANY
  }

  private final SplittableRandom random;
  private final Net net;
  private final Faults faults;
  private final List<CompletableFuture<Connection>> connects = new ArrayList<>();
  private final Map<InetSocketAddress, ByteStream> accepted = new LinkedHashMap<>();
  private final List<Direction> directions = new ArrayList<>();
  private final List<ByteStream> streams = new ArrayList<>();
  private final Map<QueuePair, long[]> receivesAndSends = new IdentityHashMap<>();
  private final List<String> overruns = new ArrayList<>();
  private final String version;
  private Listener<ByteStream> listener;
  private boolean linkBroken;

  /** One direction of a connection, and what the applications at its ends have done to it. */
  private final class Direction {
    private final ByteStream from;
    private final ByteStream to;
    private final Pump pump;
    private boolean shut;
    private boolean spoiled;
    private boolean failed;

    Direction(ByteStream from, ByteStream to) {
      this.from = from;
      this.to = to;
      pump = new Pump(from, to, Long.MAX_VALUE, 0);
    }

    void write() {
      try {
        if (!shut && from.isOpen()) {
          pump.write(size());
        }
      } catch (IOException failure) {
        allow(failure, !to.isOpen());
      }
    }

    boolean read(int most) {
      try {
        boolean moved = to.isOpen() && pump.read(most);
        if (pump.sawEnd) {
          assertTrue(shut || !from.isOpen(), "a clean end that nobody sent");
          assertTrue(pump.read == pump.written || isTcp(), () -> "a clean end too soon: " + pump);
        }
        return moved;
      } catch (IOException failure) {
        allow(failure, spoiled);
        failed = true;
        return false;
      }
    }

    private void allow(IOException failure, boolean causedByApplication) {
      if (!causedByApplication && faults != Faults.ANY && !isUnmapped()) {
        throw new AssertionError("a stream was cut, with faults " + faults + ": " + this, failure);
      }
    }

    /** A mapping comes after the handshake, so its failure cannot end in TCP. */
    private boolean isUnmapped() {
      return faults == Faults.SETUP_CALLS
          && Stream.of(from, to)
              .anyMatch(end -> end.path().notes().toString().contains("cannot map"));
    }

    boolean isTcp() {
      return to.path().isFallback();
    }

    void shutDown() {
      try {
        shut = true;
        from.shutdownOutput();
      } catch (IOException failure) {
        allow(failure, !from.isOpen() || !to.isOpen());
      }
    }

    /** Closes the writing end. With bytes of the other direction unread, that is a reset. */
    void close(Direction reverse, boolean abort) {
      spoiled |= abort || isTcp() || reverse.pump.read < reverse.pump.written;
      if (abort) {
        from.abort();
      } else {
        from.close();
      }
    }

    boolean isOver() {
      return pump.sawEnd || failed || !to.isOpen();
    }

    @Override
    public String toString() {
      return pump + " " + from.status();
    }
  }

  private SeededRun(long seed) {
    random = new SplittableRandom(seed);
    net = new Net(seed, pick(0, 65_520, 65_535), Cursors.values()[(int) (seed & 1)], Map.of());
    if (random.nextInt(4) > 0) {
      net.sleepers.select();
    }
    faults = pick(Faults.values());
    version = pick("1", "2", "2.1");
  }

  static void run(long seed) throws IOException {
    var run = new SeededRun(seed);
    run.shapeAtRandom();
    live(run);
  }

  static void run(long seed, DeviceProfile server, DeviceProfile client) throws IOException {
    var run = new SeededRun(seed);
    if (run.faults == Faults.ONE_LINK_OF_TWO) {
      run.net.withSecondDevices();
    }
    run.net.server.provider().devices().forEach(device -> device.profile(server));
    run.net.client.provider().devices().forEach(device -> device.profile(client));
    live(run);
  }

  private static void live(SeededRun run) throws IOException {
    run.start();
    for (int steps = run.random.nextInt(20, 1500); steps > 0; steps--) {
      run.act();
      run.pairUp();
      assertEquals(List.of(), run.overruns);
    }
    run.finish();
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private int size() {
    return 1 + random.nextInt(1 << random.nextInt(17));
  }

  private Simulation.Host anyHost() {
    return pick(net.server, net.client);
  }

  private String settings() {
    return "version=%s&rnr-retry=0&max-send-wr=%d&max-recv-wr=%d&rmb-size=%dKiB&max-group-connections=16&idle-timeout=3s&shared-cursors=%s"
        .formatted(
            version,
            pick(2, 3, 16, 100),
            pick(2, 3, 16, 48),
            pick(16, 16, 32, 128),
            random.nextInt(8) > 0);
  }

  private void shapeAtRandom() {
    if (faults == Faults.ONE_LINK_OF_TWO
        || (net.cursors == Cursors.MESSAGES && random.nextBoolean())) {
      net.withSecondDevices();
    }
    net.shape(
        device ->
            device.limits(
                new DeviceLimits(
                    pick(3, 8, 16_384),
                    1 << 12,
                    pick(1, 2, 4),
                    pick(0, 64, 512, Integer.MAX_VALUE),
                    1,
                    1,
                    1 << 30,
                    faults == Faults.ONE_LINK_OF_TWO
                        ? Long.MAX_VALUE
                        : pick(1L << 20, Long.MAX_VALUE))));
  }

  private void start() throws IOException {
    net.sim.fabric().tap(this::count);
    listener = net.listen(settings());
    connect();
  }

  private void count(PostedRequest request) {
    long[] own = receivesAndSends.computeIfAbsent(request.queuePair(), _ -> new long[2]);
    if (request.opcode() == Opcode.RECEIVE) {
      own[0]++;
    } else if (request.isSend()) {
      own[1]++;
      request
          .queuePair()
          .peer()
          .filter(peer -> own[1] > receivesAndSends.get(peer)[0])
          .ifPresent(peer -> overruns.add("send " + own[1] + " has no receive at " + peer));
    }
  }

  private void connect() {
    connects.add(net.client.proverb().connectAsync(net.uri(settings())));
  }

  private void act() {
    int choice = random.nextInt(1000);
    if (choice < 450) {
      IntStream.range(0, 1 << random.nextInt(6)).forEach(_ -> net.sim.step());
    } else if (choice < 470) {
      connect();
    } else if (choice < 500) {
      delay();
    } else if (choice < 506) {
      injectFault();
    } else if (!directions.isEmpty()) {
      int index = random.nextInt(directions.size());
      Direction direction = directions.get(index);
      if (choice < 740) {
        direction.write();
      } else if (choice < 975) {
        direction.read(size());
      } else if (choice < 980) {
        direction.shutDown();
      } else {
        direction.close(directions.get(index ^ 1), choice < 985);
      }
    }
  }

  /** Time passes with the fabric held up only if streams may be cut, since timeouts then strike. */
  private void delay() {
    switch (random.nextInt(5)) {
      case 0 -> anyHost().provider().holdSendCompletions(random.nextInt(3) == 0);
      case 1 -> anyHost().provider().holdReceiveCompletions(random.nextInt(3) == 0);
      case 2 -> net.sim.fabric().pause(random.nextInt(3) == 0);
      case 3 -> net.sim.fabric().settle();
      default -> {
        if (faults != Faults.ANY || random.nextBoolean()) {
          endDelays();
        }
        net.sim.advance(
            Duration.ofMillis(faults == Faults.ANY ? size() : random.nextInt(500, 2000)));
        checkAtRest();
      }
    }
  }

  /** With nothing left to move, every slot is back and only a reader can be holding a writer up. */
  private void checkAtRest() {
    if (faults == Faults.ANY || linkBroken) {
      return;
    }
    net.sleepers.assertNoneOverslept();
    assertEquals(0, Net.total(net.server, "link", "slots-in-use"));
    assertEquals(0, Net.total(net.client, "link", "slots-in-use"));
    for (Direction one : directions) {
      if (!one.isTcp()
          && !one.spoiled
          && !one.isUnmapped()
          && one.to.isOpen()
          && one.pump.read < one.pump.written) {
        assertTrue(one.to.status().counter("ring-fill") > 0, () -> "stalled: " + one);
      }
    }
  }

  private void endDelays() {
    net.sim.fabric().pause(false);
    for (Simulation.Host host : List.of(net.server, net.client)) {
      host.provider().holdSendCompletions(false);
      host.provider().holdReceiveCompletions(false);
    }
  }

  private void injectFault() {
    SimulatedHost host = anyHost().provider();
    int kind =
        switch (faults) {
          case NONE -> -1;
          case SETUP_CALLS -> 0;
          case ONE_LINK_OF_TWO -> !linkBroken && isEveryGroupRedundant() ? 1 : -1;
          case ANY -> random.nextInt(5);
        };
    SimulatedDevice device = host.devices().get(random.nextInt(host.devices().size()));
    List<SimulatedQueuePair> queuePairs = host.queuePairs();
    if (kind == 0) {
      host.failNthCall(1 + random.nextInt(10));
    } else if (kind == 1 && !queuePairs.isEmpty()) {
      linkBroken = true;
      queuePairs.get(random.nextInt(queuePairs.size())).breakAfter(random.nextInt(1, 6));
    } else if (kind == 2) {
      device.portDown();
    } else if (kind == 3) {
      device.portDownSilently();
    } else if (kind == 4) {
      device.portUp();
    }
  }

  private boolean isEveryGroupRedundant() {
    return Stream.of(net.server, net.client)
        .map(host -> Net.rows(host, "link"))
        .allMatch(
            links ->
                links.size()
                        == 2
                            * links.stream()
                                .filter(row -> row.attributes().get("device").equals("sim1"))
                                .count()
                    && links.stream()
                        .allMatch(row -> row.attributes().get("state").equals("active")));
  }

  /** Starts to use each connection that both ends now have. */
  private void pairUp() throws IOException {
    if (connects.isEmpty()) {
      return;
    }
    listener
        .tryAccept()
        .ifPresent(
            stream -> {
              accepted.put(stream.remoteAddress(), stream);
              streams.add(stream);
            });
    for (CompletableFuture<Connection> connect : List.copyOf(connects)) {
      if (connect.isCompletedExceptionally()) {
        assertEquals(Faults.ANY, faults, () -> connect.exceptionNow().toString());
        connects.remove(connect);
      } else if (connect.isDone() && accepted.containsKey(connect.join().localAddress())) {
        var client = (ByteStream) connect.join();
        ByteStream server = accepted.remove(client.localAddress());
        if (faults != Faults.ANY) {
          assertEquals(server.path().protocol(), client.path().protocol());
        }
        directions.addAll(List.of(new Direction(client, server), new Direction(server, client)));
        streams.add(client);
        connects.remove(connect);
      }
    }
  }

  private void finish() throws IOException {
    endDelays();
    net.sim.runUntilIdle();
    for (int i = connects.size(); i > 0; i--) {
      pairUp();
    }
    directions.forEach(Direction::shutDown);
    long startNs = net.sim.now();
    while (!directions.stream().allMatch(Direction::isOver)) {
      boolean moved = false;
      for (Direction direction : directions) {
        moved |= !direction.isOver() && direction.read(Integer.MAX_VALUE);
      }
      if (net.sim.step() || moved) {
        net.sim.runUntilIdle();
      } else {
        long limitNs = Duration.ofSeconds(faults == Faults.ANY ? 90 : 5).toNanos();
        assertTrue(
            net.sim.now() - startNs < limitNs,
            () -> "stalled: " + directions.stream().filter(one -> !one.isOver()).toList());
        net.sim.advance(Duration.ofMillis(500));
      }
    }
    net.sim.advance(Duration.ofSeconds(45));
    linkBroken = false;
    checkAtRest();
    connects.forEach(connect -> connect.thenAccept(Connection::close));
    streams.forEach(ByteStream::close);
    listener.close();
    net.sim.advance(Duration.ofMinutes(3));
    assertEquals(List.of(), overruns);
    assertEquals(0, net.rnrEvents());
    assertEquals(List.of(), net.server.provider().leaks());
    assertEquals(List.of(), net.client.provider().leaks());
    assertEquals(
        0, net.server.provider().committedBytes() + net.client.provider().committedBytes());
    net.close();
  }
}
