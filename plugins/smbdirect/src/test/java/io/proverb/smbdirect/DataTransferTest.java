package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows D1 to D9 and C1 to C4 of the conformance checklist. */
class DataTransferTest extends OnSimulation {
  private static final byte[] NOTHING = new byte[0];
  private static final byte[] GOOD = Frames.data(10, 1, 0, 0, Frames.pattern(100));

  @ParameterizedTest
  @ValueSource(ints = {1, 500, 65_536})
  void d1ShouldEchoMessagesInConsistentFragments(int length) throws IOException {
    accept("", Frames.baseline());
    peer.grant(200);
    peer.sendMessage(Frames.pattern(length), 1000);
    send(connection, receive(connection));

    assertArrayEquals(Frames.pattern(length), Frames.join(peer.take()));
    assertEquals(length, counter("send-bytes"));
    assertEquals(length, counter("receive-bytes"));
  }

  @Test
  void d2ShouldReassembleFragmentsOfAnySize() throws IOException {
    accept("", Frames.baseline());
    int[] sizes = IntStream.rangeClosed(-128, 128).map(Math::abs).toArray();
    byte[] message = Frames.pattern(IntStream.of(sizes).sum());
    peer.fragment(message, 0, 0);
    int from = 0;
    for (int size : sizes) {
      peer.fragment(message, from, size);
      from += size;
    }
    peer.sendMessage(Frames.pattern(700), 1);

    assertArrayEquals(message, receive(connection));
    assertArrayEquals(Frames.pattern(700), receive(connection));
  }

  @Test
  void d3ShouldIgnoreFillerAndFillOneFragmentExactly() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    peer.send(Arrays.copyOf(GOOD, 1024));
    assertArrayEquals(Frames.pattern(100), receive(connection));

