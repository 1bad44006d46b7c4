package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On shm, what a send accepted no longer depends on the sender's process. */
class DepartedSenderTest {
  private static final Duration PATIENCE = TestReactor.PATIENCE;
  private static final int LENGTH = 1_000_000;

  /** Sends more than a peer takes without reading, and ends as it is told. */
  public static void main(String[] arguments) throws IOException {
    MessageConnection connection = Proverb.open().connectMessages(arguments[0]);
    for (int i = 0; i < 2; i++) {
      connection.send(ByteBuffer.wrap(Frames.pattern(LENGTH + i)));
    }
    if (arguments[1].equals("close")) {
      connection.close();
    }
    System.out.println("sent");
    if (arguments[1].equals("kill")) {
      System.in.read();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill", "close"})
  void shouldDeliverAMessageThatWasWaitingForCredits(String ending) throws Exception {
    try (Proverb proverb = Proverb.open();
        var listener = proverb.listenMessages("smbdirect://127.0.0.1:0?provider=shm&credits=16")) {
      Process sender =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "--enable-native-access=ALL-UNNAMED",
                  "-Xmx64m",
                  "-XX:+UseSerialGC",
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  getClass().getName(),
                  listener.uri(),
                  ending)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try (MessageConnection connection = listener.accept(PATIENCE)) {
        assertEquals("sent", sender.inputReader().readLine());
        if (ending.equals("kill")) {
          sender.destroyForcibly();
        }
        assertTrue(sender.waitFor(PATIENCE));
        assertTrue(connection.status().counter("receive-bytes") < 2 * LENGTH, "nothing was held");

        ByteBuffer target = ByteBuffer.allocate(2 * LENGTH);
        for (int i = 0; i < 2; i++) {
          connection.receive(target.clear(), PATIENCE);
          assertEquals(ByteBuffer.wrap(Frames.pattern(LENGTH + i)), target.flip());
        }
        assertEquals(-1, connection.nextLength(PATIENCE));
      } finally {
        sender.destroyForcibly();
      }
    }
  }
}
