package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import io.proverb.ByteStream;
import io.proverb.DirectBuffer;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Metric;
import io.proverb.Proverb;
import io.proverb.Status;
import io.proverb.cli.StatCommand.Report;
import io.proverb.core.ProverbMXBean;
import io.proverb.core.status.Failure;
import io.proverb.smcr.wire.DeclineReason;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator sees of real connections. */
class MonitoringTest {
  @AutoClose final Proverb proverb = Proverb.open(Map.of("dispatchers", "4"));

  /** The sum of the series that have all of these label values. */
  private long sum(String name, String... labels) {
    return (long)
        proverb.metrics().stream()
            .filter(metric -> metric.name().equals("proverb." + name))
            .filter(metric -> metric.labels().values().containsAll(List.of(labels)))
            .mapToDouble(Metric::value)
            .sum();
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) { // until the test's timeout
      Thread.sleep(1);
    }
  }

  private void exchange(String uri, int bytes) throws IOException {
    try (Listener<ByteStream> listener = proverb.listenStreams(uri);
        ByteStream client = proverb.connectStream(listener.uri());
        ByteStream server = listener.accept()) {
      client.write(ByteBuffer.allocate(bytes));
      for (var target = ByteBuffer.allocate(bytes); target.hasRemaining(); ) {
        server.read(target);
      }
    }
  }

  private void fallBack(String query) throws IOException {
    try (var plain = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      proverb.connectStream("smc-r://127.0.0.1:" + plain.getLocalPort() + query).close();
    }
  }

  /** Writes to a stream that is not read until a write times out, and then aborts it. */
  private void stallAndAbort() throws IOException {
    try (Listener<ByteStream> listener = proverb.listenStreams("smc-r://127.0.0.1:0");
        ByteStream writer = proverb.connectStream(listener.uri());
        ByteStream idle = listener.accept()) {
      assertThrows(
          SocketTimeoutException.class,
          () -> writer.write(ByteBuffer.allocate(64 << 20), Duration.ofMillis(100)));
      writer.abort();
      assertThrows(
          IOException.class,
          () -> {
            for (var target = ByteBuffer.allocate(1 << 20); idle.read(target.clear()) > 0; ) {}
          });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"smc-r://127.0.0.1:0", "tcp://127.0.0.1:0"})
  void shouldNeverLowerATotalWhileConnectionsComeAndGo(String uri) throws Exception {
    var traffic =
        CompletableFuture.runAsync(
            () -> {
              try {
                for (int i = 0; i < 50; i++) {
                  exchange(uri, 1000);
                }
              } catch (IOException e) {
                throw new CompletionException(e);
              }
            });
    Map<String, Double> seen = new HashMap<>();
    await(
        () -> {
          boolean over = traffic.isDone() && sum("open.connections") == 0;
          for (Metric metric : proverb.metrics()) {
            Double before = seen.put(metric.name() + metric.labels(), metric.value());
            assertFalse(
                metric.counter() && before != null && metric.value() < before, metric::toString);
          }
          return over;
        });
    traffic.get();

    String outcome = uri.startsWith("tcp") ? "tcp" : "rdma";
    assertEquals(100, sum("connections", outcome));
    assertEquals(50_000, sum("sent.bytes", outcome));
    assertEquals(50_000, sum("received.bytes", outcome));
    assertEquals(0, sum("failures") + sum("dropped.bytes"));
  }

  @Test
  void shouldCountMessagesAndTransfersAndShowIdleReceivesAsPosted() throws Exception {
    try (Listener<MessageConnection> listener = proverb.listenMessages("smbdirect://127.0.0.1:0");
        MessageConnection client = proverb.connectMessages(listener.uri());
        MessageConnection server = listener.accept();
        DirectBuffer source = server.allocate(4096);
        DirectBuffer target = client.allocate(4096)) {
      client.send(ByteBuffer.allocate(100));
      server.receive(ByteBuffer.allocate(100));
      client.startRead(List.of(source.grantRead(0, 4096).descriptor()), 0, target, 0, 4096).await();
      exchange("smc-r://127.0.0.1:0", 1);
      await(
          () -> {
            List<Status> pools =
                proverb.status().stream()
                    .filter(row -> row.kind().equals("pool") && row.name().contains("receive"))
                    .toList();
            assertTrue(pools.size() >= 4, pools::toString);
            return pools.stream()
                .allMatch(
                    row -> row.counter("slots-in-use") == 0 && row.counter("slots-posted") > 0);
          });
    }
    await(() -> sum("open.connections") == 0);

    assertEquals(100, sum("sent.bytes", "smbdirect", "shm"));
    assertEquals(100, sum("received.bytes", "smbdirect", "shm"));
    assertEquals(4096, sum("placed.bytes", "smbdirect", "shm"));
    assertEquals(0, sum("failures"));
  }

  @Test
  void shouldKeepTheOldTotalsOverJmxAndOfferPlainNumbers() throws Exception {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    var pattern = new ObjectName("io.proverb:type=Proverb,*");
    Set<ObjectName> others = beans.queryNames(pattern, null);
    exchange("smc-r://127.0.0.1:0", 1000);
    fallBack("");
    await(() -> sum("open.connections") == 0);
    Set<ObjectName> names = new HashSet<>(beans.queryNames(pattern, null));
    names.removeAll(others);
    ObjectName name = names.iterator().next();

    Map<String, Long> totals = JMX.newMXBeanProxy(beans, name, ProverbMXBean.class).getTotals();
    assertEquals(1000, totals.get("connection.rdma-write-bytes"));
    assertEquals(1, totals.get("listener.accepted"));
    assertEquals(1, totals.get("totals.fallbacks.peer-not-found"));
    assertFalse(totals.containsKey("connection.ring-size"), "a level goes with its row");
    assertEquals(3L, beans.getAttribute(name, "Connections"));
    assertEquals(2L, beans.getAttribute(name, "RdmaConnections"));
    assertEquals(1L, beans.getAttribute(name, "FallbackConnections"));
    assertEquals(1000L, beans.getAttribute(name, "SentBytes"));
  }

  @Test
  void shouldCountFailuresByCode() throws Exception {
    assertThrows(IOException.class, () -> fallBack("?fallback=false"));
    String uri;
    try (Listener<MessageConnection> listener =
        proverb.listenMessages("smbdirect://127.0.0.1:0?backlog=1")) {
      uri = listener.uri().replaceFirst("\\?.*", "?provider=shm");
      proverb.connectMessages(uri);
      assertThrows(IOException.class, () -> proverb.connectMessages(uri));
    }
    await(() -> sum("failures", "limit-reached") == 1);

    assertEquals(1, sum("failures", "smc-r", "fallback-forbidden"));
    assertEquals(1, sum("failures", "smbdirect", "refused"));
    assertEquals(3, sum("connections", "failed"));
  }

  @Test
  void shouldRecordEachEvent(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("events.jfr");
    try (var recording = new Recording()) {
      recording.start();
      exchange("smc-r://127.0.0.1:0", 1000);
      fallBack("");
      assertThrows(IOException.class, () -> fallBack("?fallback=false"));
      stallAndAbort();
      await(() -> sum("open.connections") == 0);
      recording.dump(file);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);

    assertRecorded(events, "Connected", Map.of("protocol", "smc-r", "provider", "shm"));
    assertRecorded(events, "Fallback", Map.of("peer", "127.0.0.1", "code", "peer-not-found"));
    assertRecorded(events, "ConnectFailed", Map.of("code", "fallback-forbidden"));
    assertRecorded(events, "Stall", Map.of("cause", "window"));
    assertRecorded(events, "Closed", Map.of("sent", 1000L, "cause", "closed"));
    assertRecorded(events, "Closed", Map.of("cause", "aborted"));
    assertRecorded(events, "Closed", Map.of("cause", "connection-lost"));
    assertTrue(sum("stalls", "window") > 0);
  }

  private static void assertRecorded(
      List<RecordedEvent> events, String type, Map<String, Object> fields) {
    List<RecordedEvent> ofType =
        events.stream()
            .filter(event -> event.getEventType().getName().equals("io.proverb." + type))
            .toList();
    assertTrue(
        ofType.stream()
            .anyMatch(
                event ->
                    fields.keySet().stream()
                        .allMatch(key -> fields.get(key).equals(event.getValue(key)))),
        () -> "no " + type + " has " + fields + ": " + ofType);
  }

  /** A scrape of two instances, one with the worst text that a label could have. */
  private String scrape() throws Exception {
    exchange("smc-r://127.0.0.1:0", 1000);
    fallBack("");
    stallAndAbort();
    List<Status> rows = new ArrayList<>(proverb.status());
    rows.add(new Status("process", "7", Map.of("instance", "2"), Map.of("spins", 1L << 40)));
    rows.add(new Status("totals", "", Map.of("code", "a\"} 1\nb\\"), Map.of("fallbacks", 1L)));
    return StatPrometheus.render(List.of(new Report(7, rows)));
  }

  @Test
  void shouldKeepOutsideTextInsideItsLabel() throws Exception {
    List<String> lines = scrape().lines().toList();

    assertTrue(lines.contains("proverb_spins_total{pid=\"7\",proverb=\"2\"} 1099511627776"));
    assertTrue(
        lines.stream()
            .anyMatch(line -> line.matches("\\Qproverb_fallbacks_total{code=\"a\\\"} 1\\E.*b.* 1")),
        lines::toString);
  }

  @Test
  void shouldPassPrometheusOwnParserAndLinter() throws Exception {
    Process promtool;
    try {
      promtool =
          new ProcessBuilder("promtool", "check", "metrics").redirectErrorStream(true).start();
    } catch (IOException _) {
      promtool = abort("promtool, of the package prometheus, is not on the PATH");
    }
    try (var input = promtool.getOutputStream()) {
      input.write(scrape().getBytes(StandardCharsets.UTF_8));
    }

    assertEquals("", new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8));
    assertEquals(0, promtool.waitFor());
  }

  @Test
  void shouldDocumentEachCodeWithARemedyAndEachMetric() throws Exception {
    List<String> page = Files.readAllLines(Path.of("../../docs/monitoring.md"));
    List<String> codes = new ArrayList<>(List.of("peer-not-found", "rendezvous-unusable"));
    Stream.of(Failure.values()).map(Failure::code).forEach(codes::add);
    Stream.of(DeclineReason.values()).map(DeclineReason::label).forEach(codes::add);

    for (String code : codes) {
      String row = "\\|[^|]*`" + code + "`[^|]*\\|[^|]*\\w[^|]*\\|";
      assertTrue(page.stream().anyMatch(line -> line.matches(row)), code);
    }
    for (String line : scrape().lines().filter(each -> each.startsWith("# TYPE")).toList()) {
      String name = "`" + line.split(" ", -1)[2].substring("proverb_".length()) + "`";
      assertTrue(page.stream().anyMatch(each -> each.contains(name)), name);
    }
  }
}
