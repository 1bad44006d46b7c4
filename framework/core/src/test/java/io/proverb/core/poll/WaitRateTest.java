package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class WaitRateTest {
  private static final long MILLISECOND_NS = 1_000_000;

  private long nowNs;

  /** A process whose connections have in turn waited once each {@code spacingNs}, for 50 ms. */
  private WaitRate waiting(int processors, int connections, long spacingNs) {
    var rate = new WaitRate(processors, nowNs);
    for (long endNs = nowNs + 50 * MILLISECOND_NS; nowNs < endNs; ) {
      nowNs += WaitRate.BATCH * spacingNs;
      rate.add(connections * spacingNs, nowNs);
    }
    return rate;
  }

  @Test
  void shouldSeeACrowdWhenManyConnectionsTakeTurnsOnEachProcessor() {
    assertTrue(waiting(2, 64, 10_000).isCrowd(64 * 10_000, nowNs));
  }

  @Test
  void shouldSeeNoneWhileEachConnectionCanHaveAProcessor() {
    assertFalse(waiting(32, 32, 1_000).isCrowd(32 * 1_000, nowNs));
  }

  @Test
  void shouldSeeNoneAmongConnectionsThatSeldomWait() {
    assertFalse(waiting(2, 10_000, 100_000).isCrowd(1000 * MILLISECOND_NS, nowNs));
  }

  @Test
  void shouldNotTakeAPacedConnectionBesideABusyOneForACrowd() {
    assertFalse(waiting(2, 1, 10_000).isCrowd(MILLISECOND_NS, nowNs));
  }

  @Test
  void shouldForgetACrowdThatHasStoppedWaiting() {
    assertFalse(waiting(2, 64, 10_000).isCrowd(64 * 10_000, nowNs + 40 * MILLISECOND_NS));
  }
}
