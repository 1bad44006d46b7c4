package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.testkit.SimulatedDevice;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** An established connection against a scripted peer that behaves as Linux does, or misbehaves. */
@ParameterizedClass
@EnumSource(Cursors.class)
class DataConformanceTest {
  private static final int RING = ScriptedPeer.RING;

  private final Net net;
  private final ByteBuffer bytes = ByteBuffer.allocate(RING);
  private ScriptedPeer peer;
  private Listener<ByteStream> listener;
  private ScriptedPeer.Call call;

  DataConformanceTest(Cursors cursors) {
    net = new Net(cursors);
  }

  @BeforeEach
  void connect() throws IOException {
    peer = new ScriptedPeer(net);
    listener = net.listen("rmb-size=16KiB&max-recv-wr=2");
    call = peer.establish(listener);
  }

  @AfterEach
  void closeNet() {
    net.close();
  }

  private int read(int most) throws IOException {
    net.sim.runUntilIdle();
    return call.stream.tryRead(bytes.clear().limit(most));
  }

  private String readFailure() {
    return assertThrows(SocketException.class, () -> call.stream.read(bytes.clear())).getMessage();
  }

  @Test
  void shouldNotTakeFullRingForEmptyInEitherDirection() throws IOException {
    call.write(RING, 0);
    assertEquals(RING, read(RING));
    assertEquals(Pump.pattern(0, RING), bytes.flip());
    assertEquals(1L << 32, peer.nextCdc().consumer());
    call.stream.write(Pump.pattern(5, RING));
    Cdc full = peer.nextCdc();
    assertEquals(1L << 32, full.producer());
    assertEquals(Cdc.BLOCKED, full.flags());
    call.stream.write(Pump.pattern(0, 1));
    assertNull(peer.next());
    assertEquals(Pump.pattern(5, RING), call.ring(RING));
  }

  @ParameterizedTest
  @CsvSource({"16KiB,128KiB,false", "128KiB,16KiB,true"})
  void shouldCrossEndsOfUnequalRingsAndWrapCounters(String server, String client, boolean inline)
      throws IOException {
    try (var wrapping = new Net(3, 65_533, net.cursors, Map.of())) {
      if (inline) {
        wrapping.shape(SimulatedDevice::unlimitedInline);
      }
      wrapping.listen("rmb-size=" + server);
      Net.Pair pair = wrapping.connect("rmb-size=" + client);
      wrapping.run(Pump.bothWays(List.of(pair), 700_000, 9_973));
      assertEquals(700_000, pair.server().status().counter("rdma-received-bytes"));
    }
  }

  @Test
  void shouldUpdateBlockedWriterOnceApplicationReads() throws IOException {
    call.write(RING, Cdc.BLOCKED);
    assertNull(peer.next());
    read(RING / 8);
    assertEquals(RING / 8, peer.nextCdc().consumer());
    read(RING);
    assertEquals(1L << 32, peer.nextCdc().consumer());
  }

  @Test
  void shouldSendUpdateForFewBytesOnlyWhenAsked() throws IOException {
    call.write(10, 0);
    read(10);
    assertNull(peer.next());
    call.write(0, Cdc.UPDATE_REQUESTED);
    assertEquals(10, peer.nextCdc().consumer());
  }

