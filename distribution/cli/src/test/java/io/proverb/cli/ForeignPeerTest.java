package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import io.proverb.services.Echo;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two ends of a transfer against a peer that writes docs/commands.md's frames by hand. */
class ForeignPeerTest {
  /** The check value of CRC32C, which is that of "123456789". */
  private static final int CHECK = 0xE3069283;

  @AutoClose final Proverb proverb = Proverb.open();
  @TempDir Path directory;

  private static byte[] frame(int kind, long number, int word, String payload) {
    byte[] bytes = payload.getBytes(StandardCharsets.UTF_8);
    return ByteBuffer.allocate(24 + bytes.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(new byte[] {'P', 'V', 'T', '1'})
        .putInt(kind)
        .putLong(number)
        .putInt(word)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }

  private void receive(byte[]... frames) throws IOException {
    try (Listener<Connection> listener = proverb.listen("tcp://127.0.0.1:0");
        Sink sink = Sink.open(directory.resolve("copy").toString())) {
      try (var stray = new Socket("127.0.0.1", listener.address().getPort())) {
        stray
            .getOutputStream()
            .write("GET /index.html HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8));
      }
      try (var socket = new Socket("127.0.0.1", listener.address().getPort())) {
        OutputStream output = socket.getOutputStream();
        output.write(frame(1, -1, 0, ""));
        for (byte[] frame : frames) {
          output.write(frame);
        }
        socket.shutdownOutput();
        Receiver.accept(listener).run(sink, new Tally(false));
      }
    }
  }

  @Test
  void shouldTurnAStrayCallerAwayAndStoreTheFile() throws IOException {
    receive(frame(3, 0, 0, "1234"), frame(3, 0, 0, "56789"), frame(6, 9, CHECK, ""));
    assertEquals("123456789", Files.readString(directory.resolve("copy")));
  }

  @ParameterizedTest
  @CsvSource({"123456780, 9", "123456789, 10"})
  void shouldKeepNothingOfADamagedFile(String data, long length) {
    var e =
        assertThrows(
            IOException.class, () -> receive(frame(3, 0, 0, data), frame(6, length, CHECK, "")));
    assertTrue(e.getMessage().contains("damaged"), e.getMessage());
    assertEquals(0, directory.toFile().list().length);
  }

  @Test
  void shouldEscapeThePeersReason() {
    var e = assertThrows(IOException.class, () -> receive(frame(8, 0, 0, "\033[2Jgone")));
    assertFalse(e.getMessage().contains("\033"));
    assertTrue(e.getMessage().endsWith("001b[2Jgone"), e.getMessage());
  }

  @Test
  void shouldFailAtBothEndsWhenTheFileShrinks() throws Exception {
    Path file = Files.write(directory.resolve("original"), new byte[1 << 20]);
    try (Listener<Connection> listener = proverb.listen("smc-r://127.0.0.1:0?fallback=false");
        Source source = Source.open(file.toString());
        Sink sink = Sink.open(directory.resolve("copy").toString());
        ExecutorService threads = Executors.newSingleThreadExecutor();
        ByteStream stream = proverb.connectStream(listener.uri())) {
      Files.write(file, new byte[300_000]);
      Future<IOException> atReceiver =
          threads.submit(
              () ->
                  assertThrows(
                      IOException.class,
                      () -> Receiver.accept(listener).run(sink, new Tally(false))));
      var atSender =
          assertThrows(IOException.class, () -> new Sender(stream, source, new Tally(false)).run());
      assertTrue(atSender.getMessage().contains("it shrank"), atSender.getMessage());
      assertEquals("the sender failed: " + atSender.getMessage(), atReceiver.get().getMessage());
    }
    assertFalse(Files.exists(directory.resolve("copy")));
  }

  @Test
  void shouldNotTakeAnEchoForAReceiver() throws IOException {
    try (var echo = Echo.start(proverb, "tcp://127.0.0.1:0");
        Source source = Source.open("pom.xml");
        ByteStream stream = proverb.connectStream(echo.uri())) {
      var e =
          assertThrows(IOException.class, () -> new Sender(stream, source, new Tally(false)).run());
      assertTrue(e.getMessage().contains("is 'proverb receive' listening there?"), e.getMessage());
    }
  }
}
