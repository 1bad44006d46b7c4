package io.proverb.smcr;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.smcr.wire.Version;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.Capability;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SetupCall;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to streams whose cursors are shared words. */
class SharedCursorsTest {
  private static final long LEAST = RingHeader.LENGTH + RingHeader.FIRST_BYTES;

  private final Net net = new Net(Cursors.SHARED);

  @AfterEach
  void closeNet() {
    net.close();
  }

  private static MemorySegment newestRing(Simulation.Host host) {
    return host.provider().regions().stream()
        .filter(SharedRegion.class::isInstance)
        .toList()
        .getLast()
        .memory();
  }

  private static int readOne(ByteStream stream) throws IOException {
    return stream.read(ByteBuffer.allocate(1));
  }

  @ParameterizedTest
  @CsvSource({"true,true,true", "true,false,false", "false,true,false"})
  void shouldShareOnlyIfBothEndsWantToAndSaySo(String server, String client, String agreed)
      throws IOException {
    net.listen("shared-cursors=" + server);
    Net.Pair pair = net.dial("shared-cursors=" + client);

    net.exchange(pair, 100_000);

    for (ByteStream end : List.of(pair.client(), pair.server())) {
      assertEquals(agreed, end.path().negotiated().get("shared-cursors"));
      assertEquals(agreed, end.status().attributes().get("shared-cursors"));
    }
  }

  @Test
  void shouldKeepToMessagesIfOneDeviceCannotShare() throws IOException {
    net.server.provider().device().without(Capability.SHARED_MEMORY);
    net.listen("");

    Net.Pair pair = net.dial("");

    assertEquals("false", pair.client().path().negotiated().get("shared-cursors"));
    net.exchange(pair, 100_000);
  }

  @Test
  void shouldCarryBothKindsOfConnectionOnOneLink() throws IOException {
    net.listen("");
    List<Net.Pair> pairs = List.of(net.connect(""), net.connect("shared-cursors=false"));

    net.run(Pump.bothWays(pairs, 300_000, 7000));

    assertEquals(1, net.client.provider().queuePairs().size());
    assertEquals(600_000, Net.total(net.client, "link", "rdma-write-bytes"));
    pairs.forEach(Net.Pair::close);
    assertEquals(600_000, Net.total(net.client, "link", "rdma-write-bytes"));
  }

  @Test
  void shouldIgnoreReservedByteOfPeerThatIsNotProverb() throws IOException {
    var peer = new ScriptedPeer(net);
    ScriptedPeer.Call call = peer.call(net.listen(""));

    call.tcp.write(ClcCodec.encode(peer.proposal(Version.V2_1, "PROVERB")).put(60, (byte) 1));

    assertEquals(0, call.receiveBytes().get(60));
  }

  @Test
  void shouldChangeOnlyOneReservedByteOfProposal() throws IOException {
    var peer = new ScriptedPeer(net);
    Clc.Proposal plain = peer.proposal(Version.V2_1, "PROVERB");

    ByteBuffer offer = ClcCodec.encode(new Clc.Proposal(0, null, plain.v2(), true));

    assertEquals(ClcCodec.encode(plain).put(60, (byte) 1), offer);
  }

  @Test
  void shouldPostNoRequestToConnectCarryDataOrClose() throws IOException {
    net.open("");
    List<PostedRequest> posted = net.record(net.client);

    Net.Pair pair = net.connect("");
    net.exchange(pair, 1 << 20);
    pair.client().close();

    assertEquals(-1, readOne(pair.server()));
    assertEquals(List.of(), posted);
  }

  @Test
  void shouldNeedWriterNoLongerOnceItsCallsHaveReturned() throws IOException {
    Net.Pair pair = net.open("");
    net.sim.fabric().pause(true);
    pair.client().write(Pump.pattern(0, 60_000));
    pair.client().close();

    net.client.provider().queuePairs().getFirst().breakNow();
    net.sim.advance(Duration.ofMinutes(5));

    assertTrue(pair.client().whenClosed().isDone());
    var all = ByteBuffer.allocate(60_000);
    assertEquals(60_000, pair.server().read(all));
    assertEquals(Pump.pattern(0, 60_000), all.flip());
    assertEquals(-1, readOne(pair.server()));
  }

  @Test
  void shouldGiveBytesOfClientThatClosedBeforeServerCouldMapItsRing() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    net.connect("");
    net.server.provider().failNext(SetupCall.MAP, 1);

    try (ByteStream client = net.client.proverb().connectStream(net.uri(""))) {
      client.write(ByteBuffer.allocate(5));
    }
    ByteStream server = listener.accept();

