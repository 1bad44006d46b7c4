package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

/** What the sender learns about a message that waits for credits. */
class HeldMessageTest extends OnSimulation {
  @Test
  void shouldSendPartsAsOneMessageAndSayWhenThereIsRoom() throws IOException {
    pair("credits=4");
    byte[] message = Frames.pattern(50_000);
    ByteBuffer[] parts = {
      ByteBuffer.wrap(message, 0, 7),
      ByteBuffer.allocateDirect(0),
      ByteBuffer.wrap(message, 7, 49_993).asReadOnlyBuffer()
    };
    assertTrue(other.isWritable());

    assertTrue(other.trySend(parts));

    assertFalse(other.isWritable());
    assertArrayEquals(message, receive(connection));
    assertTrue(other.isWritable());
  }

  @Test
  void shouldHaveItsShardPolledUntilTheLastFragmentHasLeft() throws IOException {
    accept("", Frames.baseline());
    peer.grant(3);
    send(connection, Frames.pattern(10_000));
    peer.settle();
    assertTrue(host.demandsPolling());

    peer.grant(2);
    peer.settle();
    assertTrue(host.demandsPolling());

    peer.grant(20);
    peer.settle();
    assertFalse(host.demandsPolling());
  }

  @Test
  void shouldTellTheSenderHowMuchAPeerThatLeftNeverGot() throws IOException {
    accept("", Frames.baseline());
    peer.grant(3);
    send(connection, Frames.pattern(10_000));
    peer.settle();
    connection.close();

    peer.disconnect();
    sim.advance(Duration.ofSeconds(2));

    var thrown =
        assertThrows(CompletionException.class, () -> connection.whenClosed().getNow(null));
    assertTrue(thrown.getMessage().contains("7000"), thrown.getMessage());
  }
}
