package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.Subnet;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.testkit.PostedRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The handshake against a scripted peer that behaves as Linux does, or misbehaves. */
@ParameterizedClass
@EnumSource(Cursors.class)
class HandshakeConformanceTest {
  private static final Clc.Limits ONE_LINK = new Clc.Limits(255, 1);

  private final Net net;
  private ScriptedPeer peer;

  HandshakeConformanceTest(Cursors cursors) {
    net = new Net(cursors);
  }

  @BeforeEach
  void makePeer() throws IOException {
    peer = new ScriptedPeer(net);
  }

  @AfterEach
  void closeNet() {
    net.close();
  }

  private <T> T done(CompletableFuture<T> future) {
    net.sim.runUntil(future::isDone);
    return future.join();
  }

  private Throwable failureOf(CompletableFuture<Connection> connect) {
    net.sim.runUntil(connect::isDone);
    return connect.exceptionNow();
  }

  /** Checks that a stream is plain TCP, and carries exactly the application's bytes. */
  private void assertPlain(ByteStream stream, ByteStream tcp, String reason) throws IOException {
    assertTrue(
        stream.path().fallbackReason().orElseThrow().contains(reason), stream.path().toString());
    net.exchange(new Net.Pair(stream, tcp), 3000);
  }

  @Test
  void shouldSendNoClcByteToPeerThatShowedNoOption() throws IOException {
    Listener<ByteStream> plain = peer.host.proverb().listenStreams(peer.host.uri("tcp", 80));
    assertPlain(
        net.client.proverb().connectStream(peer.host.uri("smc-r", 80)),
        plain.accept(),
        "did not show");
    Listener<ByteStream> listener = net.server.proverb().listenStreams(net.server.uri("smc-r", 80));
    ByteStream tcp = peer.call(listener).tcp;
    assertPlain(listener.accept(), tcp, "did not show");
  }

  @Test
  void shouldAcceptProposalOfLinuxClient() throws IOException {
    ScriptedPeer.Call call = peer.call(net.listen("eid=OTHER,PROVERB-LAB"));
    call.tcp.write(Linux.message("proposal"));
    ByteBuffer accept = call.receiveBytes();
    assertEquals(160, accept.limit());
    assertEquals(0x28, accept.get(7));
    assertEquals((byte) 0x80, accept.get(104));
    call.terms = (Clc.Terms) ClcCodec.decode(accept);
    assertEquals("PROVERB-LAB", call.terms.eid());
    peer.connect(call.terms.link());
    call.confirm();
    assertEquals(0x212C0003, peer.nextBytes().getInt());
  }

  /** The captured server allows two links, so the client needs two ports to have offered them. */
  @Test
  void shouldConfirmAcceptOfLinuxServerWithItsReleaseAndLimits() throws IOException {
    net.withSecondDevices();
    var connect = peer.invite("&eid=PROVERB-LAB");
    ScriptedPeer.Call call = peer.answer();
    ByteBuffer accept =
        Linux.message("first-accept").put(31, (byte) 3).put(61, new byte[] {0, 0, 5});
    call.tcp.write(accept);
    ByteBuffer confirm = call.receiveBytes();
    assertEquals(180, confirm.limit());
    assertEquals(0x21, confirm.get(105));
    assertEquals(accept.getShort(140), confirm.getShort(140));
    peer.connect(((Clc.Terms) ClcCodec.decode(confirm)).link());
    peer.send(Linux.message("confirm-link"));
    ByteBuffer response = peer.nextBytes();
    assertEquals(0x212C0083, response.getInt(0));
    assertEquals(0, response.getLong(36));
    assertEquals("2.1", done(connect).path().version());
  }

