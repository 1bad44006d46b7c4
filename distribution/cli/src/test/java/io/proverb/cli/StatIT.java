package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.Status;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starves a connection of this process, and asks {@code proverb stat} what it waits for. */
class StatIT {
  private static final String PID = Long.toString(ProcessHandle.current().pid());
  private static final Duration BRIEFLY = Duration.ofMillis(200);

  @AutoClose final Proverb proverb = Proverb.open();

  /** The rows that the command reports for a process. */
  static List<Status> stat(String pid) throws Exception {
    String json = Cli.run("stat", pid, "--json").succeeded().output();
    var process = JsonParser.parseString(json).getAsJsonArray().get(0);
    return new Gson().fromJson(process, StatCommand.Report.class).status();
  }

  private static Status row(List<Status> rows, Connection connection) {
    String name = connection.status().name();
    return rows.stream()
        .filter(row -> row.kind().equals("connection") && row.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static void assertStalledOn(String cause, Status row) {
    assertEquals("shm", row.attributes().get("provider"), row::toString);
    assertEquals(cause, row.attributes().get("stalled"), row::toString);
    assertTrue(row.counter("stalled-ns." + cause) > 0, row::toString);
  }

  @Test
  void shouldBlameTheWindowWhenAStreamHasNoReader() throws Exception {
    try (Listener<ByteStream> listener = proverb.listenStreams("smc-r://127.0.0.1:0")) {
      ByteStream writer = proverb.connectStream(listener.uri());
      ByteStream idle = listener.accept();
      Cli.await(
          () ->
              writer.tryWrite(ByteBuffer.allocate(1 << 20)) == 0
                  && idle.status().counter("ring-fill") == idle.status().counter("ring-size"));
      List<Status> rows = stat(PID);
      assertStalledOn("window", row(rows, writer));
      assertTrue(
          rows.stream()
              .map(Status::kind)
              .toList()
              .containsAll(List.of("listener", "link", "pool")));
      writer.abort();
    }
  }

  @Test
  void shouldBlameCreditsAtTheSenderAndTheReaderAtTheReceiver() throws Exception {
    try (Listener<MessageConnection> listener = proverb.listenMessages("smbdirect://127.0.0.1:0")) {
      MessageConnection sender = proverb.connectMessages(listener.uri());
      MessageConnection idle = listener.accept();
      ByteBuffer message = ByteBuffer.allocate(sender.maxSendSize());
      Cli.await(
          () ->
              !sender.trySend(message.clear())
                  && idle.status().attributes().containsKey("stalled"));
      assertThrows(
          SocketTimeoutException.class,
          () -> {
            for (int i = 0; i < 100; i++) {
              sender.send(message.clear(), BRIEFLY);
            }
          });
      List<Status> rows = stat(PID);
      assertStalledOn("credits", row(rows, sender));
      assertStalledOn("reader", row(rows, idle));
      sender.abort();
    }
  }

  /** A frozen peer posts no receives. Credits hold sends back; without them, sends keep slots. */
  @ParameterizedTest
  @CsvSource({"true, credits", "false, slots"})
  void shouldTellCreditsFromSlotsWhenThePeerIsFrozen(boolean credits, String cause)
      throws Exception {
    try (Cli peer =
        Cli.start("echo", "smc-r://127.0.0.1:0?shared-cursors=false&rnr-credits=" + credits)) {
      ByteStream writer = proverb.connectStream(peer.uri());
      assertEquals(
          0,
          new ProcessBuilder("bash", "-c", "kill -STOP " + peer.handle().pid()).start().waitFor());
      Path state = Path.of("/proc/" + peer.handle().pid() + "/status");
      Cli.await(() -> Files.readString(state).contains("(stopped)"));
      // Slots also run out for a moment until completions are polled. This stall is to stay.
      Cli.await(
          () -> {
            int taken = 0;
            for (int i = 0; i < 20; i++) {
              taken += writer.tryWrite(ByteBuffer.allocate(1));
            }
            return taken == 0;
          });
      assertStalledOn(cause, row(stat(PID), writer));
      writer.abort();
    }
  }

  @Test
  void shouldRefreshAndCountFallbacksByReason() throws Exception {
    try (var plain = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ByteStream stream = proverb.connectStream("smc-r://127.0.0.1:" + plain.getLocalPort());
        Cli stat = Cli.start("stat", PID, "--every", "10ms")) {
      String reason = stream.path().fallbackReason().orElseThrow();
      List<String> views =
          stat.lines().filter(line -> line.contains(reason + "=1")).limit(2).toList();
      assertEquals(2, views.size());
    }
  }

  @Test
  void shouldScrapeAConnectionsBytesBeforeAndAfterItCloses() throws Exception {
    String sent =
        "(?s).*\nproverb_sent_bytes_total\\{outcome=.rdma.,pid=."
            + PID
            + ".,[^}]*shm.[^}]*} 777\n.*";
    try (Listener<ByteStream> listener = proverb.listenStreams("smc-r://127.0.0.1:0");
        ByteStream writer = proverb.connectStream(listener.uri());
        ByteStream _ = listener.accept()) {
      writer.write(ByteBuffer.allocate(777));
      String before = Cli.run("stat", PID, "--prometheus").succeeded().output();
      assertTrue(before.matches(sent), before);
    }
    Cli.await(() -> proverb.status().getFirst().counter("connections") == 0);
    String after = Cli.run("stat", PID, "--prometheus").succeeded().output();
    assertTrue(after.matches(sent), after);
  }

  @Test
  void shouldSayWhenAProcessDoesNotUseProverb() throws Exception {
    try (var other = new Cli(List.of("cat"))) {
      Cli.run("stat", Long.toString(other.handle().pid())).failedWith(1, "does not report");
    }
  }
}
