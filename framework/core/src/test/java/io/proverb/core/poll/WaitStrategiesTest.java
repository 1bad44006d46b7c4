package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.WaitStrategy.Found;
import io.proverb.verbs.WakeUpBoost;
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
        BackoffWait.spinning(), new BackoffWait(0, HOUR_NS), new AdaptiveWait(HOUR_NS, () -> null));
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
        new AdaptiveWait(HOUR_NS, () -> null)
            .spin(_ -> ++polls == 1 ? Found.CROWDED : Found.READY, Shard.FOREVER));
  }

  @Test
  void shouldPollForPacedTrafficOnlyWhileThereIsWork() {
    var strategy = new AdaptiveWait(0, () -> null);
    assertTrue(strategy.spin(_ -> ++polls < 3 ? Found.PROGRESS : Found.READY, Shard.FOREVER));
    assertFalse(strategy.spin(readyAt(2), Shard.FOREVER));
    assertEquals(1, polls);
  }

  @Test
  void shouldBoostPacedSleepsBesideAStreamButNotTheStreamsOwn() {
    WakeUpBoost boost =
        new WakeUpBoost() {
          @Override
          public void begin() {}

          @Override
          public void end() {}
        };
    var paced = new AdaptiveWait(0, () -> boost);
    var stream = new AdaptiveWait(0, () -> boost);

    // A stall of this thread can make the calls look far apart.
    for (int i = 0; i < 10_000 && paced.boost() == null; i++) {
      stream.onBulk();
      stream.spin(_ -> Found.NOTHING, 1);
      paced.spin(_ -> Found.NOTHING, 1);
    }

    assertSame(boost, paced.boost());
    assertNull(stream.boost());
  }

  /** Progress would keep a spin going for ever, so only one that never began can end. */
  @Test
  void shouldNotSpinForPacedTraffic() {
    var strategy = new AdaptiveWait(1, () -> null);
    for (long startNs = System.nanoTime(); System.nanoTime() - startNs < 1_000; ) {
      Thread.onSpinWait();
    }

    assertFalse(strategy.spin(_ -> ++polls < 1_000 ? Found.PROGRESS : Found.READY, Shard.FOREVER));
  }
}