    assertEquals(5, server.read(ByteBuffer.allocate(9)));
    assertEquals(-1, readOne(server));
    server.write(ByteBuffer.allocate(1));
    assertThrows(SocketException.class, () -> server.write(ByteBuffer.allocate(1)));
  }

  @Test
  void shouldResetBothEndsWhenRingOfLivePeerCannotBeMapped() throws IOException {
    net.open("");
    net.server.provider().failNext(SetupCall.MAP, 1);

    Net.Pair pair = net.connect("");

    var reset = assertThrows(SocketException.class, () -> readOne(pair.client()));
    assertTrue(reset.getMessage().contains("cannot map"), reset.getMessage());
    assertThrows(SocketException.class, () -> readOne(pair.server()));
    assertTrue(pair.server().path().notes().toString().contains("cannot map"));
  }

  @ParameterizedTest
  @CsvSource({"64,1", "1000,1", "8,3", "700,5"})
  void shouldStayAtFirstPagesUnderSmallRequests(int size, int writes) throws IOException {
    Net.Pair pair = net.open("");
    var pump = new Pump(pair.client(), pair.server(), Long.MAX_VALUE, size);

    while (pump.read < 100_000) {
      for (int i = 0; i < writes; i++) {
        pump.write(size);
      }
      pump.read(Integer.MAX_VALUE);
    }

    assertEquals(LEAST, net.server.provider().committedBytes());
  }

  @Test
  void shouldGrowToHoldBacklogAndShrinkOnceThatIsRead() throws IOException {
    Net.Pair pair = net.open("rmb-size=1MiB");
    var pump = new Pump(pair.client(), pair.server(), 1 << 20, 50_000);
    while (pump.write(50_000)) {
      assertTrue(net.server.provider().committedBytes() <= LEAST + 2 * pump.written);
    }
    assertEquals(1 << 20, pump.written);
    net.sim.advance(Duration.ofSeconds(20));
    assertEquals(RingHeader.LENGTH + (1 << 20), net.server.provider().committedBytes());

    net.run(List.of(pump));
    net.sim.advance(Duration.ofSeconds(2));

    assertEquals(LEAST, net.server.provider().committedBytes());
    net.exchange(pair, 3 << 20);
  }

  @Test
  void shouldGoOnWithinItsPagesWhileNoMoreCanBeHad() throws IOException {
    Net.Pair pair = net.open("");
    net.client.provider().failNext(SetupCall.COMMIT, Integer.MAX_VALUE);
    net.sleepers.select();
    var pump = new Pump(pair.client(), pair.server(), 200_000, 50_000);

    pump.write(50_000);
    assertEquals("memory", pair.client().status().attributes().get("stalled"));
    pump.read(Integer.MAX_VALUE);
    net.sim.runUntilIdle();
    net.sleepers.assertNoneOverslept();

    net.run(List.of(pump));
    assertEquals(LEAST, net.server.provider().committedBytes());
  }

  @Test
  void shouldReuseRingOnlyOncePeerHasLetGoOfIt() throws IOException {
    Net.Pair first = net.open("");
    first.server().close();
    int regions = net.server.provider().regions().size();

    Net.Pair second = net.connect("");
    assertEquals(regions + 1, net.server.provider().regions().size());
    first.client().close();
    Net.Pair third = net.connect("");

    assertEquals(regions + 1, net.server.provider().regions().size());
    net.run(Pump.bothWays(List.of(second, third), 50_000, 3000));
  }

  @Test
  void shouldServeClientThatKeepsMoreEndedConnectionsThanAGroupHolds() throws IOException {
    net.listen("rmb-size=16KiB");

    for (int i = 0; i < 600; i++) {
      net.connect("rmb-size=16KiB").server().close();
    }

    assertEquals(600, Net.total(net.client, "link", "connections"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "producer beyond the ring, 0, 16385",
    "producer that went back, 0, -1",
    "state with an unknown bit, 256, 4096"
  })
  void shouldAbortOnlyTheConnectionWhoseWriterStoresNonsense(String fault, int word, long value)
      throws IOException {
    Net.Pair other = net.open("rmb-size=16KiB");
    Net.Pair pair = net.connect("rmb-size=16KiB");

    newestRing(net.server).set(JAVA_LONG, word, value);

    String message = assertThrows(SocketException.class, () -> readOne(pair.server())).getMessage();
    assertTrue(message.contains("broke the SMC-R protocol"), fault + ": " + message);
    assertThrows(SocketException.class, () -> readOne(pair.client()));
    net.exchange(other, 50_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 16_385, Long.MIN_VALUE})
  void shouldAbortOnlyTheConnectionWhoseReaderStoresNonsense(long consumer) throws IOException {
    Net.Pair other = net.open("rmb-size=16KiB");
    Net.Pair pair = net.connect("rmb-size=16KiB");

    new RingHeader(newestRing(net.server)).consumer(consumer);

    var error =
        assertThrows(SocketException.class, () -> pair.client().write(Pump.pattern(0, 20_000)));
    assertTrue(error.getMessage().contains("consumer cursor"), error.getMessage());
    net.exchange(other, 50_000);
  }

  /** Closing the simulation fails if the plugin threw anything but an {@code IOException}. */
  @Test
  void shouldOnlyEverFailCleanlyWhateverIsStoredInTheHeaders() throws IOException {
    Net.Pair other = net.open("rmb-size=64KiB");
    var random = new SplittableRandom(1);
    int failed = 0;

    for (int round = 0; round < 200; round++) {
      Net.Pair pair = net.connect("rmb-size=64KiB");
      try {
        for (int step = 0; step < 20; step++) {
          scribble(newestRing(random.nextBoolean() ? net.server : net.client), random);
          pair.client().tryWrite(Pump.pattern(0, random.nextInt(1, 30_000)));
          pair.server().tryRead(ByteBuffer.allocate(random.nextInt(1, 30_000)));
          net.sim.advance(Duration.ofMillis(300));
        }
      } catch (SocketException _) {
        failed++;
      }
      pair.close();
      net.sim.advance(Duration.ofSeconds(11));
    }

    assertTrue(failed > 100, failed + " connections failed");
    net.exchange(other, 50_000);
  }

  private static void scribble(MemorySegment header, SplittableRandom random) {
    long word = List.of(0, 8, 128, 256, 384, 512).get(random.nextInt(6));
    long change = random.nextLong() >> random.nextInt(Long.SIZE);
    header.set(JAVA_LONG, word, header.get(JAVA_LONG, word) + change);
  }
}
