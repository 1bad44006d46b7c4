package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.WaitStrategy.Found;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WaitStrategiesTest {
  private static final long HOUR_NS = TimeUnit.HOURS.toNanos(1);

  private int polls;

  private WaitStrategy.Source readyAt(int poll) {
    polls = 0;
    return _ -> ++polls >= poll ? Found.READY : Found.NOTHING;
  }

  static Stream<WaitStrategy> patient() {
    return Stream.of(
        BackoffWait.spinning(), new BackoffWait(0, HOUR_NS), new AdaptiveWait(HOUR_NS));
  }

  @ParameterizedTest
  @MethodSource("patient")
  void shouldPollUntilReadyAndStopForATimeoutOrAnInterrupt(WaitStrategy strategy) {
    assertTrue(strategy.spin(readyAt(100), Shard.FOREVER));
    assertEquals(100, polls);

    assertFalse(strategy.spin(_ -> Found.NOTHING, 1));

    Thread.currentThread().interrupt();
    assertFalse(strategy.spin(_ -> Found.NOTHING, Shard.FOREVER));
    assertTrue(Thread.interrupted());
  }

  @Test
  void shouldPollOnceBeforeBlocking() {
    assertFalse(BlockingWait.INSTANCE.spin(readyAt(2), Shard.FOREVER));
    assertEquals(1, polls);
  }

  @Test
  void shouldGiveUpAtOnceWhenOtherThreadsNeedTheProcessor() {
    assertFalse(
        new AdaptiveWait(HOUR_NS)
            .spin(_ -> ++polls == 1 ? Found.CROWDED : Found.READY, Shard.FOREVER));
  }

  /** Progress would keep a spin going for ever, so only one that never began can end. */
  @Test
  void shouldNotSpinForPacedTraffic() {
    var strategy = new AdaptiveWait(1);
    for (long startNs = System.nanoTime(); System.nanoTime() - startNs < 1_000; ) {
      Thread.onSpinWait();
    }

    assertFalse(strategy.spin(_ -> ++polls < 1_000 ? Found.PROGRESS : Found.READY, Shard.FOREVER));
  }
}