  @Test
  void shouldDropCdcWithUnknownTokenOrOldNumber() throws IOException {
    call.sequence = 5;
    call.write(10, 0);
    call.sendCdc(5, 20, 0, Cdc.ABORT);
    peer.send(new Cdc().set(9, call.terms.ring().token() + 512, 30, 0, Cdc.ABORT));
    assertEquals(10, read(RING));
    assertEquals(0, read(RING));
    assertNull(peer.next());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "producer outside the ring, 16384, 0",
    "more than one ring, 4294967297, 0",
    "consumer past what was sent, 0, 1"
  })
  void shouldAbortOnlyTheConnectionWhoseCursorCannotBe(String fault, long producer, long consumer)
      throws IOException {
    ScriptedPeer.Call other = peer.establish(listener);
    call.sendCdc(1, producer, consumer, 0);
    assertTrue(readFailure().contains("cursor"), fault);
    assertEquals(Cdc.ABORT, peer.nextCdc().flags());
    other.write(10, 0);
    assertEquals(10, other.stream.read(bytes.clear()));
  }

  @Test
  void shouldSendUpdateAfterUrgentByteIsRead() throws IOException {
    call.write(5, Cdc.URGENT);
    assertEquals(4, read(4));
    assertNull(peer.next());
    assertEquals(1, read(4));
    assertEquals(5, peer.nextCdc().consumer());
    call.write(7, 0);
    assertEquals(7, read(RING));
  }

  @Test
  void shouldNotTakeTcpFinForEndOfStream() throws IOException {
    call.tcp.shutdownOutput();
    assertEquals(0, read(RING));
    call.write(10, Cdc.DONE);
    assertEquals(10, read(RING));
    assertEquals(-1, read(RING));
    call.stream.write(Pump.pattern(0, 3));
    assertEquals(3, peer.nextCdc().producer());
  }

  @ParameterizedTest
  @CsvSource({"128", "64"})
  void shouldTakeTailThatBlockedLinuxWriterSendsAfterItsDoneOrClosed(int flag) throws IOException {
    call.write(RING, Cdc.BLOCKED | flag);
    net.sim.advance(Duration.ofSeconds(10));
    assertEquals(RING, read(RING));
    assertEquals(0, read(RING));
    call.write(10, flag);
    assertEquals(10, read(RING));
    assertEquals(-1, read(RING));
  }

  @Test
  void shouldBelieveDoneOfBlockedWriterOnceRingHasStayedEmpty() throws IOException {
    call.write(RING, Cdc.BLOCKED | Cdc.DONE);
    assertEquals(RING, read(RING));
    net.sim.advance(Duration.ofMillis(499));
    assertEquals(0, read(RING));
    net.sim.advance(Duration.ofMillis(1));
    assertEquals(-1, read(RING));
  }

  @Test
  void shouldReportAbortAsResetAndSendOneBack() {
    call.write(0, Cdc.ABORT);
    assertTrue(readFailure().contains("reset"));
    assertEquals(Cdc.ABORT, peer.nextCdc().flags());
  }

  @Test
  void shouldEchoTestLinkWhileApplicationIsIdle() {
    peer.send(new Llc.TestLink(false, 1, 2));
    assertEquals(new Llc.TestLink(true, 1, 2), peer.next());
  }

  @Test
  void shouldTestSilentLinkAndAbortConnectionsWhenPeerStopsAnswering() throws IOException {
    net.sim.advance(Duration.ofMillis(29_999));
    assertNull(peer.next());
    net.sim.advance(Duration.ofMillis(1));
    assertEquals(new Llc.TestLink(false, 0, 0), peer.next());
    peer.send(new Llc.TestLink(true, 0, 0));
    net.sim.advance(Duration.ofMillis(33_999));
    assertEquals(0, read(1));
    net.sim.advance(Duration.ofMillis(1));
    assertThrows(SocketException.class, () -> read(1));
    assertTrue(readFailure().contains("TEST LINK"));
  }

  @Test
  void shouldTestLinkSoonAfterTcpConnectionEndsWithoutClose() {
    long startNs = net.sim.now();
    call.tcp.close();
    assertTrue(readFailure().contains("TEST LINK"));
    assertEquals(Duration.ofMillis(4100).toNanos(), net.sim.now() - startNs);
  }

  @Test
  void shouldIgnoreUnknownLlcTypesAndRepostTheirReceives() throws IOException {
    for (int type : List.of(0x0A, 0x85, 0x08, 0xFE, 0x0A)) {
      peer.send(ByteBuffer.allocate(44).put(0, (byte) type));
    }
    peer.send(ByteBuffer.allocate(3));
    peer.send(ByteBuffer.allocate(8192));
    call.write(10, 0);
    assertEquals(10, read(RING));
    assertNull(peer.next());
    assertEquals(2, net.server.provider().queuePairs().getFirst().postedReceives());
  }

  @Test
  void shouldGoOnAfterValidationOfSeenNumber() throws IOException {
    call.write(10, 0);
    call.sendCdc(1, 0, 0, Cdc.VALIDATION);
    call.position = 0;
    call.write(25, 0);
    assertEquals(25, read(RING));
    assertEquals(Pump.pattern(0, 25), bytes.flip());
  }

  @Test
  void shouldAbortAfterValidationOfUnseenNumber() {
    call.sendCdc(1, 0, 0, Cdc.VALIDATION);
    assertTrue(readFailure().contains("data was lost"));
  }

  @Test
  void shouldAbortConnectionsWithNoResponseWhenPeerEndsGroup() throws IOException {
    peer.send(Linux.message("delete-group"));
    assertTrue(readFailure().contains("ended the link group"));
    assertNull(peer.next());
    assertTrue(peer.propose(listener).terms.firstContact());
  }

  @Test
  void shouldCountUnknownKeysOfLongDeleteRkey() {
    peer.send(ByteBuffer.allocate(8 + 4 * 200).put(0, (byte) 0x29).put(4, (byte) 200));
    ByteBuffer response = peer.nextBytes();
    assertEquals(44, response.limit());
    assertEquals(0xA0C8C8, response.getInt(2));
  }

  @Test
  void shouldLeaveCreditsOffWarnAndLoseNothingToRnrWhenPeerHasNoCredits() throws IOException {
    for (int i = 0; i < 200; i++) {
      call.write(50, 0);
    }
    net.sim.fabric().settle();
    net.sim.runUntil(() -> call.stream.status().counter("ring-fill") == 10_000);
    assertEquals(10_000, read(RING));
    assertEquals(Pump.pattern(0, 10_000), bytes.flip());
    assertTrue(net.server.provider().rnrEvents() > 0);
    assertEquals(ByteBuffer.allocate(18), peer.nextBytes().slice(26, 18));
    assertEquals("false", call.stream.path().negotiated().get("rnr-credits"));
    assertTrue(call.stream.path().notes().toString().contains("receiver-not-ready"));
  }
}
