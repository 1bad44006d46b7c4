package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.testkit.SimulatedDevice;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups with two links, which never share cursors, and the loss of one link or both. */
@ParameterizedClass
@EnumSource(Cursors.class)
class FailoverTest {
  private static final String SETTINGS = "rmb-size=16KiB&max-send-wr=3&max-recv-wr=4";

  private final Cursors cursors;

  FailoverTest(Cursors cursors) {
    this.cursors = cursors;
  }

  /** How a link is lost. */
  enum Loss {
    CLIENT_QUEUE_PAIR,
    SERVER_QUEUE_PAIR,
    SILENT_PORT;

    void strike(Net net) {
      switch (this) {
        case CLIENT_QUEUE_PAIR -> net.client.provider().queuePairs().getFirst().breakNow();
        case SERVER_QUEUE_PAIR -> net.server.provider().queuePairs().getFirst().breakNow();
        default -> net.server.provider().device().portDownSilently();
      }
    }
  }

  private static List<String> activeLinks(Simulation.Host host) {
    return Net.rows(host, "link").stream()
        .filter(row -> row.attributes().get("state").equals("active"))
        .map(row -> row.attributes().get("device"))
        .sorted()
        .toList();
  }

  /** Each direction crosses the ring's end, fills the window, and is then shut down. */
  @ParameterizedTest
  @EnumSource
  void shouldDeliverWholeStreamWhicheverStepLinkIsLostAt(Loss loss) throws IOException {
    boolean struckDuringTransfer = true;
    int step = 0;
    for (; struckDuringTransfer; step++) {
      try (var net = new Net(7, 65_534, cursors, Map.of()).withSecondDevices()) {
        Net.Pair pair = net.open(SETTINGS);
        List<Pump> pumps = Pump.bothWays(List.of(pair), 36_000, 9000);
        for (int i = 0; i < step && struckDuringTransfer; i++) {
          struckDuringTransfer = net.step(pumps);
          if (pumps.getFirst().written == 36_000) {
            pair.client().shutdownOutput();
          }
        }
        loss.strike(net);
        net.runPatiently(pumps);
        pair.client().close();
        assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)), "step " + step);
      }
    }
    assertTrue(step > 50, step + " steps");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "2.1"})
  void shouldReplaceLostLinkWithKeysOfEveryRingAndFailOverAgain(String version) throws IOException {
    try (var net = new Net(cursors).withSecondDevices()) {
      String settings = SETTINGS + "&version=" + version;
      net.listen(settings);
      List<Net.Pair> pairs = net.connect(7, settings);
      for (int round = 0; round < 3; round++) {
        assertEquals(List.of("sim0", "sim1"), activeLinks(net.client));
        List<Pump> pumps = Pump.bothWays(pairs, 50_000, 7000);
        net.step(pumps);
        Loss.values()[round % 2].strike(net);
        net.runPatiently(pumps);
        net.sim.advance(Duration.ofSeconds(10));
        pairs.add(net.connect(settings));
      }
      assertEquals(2, net.server.provider().queuePairs().size());
    }
  }

  @Test
  void shouldSpreadConnectionsOverBothLinks() throws IOException {
    try (var net = new Net(cursors).withSecondDevices()) {
      net.open("");
      net.connect(4, "");
      assertEquals(
          List.of(3L, 2L),
          Net.rows(net.client, "link").stream().map(row -> row.counter("connections")).toList());
    }
  }

  @Test
  void shouldDrainOldLinkBeforeJudgingValidation() throws IOException {
    try (var net = new Net(cursors).withSecondDevices()) {
      Net.Pair pair = net.open("");
      var pump = new Pump(pair.client(), pair.server(), 3000, 1000);
      SimulatedQueuePair old = net.server.provider().queuePairs().getFirst();
      old.holdReceiveCompletions(true);
      pump.write(1000);
      net.sim.runUntilIdle();
      Loss.CLIENT_QUEUE_PAIR.strike(net);
      pump.write(1000);
      net.sim.runUntilIdle();
      assertEquals(0, pair.server().available());
      old.holdReceiveCompletions(false);
      net.run(List.of(pump));
    }
  }

  @Test
  void shouldAbortWhenAcknowledgedCdcNeverTurnsUp() throws IOException {
    try (var net = new Net(cursors).withSecondDevices()) {
      Net.Pair pair = net.open("");
      net.server.provider().queuePairs().getFirst().holdReceiveCompletions(true);
      pair.client().write(Pump.pattern(0, 1000));
      net.sim.runUntilIdle();
      Loss.CLIENT_QUEUE_PAIR.strike(net);
      var failure =
          assertThrows(SocketException.class, () -> pair.server().read(ByteBuffer.allocate(1)));
      assertTrue(failure.getMessage().contains("data was lost"), failure.getMessage());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldTellIdleReaderWithinKeepalivePlusLinkTimeoutThatLastLinkWentSilently(boolean twoLinks)
      throws IOException {
    try (var net = new Net(cursors)) {
      Net.Pair pair = (twoLinks ? net.withSecondDevices() : net).open("");
      long startNs = net.sim.now();
      net.server.provider().devices().forEach(SimulatedDevice::portDownSilently);
      for (ByteStream stream : List.of(pair.client(), pair.server())) {
        assertThrows(SocketException.class, () -> stream.read(ByteBuffer.allocate(1)));
      }
      assertTrue(net.sim.now() - startNs <= Duration.ofSeconds(34).toNanos());
      net.sim.runUntilIdle();
      assertEquals(List.of(), net.client.provider().leaks());
    }
  }
}
