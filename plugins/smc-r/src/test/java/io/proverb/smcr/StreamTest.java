package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Status;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams between two Proverb ends, whichever way their cursors travel. */
@ParameterizedClass
@EnumSource(Cursors.class)
class StreamTest {
  private static final int RING = 16 << 10;

  final Net net;

  StreamTest(Cursors cursors) {
    net = new Net(cursors);
  }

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
  void shouldDeliverEverythingWrittenBeforeCloseAndThenEnd() throws IOException {
    Net.Pair pair = net.open("rmb-size=16KiB");
    var pump =
        new Pump(
            pair.client(), pair.server(), net.cursors == Cursors.SHARED ? RING : 2 * RING, RING);
    while (pump.written < pump.total) {
      pump.write(RING);
      net.sim.runUntilIdle();
    }
    pair.client().close();
    net.run(List.of(pump));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
    assertEquals(1, pair.server().write(ByteBuffer.allocate(1)), "as over TCP");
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
  void shouldGiveBytesThatCameBeforeAbortAndThenReset() throws IOException {
    Net.Pair pair = net.open("");
    pair.client().write(ByteBuffer.allocate(99));
    pair.client().abort();
    net.sim.advance(Duration.ofSeconds(5));

    assertThrows(SocketException.class, () -> pair.server().write(ByteBuffer.allocate(1)));
    assertEquals(99, pair.server().available());
    assertEquals(9, pair.server().tryReadInPlace((_, _, _) -> 9));
    assertEquals(90, pair.server().read(ByteBuffer.allocate(100)));
    assertThrows(SocketException.class, () -> pair.server().read(ByteBuffer.allocate(1)));
  }

  @Test
  void shouldGiveBytesThatCameBeforeLinkFailedAndThenError() throws IOException {
    Net.Pair pair = net.open("");
    pair.client().write(ByteBuffer.allocate(99));
    net.sim.runUntilIdle();
    net.server.provider().queuePairs().getFirst().breakNow();
    net.sim.advance(Duration.ofMinutes(5));

    assertEquals(99, pair.server().available());
    assertEquals(99, pair.server().read(ByteBuffer.allocate(100)));
    assertThrows(SocketException.class, () -> pair.server().read(ByteBuffer.allocate(1)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldMoveFileThroughLoansOfRingsThatWrap(boolean inline, @TempDir Path folder)
      throws IOException {
    Net.Pair pair =
        net.shape(inline ? SimulatedDevice::unlimitedInline : _ -> {}).open("rmb-size=16KiB");
    net.exchange(pair, 777);
    Path source = Files.write(folder.resolve("source"), Pump.bytes(60_000));
    Path copy = folder.resolve("copy");

    try (var in = FileChannel.open(source);
        var out = FileChannel.open(copy, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      for (int round = 0; round < 100 && out.size() < in.size(); round++) {
        pair.client().tryTransferFrom(in, -1, 5_000);
        net.sim.runUntilIdle();
        pair.server().tryTransferTo(out, -1, 3_000);
      }
    }

    assertEquals(-1, Files.mismatch(source, copy));
  }

  @Test
  void shouldSpreadConnectionsToOnePeerOverShardsThatEachHaveTheirOwnGroups() throws IOException {
    try (var sharded = new Net(1, 0, net.cursors, Map.of("dispatchers", "4"))) {
      sharded.listen("");
      List<Net.Pair> pairs = sharded.connect(32, "");
      sharded.run(Pump.bothWays(pairs, 20_000, 5_000));

      // Each shard has its own driver, and so its own completion queue.
      for (Simulation.Host host : List.of(sharded.client, sharded.server)) {
        assertEquals(
            4,
            host.provider().openResources().stream()
                .filter(name -> name.contains("completion queue"))
                .count());
        assertEquals(32, Net.total(host, "link", "connections"));
        assertTrue(
            Net.rows(host, "link").stream().allMatch(link -> link.counter("connections") <= 8));
      }
    }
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
  void shouldTakeSuggestedSizesOnlyForSettingsLeftAlone() throws IOException {
    net.shape(device -> device.suggestedSizes(new SuggestedSizes(0, 96, 1 << 20))).listen("");
    Net.Pair pair = net.connect("max-recv-wr=48&rmb-size=20000");
    assertEquals("96", pair.server().path().negotiated().get("max-recv-wr"));
    assertEquals(
        net.cursors == Cursors.SHARED ? "2MiB" : "1MiB",
        pair.server().path().negotiated().get("rmb-size"));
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
    assertEquals(net.cursors == Cursors.SHARED ? 0 : 44, writer.counter("send-bytes"));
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
