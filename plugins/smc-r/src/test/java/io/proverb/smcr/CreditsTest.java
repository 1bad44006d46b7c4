package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Freedom from receiver-not-ready between Proverb peers, and fairness among connections. */
class CreditsTest {
  private static final List<Integer> DEPTHS = List.of(2, 3, 16, 48, 2048);

  /** Sequence numbers, wrap counts and credit counts all pass 65535 within the first ring. */
  private static final int NEAR_WRAP = 65_535;

  /** Moves data both ways on four connections. One RNR would fail the link. */
  static void assertNoRnrAndNoStall(String server, String client, int bytes, int chunk)
      throws IOException {
    try (var net = new Net((server + client).hashCode(), NEAR_WRAP)) {
      transfer(net, server + "&rnr-retry=0", client + "&rnr-retry=0", bytes, chunk);
      assertEquals(0, net.rnrEvents(), server + " and " + client);
      List<PostedRequest> posted = net.record(net.client);
      net.sim.advance(Duration.ofSeconds(20));
      assertEquals(List.of(), posted, "an idle link is silent");
    }
  }

  /** The fabric gets to run ahead of the hosts, as an adapter does. */
  private static void transfer(Net net, String server, String client, int bytes, int chunk)
      throws IOException {
    net.listen(server);
    List<Pump> pumps = Pump.bothWays(net.connect(4, client), bytes, chunk);
    for (Pump pump : pumps) {
      for (int i = 0; i < 14; i++) {
        pump.write(1);
        net.sim.fabric().settle();
      }
    }
    net.run(pumps);
    net.sim.runUntilIdle();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 16, 48, 2048})
  void shouldHaveNoRnrAndNoStallAtAnyPairOfSettings(int serverSends) throws IOException {
    for (int serverReceives : DEPTHS) {
      for (int clientSends : DEPTHS) {
        for (int clientReceives : DEPTHS) {
          assertNoRnrAndNoStall(
              WorkRequestRulesTest.depths(serverSends, serverReceives),
              WorkRequestRulesTest.depths(clientSends, clientReceives),
              17_000,
              3000);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 48})
  void shouldHaveNoRnrAndLoseNoSignalOfSharedCursors(int receives) throws IOException {
    try (var net = new Net(receives, NEAR_WRAP, Cursors.SHARED, Map.of())) {
      String settings = WorkRequestRulesTest.depths(2, receives) + "&rnr-retry=0";
      net.sleepers.select();
      transfer(net, settings, settings, 200_000, 30_000);

      net.sleepers.assertNoneOverslept();
      assertEquals(0, net.rnrEvents());
      assertTrue(Net.total(net.client, "connection", "send-bytes") > 0);
    }
  }

  @Test
  void shouldShowRnrInSameTrafficWithoutCredits() throws IOException {
    String settings = WorkRequestRulesTest.depths(2048, 48) + "&rnr-credits=false&rnr-retry=0";
    try (var net = new Net(1, NEAR_WRAP)) {
      var failure =
          assertThrows(
              SocketException.class, () -> transfer(net, settings, settings, 17_000, 3000));
      assertTrue(failure.getMessage().contains("no receive posted"), failure.getMessage());
      assertTrue(net.rnrEvents() > 0);
    }
  }

  @Test
  void shouldCountThroughWholeRangeOfCreditsAndSequenceNumbers() throws IOException {
    try (var net = new Net()) {
      Net.Pair pair = net.open(WorkRequestRulesTest.depths(2048, 2) + "&rnr-retry=0");
      var pump = new Pump(pair.client(), pair.server(), 66_000, 1);
      while (!pump.isDone()) {
        pump.step();
        net.sim.runUntilIdle();
      }
      assertEquals(66_000 * 44, pair.client().status().counter("send-bytes"));
      assertEquals(0, net.rnrEvents());
    }
  }

  @Test
  void shouldNameCreditsAsCauseOfStall() throws IOException {
    try (var net = new Net()) {
      Net.Pair pair = net.open("max-recv-wr=2");
      net.server.provider().holdReceiveCompletions(true);
      pair.client().write(Pump.pattern(0, 1));
      pair.client().write(Pump.pattern(0, 1));
      assertEquals("credits", pair.client().status().attributes().get("stalled"));
      assertEquals("credits", Net.rows(net.client, "link").getFirst().attributes().get("stalled"));
      net.server.provider().holdReceiveCompletions(false);
    }
  }

  @Test
  void shouldAdvance255BusyConnectionsEvenlyOnTwoSlotsPastReaderThatStopped() throws IOException {
    try (var net = new Net()) {
      String settings = WorkRequestRulesTest.depths(2, 48);
      net.shape(SimulatedDevice::unlimitedInline).listen(settings);
      List<Net.Pair> pairs = net.connect(255, settings);
      assertEquals(1, net.client.provider().queuePairs().size());
      var unread = new Pump(pairs.getFirst().client(), pairs.getFirst().server(), 1 << 20, 1 << 20);
      List<Pump> pumps = Pump.bothWays(pairs.subList(1, 255), 1 << 20, 16_000);
      while (pumps.getFirst().read < 40_000) {
        unread.write(1 << 20);
        net.step(pumps);
        IntStream.range(0, 500).forEach(_ -> net.sim.step());
      }
      assertEquals("window", pairs.getFirst().client().status().attributes().get("stalled"));
      assertTrue(pumps.stream().allMatch(pump -> pump.read > 16_000), pumps::toString);
      pairs.forEach(pair -> pair.client().abort());
    }
  }
}