    send(connection, Frames.pattern(1000));
    List<Frames.Data> reply = peer.take();
    assertEquals(1, reply.size());
    assertArrayEquals(Frames.pattern(1000), reply.getFirst().payload());
  }

  @Test
  void d4ShouldDropAShortMessage() throws IOException {
    accept("", Frames.baseline());
    peer.send(Arrays.copyOf(GOOD, 19));
    assertViolation("length of a message is 19");
  }

  @ParameterizedTest
  @ValueSource(ints = {23, 25, 16, 0})
  void d4ShouldDropAPayloadThatIsUnalignedOrInsideTheHeader(int offset) throws IOException {
    accept("", Frames.baseline());
    peer.send(Arrays.copyOf(Frames.with32(GOOD, 12, offset), 200));
    assertViolation("DataOffset " + offset);
  }

  @ParameterizedTest
  @CsvSource({"12, 32", "12, 4294967295", "12, 4294967288", "16, 101", "16, 4294967295"})
  void d5ShouldDropAPayloadThatEndsOutsideTheMessage(int field, long value) throws IOException {
    accept("", Frames.baseline());
    peer.send(Frames.with32(GOOD, field, value));
    assertViolation(" " + value + " ");
  }

  @Test
  void d6ShouldTakeASendOfTheReceiveSizeAndNoMore() throws IOException {
    accept("", Frames.baseline());
    peer.sendMessage(Frames.pattern(1000), 1000);
    peer.sendMessage(Frames.pattern(1001), 1001);

    assertTrue(peer.wasDropped());
    assertArrayEquals(Frames.pattern(1000), receive(connection));
    var thrown = assertThrows(IOException.class, () -> connection.nextLength(SOON));
    assertTrue(thrown.getMessage().contains("longer than its buffer"), thrown.getMessage());
  }

  @Test
  void d7ShouldTakeAMessageOfTheFragmentedSizeAndNoMore() throws IOException {
    accept("max-fragmented-size=128KiB", Frames.baseline());
    peer.sendMessage(Frames.pattern(131_072), 1000);
    assertArrayEquals(Frames.pattern(131_072), receive(connection));

    peer.fragment(Frames.pattern(131_073), 0, 1000);
    assertViolation("131073 bytes");
  }

  @ParameterizedTest
  @ValueSource(longs = {MIB + 1, Frames.U32_MAX})
  void d8ShouldDropAnEmptyMessageThatAnnouncesTooMuch(long remaining) throws IOException {
    accept("", Frames.baseline());
    peer.send(Frames.data(10, 1, 0, remaining, NOTHING));
    assertViolation(remaining + " bytes");
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "3, 0", "1, 301"})
  void d9ShouldDropATrainWhoseLengthsDisagree(int wrong, int remaining) throws IOException {
    accept("", Frames.baseline());
    for (int i = 0; i < wrong; i++) {
      peer.fragment(Frames.pattern(500), i * 100, 100);
    }
    peer.send(Frames.with32(GOOD, 8, remaining));
    assertViolation("are owed");
  }

  @Test
  void shouldDropAPeerThatRequestsNoCredits() throws IOException {
    accept("", Frames.baseline());
    peer.send(Frames.with16(GOOD, 0, 0));
    assertViolation("CreditsRequested is 0");
  }

  @Test
  void shouldDeliverWhatCameBeforeASendWithoutACredit() throws IOException {
    accept("", Frames.request(1));
    byte[] grantless = Frames.with16(GOOD, 2, 0);
    peer.send(grantless);
    peer.send(grantless);

    assertArrayEquals(Frames.pattern(100), receive(connection));
    assertViolation("without holding a credit");
  }

  @Test
  void shouldNotWrapWhenGrantsPassWhatAnIntHolds() throws IOException {
    var credits = new Credits(1, 1, Integer.MAX_VALUE - 1);
    credits.onPosted(1);
    credits.grant();
    credits.onReceived(1, 65_535);
    assertEquals(Integer.MAX_VALUE, credits.sendCredits());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void c1ShouldTakeALongMessageOverFewCredits(int credits) throws IOException {
    assertEquals(credits, accept("", Frames.request(credits)).granted());
    peer.sendMessage(Frames.pattern(65_536), 1000);
    assertArrayEquals(Frames.pattern(65_536), receive(connection));
  }

  @Test
  void c2ShouldGrantAPeerThatSpendsEverythingOnEmptyMessages() throws IOException {
    accept("", Frames.baseline());
    for (int i = 0; i < 10; i++) {
      peer.post(Frames.data(10, 1, 0, 0, NOTHING));
    }

    Frames.Data grant = peer.take().getFirst();
    assertEquals(20, grant.bytes().length);
    assertTrue(grant.granted() > 0);
    assertEquals(0, connection.tryReceive(ByteBuffer.allocate(1)));
  }

  @Test
  void c3ShouldPauseATrainUntilCreditsCome() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    send(connection, Frames.pattern(60_000));

    List<Frames.Data> train = new ArrayList<>(peer.take());
    for (int sent = 10; sent < 60; sent += 10) {
      assertEquals(sent, train.size());
      assertEquals("credits", connection.status().attributes().get("stalled"));
      peer.grant(10);
      train.addAll(peer.take());
    }
    assertArrayEquals(Frames.pattern(60_000), Frames.join(train));
    assertEquals(5, counter("stalls.credits"));
  }

  @Test
  void c4ShouldDropAPeerThatNeverGrantsAgain() throws IOException {
    accept("keepalive-timeout=5s", Frames.baseline());
    peer.grant(3);
    send(connection, Frames.pattern(60_000));
    assertEquals(3, peer.take().size());

    sim.advance(Duration.ofSeconds(124));
    assertFalse(peer.wasDropped());
    sim.advance(Duration.ofSeconds(2));
    assertTrue(peer.wasDropped());
    assertEquals(List.of(), peer.take());
  }

  @Test
  void shouldSendNothingOfAMessageWhoseSendTimedOut() throws IOException {
    accept("", Frames.baseline());
    assertThrows(SocketTimeoutException.class, () -> send(connection, Frames.pattern(5000)));
    peer.grant(10);
    assertEquals(List.of(), peer.take());
  }
}
