package io.proverb.micrometer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProverbMetricsTest {
  private static final String OVER_SHM =
      "{job=\"a\",outcome=\"rdma\",protocol=\"smc-r\",provider=\"shm\"} ";

  @AutoClose final Proverb proverb = Proverb.open(Map.of("dispatchers", "4", "jmx", "false"));
  @AutoClose final ProverbMetrics binder = new ProverbMetrics(proverb, Tags.of("job", "a"));
  final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @BeforeEach
  void bind() {
    registry.throwExceptionOnRegistrationFailure();
    binder.bindTo(registry);
  }

  private void assertScraped(String... lines) {
    String scrape = registry.scrape();
    assertTrue(scrape.lines().toList().containsAll(List.of(lines)), scrape);
  }

  @Test
  void shouldShowAConnectionsBytesBeforeAndAfterItCloses() throws IOException {
    assertScraped("proverb_sent_bytes_total" + OVER_SHM + "0.0");
    Listener<ByteStream> listener = proverb.listenStreams("smc-r://127.0.0.1:0");
    proverb.connectStream(listener.uri()).write(ByteBuffer.allocate(1000));
    listener.accept().read(ByteBuffer.allocate(1));
    System.gc();

    String sent = "proverb_sent_bytes_total" + OVER_SHM + "1000.0";
    assertScraped(sent, "proverb_open_connections" + OVER_SHM + "2.0");
    proverb.close();
    assertScraped(
        sent,
        "proverb_open_connections" + OVER_SHM + "0.0",
        "proverb_connections_total" + OVER_SHM + "2.0");
  }

  @Test
  void shouldAddAMeterForANewCodeAndRemoveAllOnClose() throws IOException {
    registry.scrape();
    String uri;
    try (Listener<ByteStream> listener = proverb.listenStreams("tcp://127.0.0.1:0")) {
      uri = listener.uri();
    }
    assertThrows(ConnectException.class, () -> proverb.connectStream(uri));
    registry.scrape();

    assertScraped(
        "proverb_failures_total{code=\"refused\",job=\"a\",protocol=\"tcp\",provider=\"none\"} 1.0");
    binder.close();
    assertEquals(List.of(), registry.getMeters());
  }
}
