package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.BufferDescriptor;
import io.proverb.Transfer;
import io.proverb.verbs.MemoryWindow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is delivered, and what is reported, when a connection ends. */
class CloseTest extends OnSimulation {
  @ParameterizedTest
  @ValueSource(ints = {1, 4, 255})
  void shouldDeliverAMessageThatWasStillWaitingForCreditsAtClose(int credits) throws IOException {
    pair("credits=" + credits);
    send(other, Frames.pattern(500_000));
    other.close();

    assertArrayEquals(Frames.pattern(500_000), receive(connection));
    assertEquals(-1, connection.nextLength(SOON));
    assertThrows(IOException.class, () -> send(connection, new byte[1]));
  }

  @Test
  void shouldLetBothEndsFinishWhenBothCloseInTheMiddleOfATrain() throws IOException {
    pair("credits=2");
    send(other, Frames.pattern(500_000));
    send(connection, Frames.pattern(500_000));
    other.close();
    connection.close();

    sim.runUntilIdle();
    assertEquals(List.of(), host.provider().leaks());
  }

  @Test
  void shouldGiveWholeMessagesAndThenAnErrorForACutOne() throws IOException {
    accept("", Frames.baseline());
    peer.sendMessage(Frames.pattern(10), 10);
    peer.fragment(Frames.pattern(2000), 0, 1000);

    peer.disconnect();

    assertArrayEquals(Frames.pattern(10), receive(connection));
    var thrown = assertThrows(IOException.class, () -> connection.nextLength(SOON));
    assertTrue(thrown.getMessage().contains("2000 bytes 1000 are missing"), thrown.getMessage());
  }

  @Test
  void shouldDeliverMessagesThatAreReportedAfterAFailedSend() throws IOException {
    accept("", Frames.baseline());
    peer.grant(10);
    queuePair().holdReceiveCompletions(true);
    peer.sendMessage(Frames.pattern(10), 10);
    var nowhere = List.of(new BufferDescriptor(0, 12_345, 8));
    Transfer write = connection.startWrite(nowhere, 0, connection.allocate(8), 0, 8);
    assertThrows(IOException.class, write::await);

    queuePair().holdReceiveCompletions(false);
    assertArrayEquals(Frames.pattern(10), receive(connection));
  }

  @Test
  void shouldReportALostPortAsAFailureAndNotAsTheEnd() throws IOException {
    pair("");
    host.provider().device().portDown();
    var thrown = assertThrows(IOException.class, () -> connection.nextLength(SOON));
    assertTrue(thrown.getMessage().contains("went down"), thrown.getMessage());
  }

  @Test
  void shouldEndTransfersThatAFailedDeviceNeverFlushes() throws IOException {
    accept("", Frames.baseline());
    MemoryWindow window = peer.open(peer.allocate(8), 0, 8);
    var remote = List.of(new BufferDescriptor(window.address(), window.remoteKey(), 8));
    queuePair().holdSendCompletions(true);
    Transfer read = connection.startRead(remote, 0, connection.allocate(8), 0, 8);
    peer.disconnect();

    sim.advance(Duration.ofSeconds(2));
    assertTrue(read.isDone());
    assertThrows(IOException.class, read::await);
  }
}
