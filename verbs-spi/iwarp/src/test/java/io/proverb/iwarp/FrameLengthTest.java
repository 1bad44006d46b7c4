package io.proverb.iwarp;

import io.proverb.settings.Settings;
import io.proverb.verbs.SendRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Only a peer that has said so gets frames that are longer than a TCP segment. */
class FrameLengthTest extends RawPeerFixture {
  private static final int MESSAGE = 2000;
  private static final int SHORT_PAYLOAD = 1176;

  private void acceptAndHear(String firstFpdu) throws IOException {
    acceptPlainly();
    peer.sendFpdu(firstFpdu);
  }

  private void sendMessage() {
    side.queuePair.post(new SendRequest().send(0).add(side.memory, 0, MESSAGE).signalled());
  }

  private void expectOneFrame() {
    peer.expectFpdu(send(1) + "00".repeat(MESSAGE));
  }

  private void expectTwoFrames() {
    String header = "%s43 00000000 00000000 00000001 %08x";
    peer.expectFpdu(header.formatted("01", 0) + "00".repeat(SHORT_PAYLOAD));
    peer.expectFpdu(header.formatted("41", SHORT_PAYLOAD) + "00".repeat(MESSAGE - SHORT_PAYLOAD));
  }

  @Test
  void shouldFitFramesIntoOneTcpSegmentForAnAdapter() throws IOException {
    acceptAndHear(EMPTY_WRITE);
    sendMessage();
    expectTwoFrames();
  }

  @Test
  void shouldAnswerTheMarkAndThenSendLongFrames() throws IOException {
    acceptAndHear(OWN_EMPTY_WRITE);
    peer.expectFpdu(OWN_EMPTY_WRITE);
    sendMessage();
    expectOneFrame();
  }

  @Test
  void shouldSendLongFramesAsInitiatorOnceTheMarkIsAnswered() throws IOException {
    connect(Settings.DEFAULTS, "1002 0004 c003 c002");
    peer.send(Bytes.hex(Bytes.REPLY + "1002 0004 8002 8003"));
    peer.expectFpdu(OWN_EMPTY_WRITE);
    side.receive(4);
    peer.sendFpdu(OWN_EMPTY_WRITE);
    peer.sendFpdu(send(1) + "00000000");
    side.next();
    sendMessage();
    expectOneFrame();
  }

  @Test
  void shouldObeyTheSettingWhateverThePeer() throws IOException {
    listen(Settings.DEFAULTS.with(Options.MAX_ULPDU, "64768"));
    acceptAndHear(EMPTY_WRITE);
    sendMessage();
    expectOneFrame();
  }
}
