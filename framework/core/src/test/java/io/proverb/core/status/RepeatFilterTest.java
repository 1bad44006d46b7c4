package io.proverb.core.status;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RepeatFilterTest {
  private static final long MINUTE_NS = TimeUnit.MINUTES.toNanos(1);

  private final RepeatFilter filter = new RepeatFilter();

  @Test
  void shouldCountAlternatingRepeatsAndLogEachKindOnceAMinute() {
    assertEquals(Optional.of("reset at 1"), filter.admit("reset at 1", 0));
    assertEquals(Optional.of("timed out"), filter.admit("timed out", 0));
    for (int i = 2; i <= 300; i++) {
      assertEquals(Optional.empty(), filter.admit("reset at " + i, i));
      assertEquals(Optional.empty(), filter.admit("timed out", i));
    }

    assertEquals(
        Optional.of("reset at 7 (and 299 more like it)"), filter.admit("reset at 7", MINUTE_NS));
  }

  @Test
  void shouldLogFewOfManyDifferentTexts() {
    assertEquals(
        33,
        IntStream.range(1, 500).filter(i -> filter.admit("z".repeat(i), 0).isPresent()).count());
  }
}