  @Test
  void shouldDeliverDataThatFollowsDeclineOfClientWithoutEid() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    ScriptedPeer.Call call = peer.call(listener);
    var decline = ClcCodec.encode(new Clc.Decline(false, 0, 0x03030000, false));
    call.tcp.write(ByteBuffer.allocate(29).put(decline).put((byte) 77).flip());
    ByteStream stream = listener.accept();
    ByteBuffer first = ByteBuffer.allocate(9);
    assertEquals(1, stream.read(first));
    assertEquals(77, first.get(0));
    assertPlain(stream, call.tcp, "0x03030000");
  }

  @Test
  void shouldReportAndCountReasonWhenVersion1IsDeclined() throws IOException {
    var connect = peer.invite("&version=1");
    ScriptedPeer.Call call = peer.answer();
    call.send(new Clc.Decline(false, 0, 0x03030000, false));
    assertPlain((ByteStream) done(connect), call.tcp, "0x03030000");
    assertEquals(1, Net.total(net.client, "declines", "received.no-device"));
  }

  @Test
  void shouldFailWithReasonInPlaceOfFallingBackWhenToldTo() throws IOException {
    var connect = peer.invite("&fallback=false");
    peer.answer().send(new Clc.Decline(true, 0, 0x01010000, false));
    assertTrue(failureOf(connect).getMessage().contains("not enough memory"));
  }

  @Test
  void shouldDeclineForeignEid() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    ScriptedPeer.Call call = peer.call(listener);
    call.send(peer.proposal(Version.V2_1, "FOREIGN"));
    ByteBuffer decline = call.receiveBytes();
    assertEquals(44, decline.limit());
    assertEquals(0x03030000, decline.getInt(16));
    assertPlain(listener.accept(), call.tcp, "EID");
    assertEquals(1, Net.total(net.server, "declines", "sent.no-device"));
  }

  @Test
  void shouldDeclineVersion1FromForeignSubnet() throws IOException {
    net.shape(device -> device.gidType(GidEntry.Type.ROCE_V1));
    peer.host.provider().device().gidType(GidEntry.Type.ROCE_V1);
    ScriptedPeer.Call call = peer.call(net.listen(""));
    var subnet = new Subnet(Gid.of(InetAddress.ofLiteral("198.51.100.1")), 24);
    call.send(
        new Clc.Proposal(1, new Clc.V1Offer(peer.end().gid(), 0, List.of(subnet)), null, false));
    ByteBuffer decline = call.receiveBytes();
    assertEquals(28, decline.limit());
    assertEquals(0x03070000, decline.getInt(16));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "eye-catcher, 0, 71",
    "trailer, 159, 0",
    "unknown type, 4, 9",
    "Confirm for Accept, 4, 3",
    "RMBE index 0, 45, 0",
    "MTU code 0, 50, 0",
    "MTU code 6, 50, 6"
  })
  void shouldFailOnBadClcAndWriteNothing(String fault, int offset, byte value) throws IOException {
    List<PostedRequest> posted = net.record(net.client);
    var connect = peer.invite("");
    ScriptedPeer.Call call = peer.answer();
    call.tcp.write(
        ClcCodec.encode(call.ownTerms(false, true, Version.V2_1, ONE_LINK)).put(offset, value));
    assertTrue(failureOf(connect).getMessage().contains("the peer sent"), fault);
    assertEquals(List.of(), posted);
  }

  @Test
  void shouldAcceptProposalThatArrivesByteByByte() throws IOException {
    ScriptedPeer.Call call = peer.call(net.listen("eid=PROVERB-LAB"));
    for (byte one : Linux.message("proposal").array()) {
      assertEquals(0, call.tcp.available());
      call.tcp.write(ByteBuffer.wrap(new byte[] {one}));
      net.sim.runUntilIdle();
    }
    assertTrue(assertInstanceOf(Clc.Terms.class, call.receive()).firstContact());
  }

  private ScriptedPeer.Call serveFirstContact(Version version, Clc.Limits limits)
      throws IOException {
    var connect = peer.invite("");
    ScriptedPeer.Call call = peer.answer();
    call.send(call.ownTerms(false, true, version, limits));
    call.terms = (Clc.Terms) call.receive();
    peer.connect(call.terms.link());
    peer.send(peer.confirmLink(false));
    assertInstanceOf(Llc.ConfirmLink.class, peer.next());
    call.stream = (ByteStream) done(connect);
    return call;
  }

  @Test
  void shouldRejectSecondLinkAtOnceOnSingleDevice() throws IOException {
    ScriptedPeer.Call call = serveFirstContact(Version.V2, Clc.Limits.FIXED);
    peer.send(Linux.message("add-link"));
    assertEquals(Linux.message("add-link-rejection"), peer.nextBytes());
    call.stream.write(Pump.pattern(0, 100));
    assertEquals(100, peer.nextCdc().producer());
    assertEquals(Pump.pattern(0, 100), call.ring(100));
  }

  @Test
  void shouldOfferSecondLinkToLinuxClientThatWaitsForOneAndGoOnWhenRejected() throws IOException {
    Listener<ByteStream> listener = net.listen("version=2");
    peer.establish(listener);
    var offer = assertInstanceOf(Llc.AddLink.class, peer.next());
    assertEquals(1, offer.keys().size());
    peer.send(offer.rejection());
    assertNull(peer.next());
    assertEquals(1, net.server.provider().queuePairs().size());
    assertFalse(peer.establish(listener).terms.firstContact());
  }

  @Test
  void shouldAnswerConfirmRkeyWhileWaitingForAcceptOfSecondConnection() throws IOException {
    serveFirstContact(Version.V2_1, ONE_LINK);
    var connect = peer.invite("");
    ScriptedPeer.Call call = peer.answer();
    peer.send(Linux.message("confirm-rkey"));
    assertEquals(Linux.message("confirm-rkey-response"), peer.nextBytes());
    call.send(call.ownTerms(false, false, Version.V2, ONE_LINK));
    var key = assertInstanceOf(Llc.ConfirmRkey.class, peer.next());
    assertEquals(0, call.tcp.available());
    peer.send(new Llc.ConfirmRkey(true, false, key.rkey(), key.address(), List.of()));
    assertEquals(108, call.receiveBytes().limit());
    ((ByteStream) done(connect)).write(Pump.pattern(0, 100));
    assertEquals(2, peer.nextCdc().token());
    assertEquals(Pump.pattern(0, 100), call.ring(100));
    assertEquals(1, net.client.provider().queuePairs().size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void shouldKeepDataAndCloseThatOvertakeConfirm(boolean groupEndsToo) throws IOException {
    Listener<ByteStream> listener = net.listen("");
    peer.establish(listener);
    ScriptedPeer.Call call = peer.propose(listener);
    call.write(100, Cdc.CLOSED);
    if (groupEndsToo) {
      peer.send(Linux.message("delete-group"));
    }
    net.sim.runUntilIdle();
    call.confirm();
    ByteStream stream = listener.accept();
    ByteBuffer bytes = ByteBuffer.allocate(200);
    stream.read(bytes);
    assertEquals(Pump.pattern(0, 100), bytes.flip());
    assertEquals(-1, stream.read(bytes.clear()));
  }

  @Test
  void shouldDeclineAcceptForStaleGroupAsOutOfSync() throws IOException {
    var connect = peer.invite("");
    ScriptedPeer.Call call = peer.answer();
    call.send(call.ownTerms(false, false, Version.V2, ONE_LINK));
    ByteBuffer decline = call.receiveBytes();
    assertEquals(0x28, decline.get(7));
    assertEquals(0x04000000, decline.getInt(16));
    assertPlain((ByteStream) done(connect), call.tcp, "0x04000000");
  }

  @Test
  void shouldMakeFirstContactAfterClientDeclaredGroupOutOfSync() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    peer.establish(listener);
    peer.propose(listener).send(new Clc.Decline(true, 0, 0x04000000, true));
    assertTrue(listener.accept().path().isFallback());
    assertTrue(peer.propose(listener).terms.firstContact());
  }

  @Test
  void shouldStartAnotherGroupForConnection17AtLimitOf16() throws IOException {
    net.listen("");
    net.connect(16, "max-group-connections=16");
    assertEquals(1, net.server.provider().queuePairs().size());
    net.exchange(net.connect("max-group-connections=16"), 100);
    assertEquals(2, net.server.provider().queuePairs().size());
  }

  /** Bursts of ten are more than the rings that are kept, so keys are both reused and deleted. */
  @Test
  void shouldServeThousandConnectionsInSequenceOnOneGroup() throws IOException {
    net.listen("rmb-size=16KiB");
    for (int i = 0; i < 100; i++) {
      List<Net.Pair> pairs = net.connect(10, "rmb-size=16KiB");
      net.run(Pump.bothWays(pairs, 10, 10));
      pairs.forEach(Net.Pair::close);
    }
    net.sim.runUntilIdle();
    assertEquals(1, net.server.provider().queuePairs().size());
    assertTrue(net.server.provider().regions().size() < 20);
  }

  @Test
  void shouldFallBackOnBothEndsWhenRdmaDoesNotGetThrough() throws IOException {
    net.listen("");
    net.client.provider().device().portDownSilently();
    Net.Pair pair = net.dial("");
    assertPlain(pair.client(), pair.server(), "0x02010000");
    assertEquals(List.of(), net.client.provider().leaks());
  }

  @Test
  void shouldLeaveDeclineToLinuxClientWhenConfirmLinkTimesOut() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    ScriptedPeer.Call call = peer.propose(listener);
    call.confirm();
    net.sim.advance(Duration.ofSeconds(20));
    assertEquals(0, call.tcp.available());
    call.send(new Clc.Decline(true, 0, 0x02010000, false));
    assertPlain(listener.accept(), call.tcp, "0x02010000");
  }

  @Test
  void shouldNeverDeclineAfterConfirmBecauseServerMay() throws IOException {
    var connect = peer.invite("");
    ScriptedPeer.Call call = peer.answer();
    call.send(call.ownTerms(false, true, Version.V2_1, ONE_LINK));
    call.receive();
    net.sim.advance(Duration.ofSeconds(20));
    call.send(new Clc.Decline(true, 0, 0x02010000, false));
    assertPlain((ByteStream) done(connect), call.tcp, "0x02010000");
  }

  @Test
  void shouldResetInPlaceOfDeliveringDeclineThatComesTooLate() throws IOException {
    ScriptedPeer.Call call = serveFirstContact(Version.V2_1, ONE_LINK);
    call.send(new Clc.Decline(true, 0, 0x02010000, false));
    var reset =
        assertThrows(SocketException.class, () -> call.stream.read(ByteBuffer.allocate(99)));
    assertTrue(reset.getMessage().contains("declined"), reset.getMessage());
  }
}
