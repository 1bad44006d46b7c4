package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.MessageConnection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows K1 and K2 of the conformance checklist, and what happens when a reader stops. */
class KeepaliveTest extends OnSimulation {
  @Test
  void k1ShouldAnswerAProbeWithoutAskingForAnAnswer() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    sim.advance(Duration.ofSeconds(119));
    assertEquals(List.of(), peer.take());

    peer.probe(0);
    assertEquals(List.of(0), peer.take().stream().map(Frames.Data::flags).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, Frames.PROBE})
  void k2ShouldProbeAndStayUpWhenAnswered(int flags) throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    for (int round = 0; round < 3; round++) {
      sim.advance(Duration.ofMillis(119_900));
      assertEquals(List.of(), peer.take());
      sim.advance(Duration.ofMillis(200));
      assertEquals(Frames.PROBE, Frames.Data.of(peer.next()).flags());

      peer.send(Frames.data(10, 1, flags, 0, new byte[0]));
      assertEquals(flags, peer.take().size());
    }
    assertFalse(peer.wasDropped());
  }

  @Test
  void k2ShouldDropFiveSecondsAfterAProbeIsIgnored() throws IOException {
    accept("keepalive-timeout=5s", Frames.baseline());
    peer.grant(10);
    sim.advance(Duration.ofMillis(124_900));
    assertFalse(peer.wasDropped());
    sim.advance(Duration.ofMillis(200));
    assertTrue(peer.wasDropped());
    var thrown = assertThrows(IOException.class, () -> connection.nextLength(SOON));
    assertTrue(thrown.getMessage().contains("silent for 120s"), thrown.getMessage());
  }

  @Test
  void shouldWaitForAPausedPeerUntilItsHostVanishes() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);

    sim.advance(Duration.ofHours(1));
    assertFalse(peer.wasDropped());
    peer.sendMessage(Frames.pattern(10), 10);
    assertArrayEquals(Frames.pattern(10), receive(connection));

    sim.advance(Duration.ofHours(1));
    peer.provider.device().portDownSilently();
    sim.advance(Duration.ofSeconds(130));
    var thrown = assertThrows(IOException.class, () -> connection.nextLength(SOON));
    assertTrue(thrown.getMessage().contains("did not answer"), thrown.getMessage());
  }

  @Test
  void shouldNeverProbeWhenKeepaliveIsZero() throws IOException {
    accept("keepalive=0", Frames.baseline());
    peer.grant(10);
    sim.advance(Duration.ofHours(1));
    assertEquals(List.of(), peer.take());
    assertFalse(peer.wasDropped());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 255})
  void shouldFallSilentWithinFourMessagesOfAProbe(int credits) throws IOException {
    listen("keepalive=0&credits=" + credits);
    pair("keepalive=10s&credits=" + credits);
    for (int round = 1; round <= 300; round++) {
      sim.advance(Duration.ofSeconds(10));
      assertEquals(round, wire.probes());
      int messages = wire.takePosts().size();
      assertTrue(messages >= 2 && messages <= 5, messages + " messages");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 255})
  void shouldHoldASenderBackForHoursWithBoundedMemory(int credits) throws IOException {
    pair("max-fragmented-size=128KiB&credits=" + credits);
    int sent = fill(other, 5000);
    assertEquals("reader", connection.status().attributes().get("stalled"));

    sim.advance(Duration.ofHours(1));
    sent += fill(other, 5000);
    assertTrue(counter("unread-bytes") <= 256 * KIB + (credits + 2) * 1364L);
    for (int i = 0; i < sent; i++) {
      assertArrayEquals(Frames.pattern(5000), receive(connection));
    }
    send(other, Frames.pattern(1));
    assertArrayEquals(Frames.pattern(1), receive(connection));
  }

  @Test
  void shouldCountTinyMessagesTowardsTheBacklog() throws IOException {
    pair("max-fragmented-size=128KiB");
    assertTrue(fill(other, 1) < 128 * KIB / 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 255})
  void shouldSurviveBothEndsWritingAndNeitherReading(int credits) throws IOException {
    pair("max-fragmented-size=128KiB&credits=" + credits);
    int fromOther = fill(other, 3000);
    int fromThis = fill(connection, 3000);
    sim.advance(Duration.ofHours(1));

    assertTrue(counter("unread-bytes") <= 256 * KIB + (credits + 3) * 1364L);
    for (int i = 0; i < Math.max(fromOther, fromThis); i++) {
      if (i < fromOther) {
        assertArrayEquals(Frames.pattern(3000), receive(connection));
      }
      if (i < fromThis) {
        assertArrayEquals(Frames.pattern(3000), receive(other));
      }
    }
  }

  @Test
  void shouldKeepSendingWhileItHoldsThePeerBack() throws IOException {
    pair("max-fragmented-size=128KiB");
    fill(other, 5000);
    for (int i = 0; i < 30; i++) {
      send(connection, Frames.pattern(100_000));
      assertArrayEquals(Frames.pattern(100_000), receive(other));
    }
  }

  /** Sends until the receiver takes no more, and returns the number of messages. */
  private int fill(MessageConnection sender, int length) throws IOException {
    byte[] message = Frames.pattern(length);
    for (int sent = 0; sent < 100_000; sent++) {
      if (!sender.trySend(ByteBuffer.wrap(message))) {
        sim.runUntilIdle();
        if (!sender.trySend(ByteBuffer.wrap(message))) {
          return sent;
        }
      }
    }
    throw new AssertionError("the sender was never held back");
  }
}
