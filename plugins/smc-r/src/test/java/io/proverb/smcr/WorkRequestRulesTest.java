package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SetupCall;
import io.proverb.verbs.testkit.SimulatedDevice;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One test for each of the work-request rules in docs/contributing/smc-r-rules.md. */
class WorkRequestRulesTest {
  private static final int RING = 16 << 10;

  private final Net net = new Net();

  @AfterEach
  void closeNet() {
    net.close();
  }

  static String depths(int sends, int receives) {
    return "rmb-size=16KiB&max-send-wr=" + sends + "&max-recv-wr=" + receives;
  }

  private static String depthsOf(ByteStream stream) {
    Map<String, String> negotiated = stream.path().negotiated();
    return negotiated.get("max-send-wr") + "/" + negotiated.get("max-recv-wr");
  }

  private SimulatedQueuePair clientQueue() {
    return net.client.provider().queuePairs().getFirst();
  }

  @ParameterizedTest
  @CsvSource({"2,2", "2,2048", "2048,2", "2048,2048"})
  void rule1ShouldTakeSendsAndReceivesIndependentlyFrom2To2048(int sends, int receives)
      throws IOException {
    for (String bad :
        List.of("max-send-wr=1", "max-send-wr=2049", "max-recv-wr=1", "max-recv-wr=2049")) {
      var refused = assertThrows(IllegalArgumentException.class, () -> net.listen(bad));
      assertTrue(refused.getMessage().contains("2 to 2048"), refused.getMessage());
    }
    net.listen("");
    Net.Pair pair = net.connect(depths(sends, receives));
    assertEquals("16/48", depthsOf(pair.server()));
    assertEquals(sends + "/" + receives, depthsOf(pair.client()));
    net.exchange(pair, 100_000);
  }

  @Test
  void rule2ShouldHaveThreeSendEntriesForEverySlot() throws IOException {
    net.listen(depths(4, 48));
    List<Net.Pair> pairs = net.connect(4, depths(4, 48));
    net.run(Pump.bothWays(pairs, RING - 10, RING));
    net.sim.runUntilIdle();
    net.client.provider().holdSendCompletions(true);
    List<Pump> pumps =
        pairs.stream().map(pair -> new Pump(pair.client(), pair.server(), 20, 20)).toList();
    net.run(pumps);
    assertEquals(12, clientQueue().outstandingSends());
    net.client.provider().holdSendCompletions(false);
  }

  @Test
  void rule3ShouldPostExactlyTheReceivesThatWereSet() throws IOException {
    net.open(depths(2048, 2));
    assertEquals(2, clientQueue().capacity().receiveDepth());
    assertEquals(2, clientQueue().postedReceives());
  }

  @Test
  void rule4ShouldHoldSlotFromBeforeFirstWriteUntilSendCompletes() throws IOException {
    Net.Pair pair = net.shape(SimulatedDevice::unlimitedInline).open(depths(2, 48));
    var pump = new Pump(pair.client(), pair.server(), 100_003, 1);
    List<PostedRequest> posted = net.record(net.client);
    net.client.provider().holdSendCompletions(true);
    for (int i = 0; i < 3; i++) {
      pump.write(1);
      net.sim.runUntilIdle();
    }
    assertEquals(
        List.of("WRITE false", "SEND true", "WRITE false", "SEND true"),
        posted.stream().map(request -> request.opcode() + " " + request.signalled()).toList());
    assertEquals(2, pair.server().available());
    net.sim.fabric().tap(null);
    net.client.provider().holdSendCompletions(false);
    while (!pump.isDone()) {
      net.sim.runUntilIdle();
      pump.step();
    }
    net.sim.runUntilIdle();
    assertEquals(100_003 * 44, pair.client().status().counter("send-bytes"));
    assertEquals(0, Net.total(net.client, "link", "slots-in-use"));
  }

  @Test
  void rule5ShouldKeepSettingsThatGroupWasMadeWithEvenForLaterLinks() throws IOException {
    net.withSecondDevices().listen("max-group-connections=16");
    Net.Pair first = net.connect("");
    List<Pump> traffic = Pump.bothWays(List.of(first), 1 << 20, 5000);
    net.step(traffic);
    net.client.proverb().configure("smc-r", Map.of("max-send-wr", "5", "max-recv-wr", "7"));
    Net.Pair joined = net.connect("");
    clientQueue().breakNow();
    net.runPatiently(traffic);
    net.sim.advance(Duration.ofSeconds(5));
    assertEquals("16/48", depthsOf(joined.client()));
    assertTrue(joined.client().path().notes().toString().contains("keeps"));
    assertEquals(
        List.of(48, 48),
        net.client.provider().queuePairs().stream()
            .map(SimulatedQueuePair::postedReceives)
            .toList());
    assertEquals("5/7", depthsOf(net.connect(15, "").getLast().client()));
  }

