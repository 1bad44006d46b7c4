package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Status;
import io.proverb.TransportPath;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams between two Proverb ends. */
class StreamTest {
  private static final int RING = 16 << 10;

  private final Net net = new Net();

  @AfterEach
  void closeNet() {
    net.close();
  }

  @ParameterizedTest
  @CsvSource({"2.1,2.1,2.1", "2,2.1,2", "2.1,2,2", "1,2.1,1", "2.1,1,1", "1,1,1"})
  void shouldSpeakHighestSharedVersionOnUnframedDevice(String server, String client, String spoken)
      throws IOException {
    net.shape(device -> device.linkType(LinkType.MEMORY).unlimitedInline());
    net.listen("version=" + server);
    for (Net.Pair pair : net.connect(2, "version=" + client)) {
      assertEquals(spoken, pair.client().path().version());
      assertEquals(spoken, pair.server().path().version());
      net.exchange(pair, 600_000);
    }
    assertEquals(1, net.server.provider().queuePairs().size());
  }

  @ParameterizedTest
  @CsvSource({"ROCE_V1,1", "ROCE_V2,2.1"})
  void shouldChooseVersionByGidType(GidEntry.Type type, String spoken) throws IOException {
    Net.Pair pair = net.shape(device -> device.gidType(type)).open("");
    assertEquals(spoken, pair.client().path().version());
    net.exchange(pair, 100_000);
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
  void shouldDeliverEverythingWrittenBeforeCloseAndThenEnd() throws IOException {
    Net.Pair pair = net.open("rmb-size=16KiB");
    var pump = new Pump(pair.client(), pair.server(), 2 * RING, RING);
    while (pump.written < pump.total) {
      pump.write(RING);
      net.sim.runUntilIdle();
    }
    pair.client().close();
    net.run(List.of(pump));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
    var refused =
        assertThrows(SocketException.class, () -> pair.server().write(ByteBuffer.allocate(1)));
    assertTrue(refused.getMessage().contains("closed"), refused.getMessage());
  }

  @Test
  void shouldKeepWritingAfterPeerShutsItsOutput() throws IOException {
    Net.Pair pair = net.open("");
    pair.client().shutdownOutput();
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
    net.run(List.of(new Pump(pair.server(), pair.client(), 1 << 20, 50_000)));
  }

  @Test
  void shouldResetPeerAfterItsDataWhenClosingWithUnreadBytes() throws IOException {
    Net.Pair pair = net.open("");
    pair.server().write(ByteBuffer.allocate(1));
    net.sim.runUntilIdle();
    pair.client().write(ByteBuffer.allocate(5));
    pair.client().close();
    net.sim.runUntilIdle();
    assertEquals(5, pair.server().read(ByteBuffer.allocate(9)));
    assertThrows(SocketException.class, () -> pair.server().read(ByteBuffer.allocate(9)));
  }

  @Test
  void shouldKeepUnreadBytesAndCleanEndWhenPeerProcessHasGone() throws IOException {
    Net.Pair pair = net.open("");
    pair.client().write(ByteBuffer.allocate(5));
    net.client.proverb().close();
    net.sim.advance(Duration.ofMinutes(5));
    assertEquals(5, pair.server().read(ByteBuffer.allocate(9)));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(9)));
    pair.server().close();
    net.sim.runUntilIdle();
    assertEquals(List.of(), net.server.provider().leaks());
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
  void shouldEndIdleGroupAtItsTimeout() throws IOException {
    net.open("idle-timeout=100s").close();
    net.sim.advance(Duration.ofSeconds(99));
    assertEquals(1, net.client.provider().queuePairs().size());
    net.sim.advance(Duration.ofSeconds(2));
    assertEquals(List.of(), net.server.provider().leaks());
    assertEquals(List.of(), net.client.provider().leaks());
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

  @Test
  void shouldTakeSuggestedSizesOnlyForSettingsLeftAlone() throws IOException {
    net.shape(device -> device.suggestedSizes(new SuggestedSizes(0, 96, 1 << 20))).listen("");
    Net.Pair pair = net.connect("max-recv-wr=48&rmb-size=20000");
    assertEquals("96", pair.server().path().negotiated().get("max-recv-wr"));
    assertEquals("1MiB", pair.server().path().negotiated().get("rmb-size"));
    assertEquals("48", pair.client().path().negotiated().get("max-recv-wr"));
    assertEquals("32KiB", pair.client().path().negotiated().get("rmb-size"));
  }

  @Test
  void shouldCountBytesRingFillAndWindowStalls() throws IOException {
    Net.Pair pair = net.open("rmb-size=16KiB");
    pair.client().tryWrite(Pump.pattern(0, 3 * RING));
    net.sim.runUntilIdle();
    pair.client().tryWrite(Pump.pattern(0, 3 * RING));
    Status writer = pair.client().status();
    assertEquals("window", writer.attributes().get("stalled"));
    assertEquals(RING, writer.counter("rdma-write-bytes"));
    assertEquals(44, writer.counter("send-bytes"));
    assertEquals(RING, pair.server().status().counter("ring-fill"));
    assertEquals(RING, Net.total(net.client, "link", "rdma-write-bytes"));
  }

  @Test
  void shouldShareOneGroupAmongConnectsThatStartTogether() throws Exception {
    Listener<ByteStream> listener = net.listen("");
    var connects =
        Stream.generate(() -> net.client.proverb().connectAsync(net.uri(""))).limit(20).toList();
    net.sim.runUntilIdle();
    for (var connect : connects) {
      assertEquals("smc-r", connect.getNow(null).path().protocol());
      assertEquals("smc-r", listener.accept().path().protocol());
    }
    assertEquals(1, net.client.provider().queuePairs().size());
  }
}
