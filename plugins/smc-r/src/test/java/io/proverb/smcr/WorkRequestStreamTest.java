package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.TransportPath;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What is particular to streams whose cursors travel in messages. */
class WorkRequestStreamTest {
  private static final int RING = 16 << 10;

  private final Net net = new Net();

  @AfterEach
  void closeNet() {
    net.close();
  }

  @Test
  void shouldWriteFromCallersMemoryWithNoSendBufferWhereInlineIsUnlimited() throws IOException {
    Net.Pair pair = net.shape(SimulatedDevice::unlimitedInline).open("rmb-size=1MiB");
    List<PostedRequest> posted = net.record(net.client);
    pair.client().write(Pump.pattern(0, 60_000));
    assertEquals(Opcode.WRITE, posted.getFirst().opcode());
    assertEquals(60_000, posted.getFirst().length());
    assertTrue(posted.getFirst().inline());
    assertTrue(net.client.provider().registeredBytes() < 1100 << 10);
  }

  @Test
  void shouldMergeSmallWritesWhileSlotsAreShortButNeverDelayALoneOne() throws IOException {
    Net.Pair pair = net.open("max-send-wr=2");
    List<PostedRequest> posted = net.record(net.client);
    var pump = new Pump(pair.client(), pair.server(), 6400, 64);
    net.client.provider().holdSendCompletions(true);
    pump.write(64);
    assertEquals(2, posted.size());
    while (pump.write(64)) {
      assertEquals(4, posted.size());
    }
    net.client.provider().holdSendCompletions(false);
    net.run(List.of(pump));
    assertEquals(3, posted.stream().filter(PostedRequest::isSend).count());
    assertEquals(1, pair.client().status().counter("stalls.slots"));
  }

  @Test
  void shouldReuseClearedRingWithNoLlcMessageForNextConnection() throws IOException {
    Net.Pair first = net.open("rmb-size=16KiB&version=1");
    net.exchange(first, 3000);
    first.close();
    net.sim.runUntilIdle();
    int calls = net.server.provider().setupCalls();
    List<PostedRequest> posted = net.record(net.server);
    net.connect("rmb-size=16KiB&version=1");
    assertEquals(List.of(), posted);
    assertEquals(calls, net.server.provider().setupCalls());
    MemoryRegion ring =
        net.server.provider().regions().stream()
            .filter(region -> region.memory().byteSize() == RING)
            .findFirst()
            .orElseThrow();
    assertEquals(-1, ring.memory().mismatch(MemorySegment.ofArray(new byte[RING])));
  }

  @Test
  void shouldWithdrawRingFromPeerThatNeverCloses() throws IOException {
    Net.Pair pair = net.open("");
    long before = net.client.provider().registeredBytes();
    pair.client().write(ByteBuffer.allocate(5));
    pair.client().close();
    net.sim.advance(Duration.ofSeconds(59));
    assertEquals(before, net.client.provider().registeredBytes());
    net.sim.advance(Duration.ofSeconds(2));
    assertEquals(before - (512 << 10), net.client.provider().registeredBytes());
    assertEquals(5, pair.server().read(ByteBuffer.allocate(9)));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(9)));
  }

  @Test
  void shouldFit32ConnectionsUnder8MiBMemlockLimitAndSayWhatShrank() throws IOException {
    net.shape(device -> device.lockedBytes(8 << 20)).listen("");
    List<Net.Pair> pairs = net.connect(32, "");
    net.run(Pump.bothWays(pairs, 40_000, 10_000));
    TransportPath last = pairs.getLast().client().path();
    assertTrue(last.notes().toString().contains("in place of 256KiB"), last.notes().toString());
  }

  /**
   * Only the fabric moves, so a write that was left to a later poll or timer would not be posted.
   */
  @Test
  void shouldHavePostedLastWriteOfBurstWhenItReturns() throws IOException {
    Net.Pair pair = net.shape(SimulatedDevice::unlimitedInline).open("max-recv-wr=192");

    for (int writes = 1; writes <= 100; writes++) {
      assertEquals(64, pair.client().tryWrite(Pump.pattern(0, 64)));
      assertEquals(64L * writes, pair.client().status().counter("rdma-write-bytes"));
      net.sim.fabric().settle();
    }
  }

  @Test
  void shouldHaveItsShardPolledWhileAcceptedBytesWaitForThePeersRing() throws IOException {
    Net.Pair pair = net.open("rmb-size=16KiB");
    var pump = new Pump(pair.client(), pair.server(), RING + 2000, 1000);
    while (pump.write(1000)) {
      net.sim.runUntilIdle();
    }
    assertEquals(2000, pair.client().status().counter("unsent-bytes"), 4);
    assertTrue(net.client.demandsPolling());

    pair.server().write(Pump.pattern(0, 1));
    net.sim.runUntilIdle();
    assertTrue(net.client.demandsPolling());

    net.run(List.of(pump));
    net.sim.runUntilIdle();
    assertFalse(net.client.demandsPolling());
  }

  @Test
  void shouldLoseNoAcceptedByteWhenWriterDiesWhileReaderIsStopped() throws IOException {
    Net.Pair pair = net.shape(SimulatedDevice::unlimitedInline).open("");
    var pump = new Pump(pair.client(), pair.server(), 200_000, 1000);
    net.server.provider().holdReceiveCompletions(true);
    while (pump.write(1000)) {
      net.sim.runUntilIdle();
    }
    assertEquals("credits", pair.client().status().attributes().get("stalled"));

    net.client.provider().queuePairs().getFirst().breakNow();
    net.server.provider().holdReceiveCompletions(false);
    net.sim.runUntilIdle();

    assertEquals(pump.written, pair.server().available());
  }

  @Test
  void shouldPassOnTurnOfWriterThatDoesNotComeBack() throws IOException {
    net.shape(SimulatedDevice::unlimitedInline).listen("max-recv-wr=2");
    List<Net.Pair> pairs = net.connect(2, "");
    net.sim.runUntilIdle();
    assertEquals(1, pairs.getFirst().client().tryWrite(Pump.pattern(0, 1)));
    assertEquals(0, pairs.getFirst().client().tryWrite(Pump.pattern(0, 1)));
    long startNs = net.sim.now();

    pairs.getLast().client().write(Pump.pattern(0, 1));

    assertEquals(Duration.ofMillis(10).toNanos(), net.sim.now() - startNs);
  }

  @Test
  void shouldFailCloseWithCountOfBytesThatLinkLost() throws IOException {
    Net.Pair pair = net.open("rmb-size=16KiB");
    pair.client().write(Pump.pattern(0, RING));
    pair.client().write(Pump.pattern(0, 1234));
    pair.client().close();
    net.sim.advance(Duration.ofMinutes(5));
    assertFalse(pair.client().whenClosed().isDone());

    net.client.provider().queuePairs().getFirst().breakNow();
    net.sim.runUntil(pair.client().whenClosed()::isDone);

    String message = pair.client().whenClosed().exceptionNow().getMessage();
    assertTrue(message.replace(",", "").contains("1234"), message);
  }
}