  @ParameterizedTest
  @CsvSource({
    "63, 100, 20, 33/20",
    "63, 256, 64, 63/48",
    "64, 256, 64, 64/48",
    "65, 256, 64, 65/48",
    "65, 194, 47, 64/47"
  })
  void rule6ShouldUseLowerOfAskedAndGranted(int sends, int sendGrant, int receiveGrant, String used)
      throws IOException {
    net.shape(device -> device.grant(asked -> new QueueCapacity(sendGrant, receiveGrant, 2, 0)));
    Net.Pair pair = net.open(depths(sends, 48));
    assertEquals(used, depthsOf(pair.client()));
    assertTrue(used.endsWith("/" + clientQueue().postedReceives()));
    net.run(Pump.bothWays(List.of(pair), 50_000, 50));
  }

  @Test
  void rule7ShouldHalveQueuesDownToDefaultsWhileMemoryIsShort() throws IOException {
    net.listen(depths(16, 2048));
    net.client.provider().failNext(SetupCall.ALLOCATE, 2);
    Net.Pair pair = net.connect(depths(16, 2048));
    assertEquals("16/512", depthsOf(pair.client()));
    assertTrue(pair.client().path().notes().toString().contains("in place of 16 and 2048"));
    net.exchange(pair, 100_000);

    net.listen(depths(16, 2048) + "&eid=OTHER");
    net.server.provider().failNext(SetupCall.ALLOCATE, 7);
    assertTrue(net.dial("eid=OTHER").client().path().toString().contains("0x01010000"));
  }

  @Test
  void rule8ShouldSendAgainstPeersReceivesNotItsOwn() throws IOException {
    List<String> mesh = List.of(depths(2, 2), depths(16, 48), depths(2048, 2), depths(2, 2048));
    for (String server : mesh) {
      for (String client : mesh) {
        CreditsTest.assertNoRnrAndNoStall(server, client, 20_000, 200);
      }
    }
  }

  @Test
  void rule9ShouldServeLlcFirstAndThenEveryConnectionInTurn() throws IOException {
    var peer = new ScriptedPeer(net);
    Listener<ByteStream> listener = net.listen(depths(2, 48));
    List<ByteStream> streams = new ArrayList<>();
    while (streams.size() < 255) {
      streams.add(peer.establish(listener).stream);
    }
    net.sim.runUntilIdle();
    net.server.provider().holdSendCompletions(true);
    for (ByteStream stream : streams) {
      stream.write(Pump.pattern(0, 1));
    }
    peer.send(new Llc.TestLink(false, 1, 2));
    assertEquals(1, peer.nextCdc().token());
    assertEquals(2, peer.nextCdc().token());
    net.server.provider().holdSendCompletions(false);
    net.sim.fabric().settle();
    streams.getFirst().write(Pump.pattern(0, 1));
    assertEquals(new Llc.TestLink(true, 1, 2), peer.next());
    for (int token = 3; token <= 255; token++) {
      assertEquals(token, peer.nextCdc().token());
    }
    assertEquals(1, peer.nextCdc().token());
  }

  @Test
  void rule9ShouldBoundWaitForSlotEvenWhilePeerKeepsTalking() throws IOException {
    var peer = new ScriptedPeer(net);
    ScriptedPeer.Call call = peer.establish(net.listen(depths(2, 48)));
    net.sim.runUntilIdle();
    net.server.provider().holdSendCompletions(true);
    for (int i = 0; i < 3; i++) {
      call.stream.write(Pump.pattern(0, 1));
    }
    for (int seconds = 0; seconds < 70; seconds += 10) {
      call.write(0, 0);
      net.sim.advance(Duration.ofSeconds(10));
    }
    assertThrows(SocketException.class, () -> call.stream.write(Pump.pattern(0, 1)));
  }

  @Test
  void rule10ShouldGiveFourthLargestLinkAnotherCompletionQueue() throws IOException {
    var rxe = new DeviceLimits(16_384, 32_767, 2, 64, 1, 1, 1 << 30, Long.MAX_VALUE);
    net.shape(device -> device.limits(rxe)).listen("eid=A,B,C,D");
    List<Long> queues = new ArrayList<>();
    for (String eid : List.of("A", "B", "C", "D")) {
      net.connect(depths(2048, 2048) + "&eid=" + eid);
      queues.add(
          net.client.provider().openResources().stream()
              .filter(resource -> resource.contains("completion queue"))
              .count());
    }
    assertEquals(List.of(1L, 1L, 1L, 2L), queues);
  }
}
