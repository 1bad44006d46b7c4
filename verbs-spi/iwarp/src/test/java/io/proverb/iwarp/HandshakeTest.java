package io.proverb.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.settings.Settings;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** MPA's handshake in both roles, against scripted bytes. */
class HandshakeTest extends RawPeerFixture {
  private static final String EMPTY_RESPONSE = "c142 00000001 0000000000000000";
  private static final String DEFAULT_REQUEST = "1002 0004 c003 c002";

  private void reply(String frame) throws IOException {
    peer.send(Bytes.hex(Bytes.REPLY + frame));
  }

  private void postSend() {
    side.queuePair.post(new SendRequest().send(0).add(side.memory, 0, 1));
  }

  private static String rtr(String type) {
    return switch (type) {
      case "write" -> EMPTY_WRITE;
      case "read" -> readRequest(1, 0, 1, 0);
      default -> send(1);
    };
  }

  @ParameterizedTest
  @CsvSource({
    "0001 0000, 0001 0000",
    "0002 0000, 0002 0000",
    "1802 0004 3fff 3fff, 1002 0004 0003 0002"
  })
  void shouldHoldItsSendsUntilTheInitiatorHasSent(String request, String reply) throws IOException {
    accept(request, reply);
    reactor.runUntil("the connection", () -> side.established != null);
    assertEquals(ConnectParameters.UNSTATED, side.established.responderResources());
    postSend();
    peer.expectSilence();
    peer.sendFpdu(EMPTY_WRITE);
    peer.expectFpdu(send(1) + "00");
  }

  @ParameterizedTest
  @CsvSource({
    "write, c002 c002, 8003 8002",
    "read, c002 4002, 8003 4002",
    "send, c002 0002, c003 0002",
    "write, 8002 0002, 8003 8002"
  })
  void shouldTakeEachRtrAndHideItFromTheApplication(String type, String offered, String chosen)
      throws IOException {
    accept("1002 0004" + offered, "1002 0004" + chosen);
    side.receive(4);
    assertNull(side.established);
    peer.sendFpdu(rtr(type));
    reactor.runUntil("the connection", () -> side.established != null);
    if (type.equals("read")) {
      peer.expectFpdu(EMPTY_RESPONSE);
    }
    peer.sendFpdu(send(type.equals("send") ? 2 : 1) + "010203");
    assertEquals(3, side.next().length());
  }

  @ParameterizedTest
  @CsvSource({"write, 8002 8002", "read, 8002 4002", "send, c002 0002"})
  void shouldSendTheRtrThatTheResponderChose(String type, String chosen) throws IOException {
    connect(Settings.DEFAULTS, DEFAULT_REQUEST);
    side.receive(4);
    peer.expectSilence();
    // The reply and a first message in one piece, as siw may send them.
    peer.send(
        Bytes.hex(
            Bytes.REPLY + "1002 0004" + chosen + Bytes.hex(Bytes.fpdu(send(1) + "07", false))));
    peer.expectFpdu(type.equals("write") ? OWN_EMPTY_WRITE : rtr(type));
    if (type.equals("read")) {
      peer.sendFpdu(EMPTY_RESPONSE);
    }
    assertEquals(1, side.next().length());
    postSend();
    peer.expectFpdu(send(type.equals("send") ? 2 : 1) + "07");
  }

  @Test
  void shouldNudgeAResponderThatStaysSilent() throws IOException {
    connect(Settings.DEFAULTS.with(Options.REVISION, "1"), "0001 0000");
    reply("4001 0000");
    reactor.runUntil("the connection", () -> side.established != null);
    postSend();
    peer.expect(Bytes.fpdu(send(1) + "00", true));
    peer.expect(Bytes.fpdu(OWN_EMPTY_WRITE, true));
  }

  @ParameterizedTest
  @CsvSource({
    "9002 0004 8002 8002, 2004",
    "1002 0004 8002 8081, 2006",
    "1002 0004 8002 4002, 2007"
  })
  void shouldTerminateOnReplyThatItCannotServe(String reply, String code) throws IOException {
    connect(Settings.DEFAULTS.with(Options.RTR, "write"), "1002 0004 8003 8002");
    reply(reply);
    peer.expectFpdu(TERMINATE + code + "0000");
    peer.expectEnd();
    assertEquals(VerbsException.Reason.PEER_VIOLATION, side.awaitEnd().reason());
    assertNull(side.established);
  }

  @ParameterizedTest
  @CsvSource({
    "3002 0008 00000000 62757379, connection: busy",
    "3002 0000, connection",
    "2001 0002 1b5b, connection"
  })
  void shouldShowTheReasonForARejectionOnlyIfItIsText(String reply, String ending)
      throws IOException {
    connect(Settings.DEFAULTS, DEFAULT_REQUEST);
    reply(reply);
    assertEquals(VerbsException.Reason.REFUSED, side.awaitEnd().reason());
    assertTrue(side.ended.getMessage().endsWith("refused the " + ending), side.ended.getMessage());
  }

  @Test
  void shouldSayThatAnotherKindOfServerDoesNotSpeakIwarp() throws IOException {
    connect(Settings.DEFAULTS, DEFAULT_REQUEST);
    peer.send("SSH-2.0".getBytes(StandardCharsets.US_ASCII));
    assertTrue(side.awaitEnd().getMessage().contains("does not speak iWARP"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "474554",
        Bytes.REPLY,
        Bytes.REQUEST + "0003 0000",
        Bytes.REQUEST + "0001 0201",
        Bytes.REQUEST + "1002 0000"
      })
  void shouldDropAMalformedRequestAndKeepServing(String bytes) throws IOException {
    dial().send(Bytes.hex(bytes));
    peer.expectEnd();
    assertTrue(requests.isEmpty());
    assertListenerServes();
  }

  @Test
  void shouldRejectARequestForMarkers() throws IOException {
    dial().send(Bytes.hex(Bytes.REQUEST + "8001 0000"));
    peer.expect(Bytes.hex(Bytes.REPLY + "2001 001d"));
    peer.expect("MPA markers are not supported".getBytes(StandardCharsets.US_ASCII));
    peer.expectEnd();
    assertListenerServes();
  }

  @Test
  void shouldDropAPeerThatNeverFinishesItsRequest() throws IOException {
    listen(Settings.DEFAULTS.with(Options.HANDSHAKE_TIMEOUT, "10ms"));
    dial().send(Bytes.hex(Bytes.REQUEST));
    peer.expectEnd();
  }

  @Test
  void shouldGiveUpOnAPeerThatNeverSendsItsRtr() throws IOException {
    listen(Settings.DEFAULTS.with(Options.HANDSHAKE_TIMEOUT, "50ms"));
    accept(DEFAULT_REQUEST, "1002 0004 8003 8002");
    assertEquals(VerbsException.Reason.TIMED_OUT, side.awaitEnd().reason());
    peer.expectEnd();
  }

  @Test
  void shouldMakeRoomForANewPeerWhenSilentOnesFillTheListener() throws IOException {
    listen(Settings.DEFAULTS.with(Options.HANDSHAKE_TIMEOUT, "1h"));
    for (int i = 0; i < IwarpAcceptor.MAX_PENDING; i++) {
      dial();
    }
    assertListenerServes();
    peers.getFirst().expectEnd();
    assertEquals(1, peers.stream().filter(RawPeer::hasEnded).count());
  }
}
