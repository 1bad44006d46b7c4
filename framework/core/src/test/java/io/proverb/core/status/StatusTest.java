package io.proverb.core.status;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.proverb.plugin.Metrics;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StatusTest {
  private final AtomicLong clock = new AtomicLong();
  private final StatusRow row = new StatusRow("connection", "a", clock::get);

  @Test
  void shouldNameAndTimeAWaitThatIsStillRunning() {
    Metrics.Stall credits = row.stall("credits");
    credits.begin();
    clock.addAndGet(5);
    credits.begin();
    clock.addAndGet(2);

    assertEquals("credits", row.snapshot().attributes().get("stalled"));
    assertEquals(Map.of("stalls.credits", 1L, "stalled-ns.credits", 7L), row.snapshot().counters());

    credits.end();
    clock.addAndGet(100);
    assertEquals(Map.of(), row.snapshot().attributes());
    assertEquals(7, row.snapshot().counter("stalled-ns.credits"));
  }

  @Test
  void shouldKeepATotalWhoseSourceBreaks() {
    var source = new AtomicLong(5);
    row.total("bytes", () -> 50 / source.get());
    assertEquals(10, row.snapshot().counter("bytes"));
    source.set(0);
    row.freeze();

    assertEquals(10, row.snapshot().counter("bytes"));
  }

  @Test
  void shouldBoundLabelsAndKeepThoseItHasGiven() {
    var labels = new LabelValues();
    assertEquals("a\\" + "u000a", labels.of("a\n"));
    assertEquals(64, labels.of("b".repeat(1000)).length());
    for (int i = 0; i < LabelValues.MAX_VALUES; i++) {
      labels.of("word" + i);
    }

    assertEquals(List.of("word0", "other"), List.of(labels.of("word0"), labels.of("late")));
  }

  @Test
  void shouldEscapeWhatAPeerSent() {
    row.attribute("host", "a\033[2J\n" + (char) 0x202E + "é");

    assertEquals("a\\u001b[2J\\u000a\\u202eé", row.snapshot().attributes().get("host"));
  }

  @Test
  void shouldCarryRowsToAnotherProcessAndRefuseACutOne() throws IOException {
    row.counter("bytes").add(Long.MAX_VALUE);
    row.attribute("path", "tcp");
    byte[] bytes = StatusCodec.encode(List.of(row.snapshot()));

    assertEquals(List.of(row.snapshot()), StatusCodec.decode(bytes));
    assertThrows(
        IOException.class, () -> StatusCodec.decode(Arrays.copyOf(bytes, bytes.length / 2)));
  }
}
