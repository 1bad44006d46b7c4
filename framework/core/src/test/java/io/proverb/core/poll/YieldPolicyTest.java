package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class YieldPolicyTest {
  private static final long SLICE_NS = 3_000_000;

  private final YieldPolicy policy = new YieldPolicy();

  @Test
  void shouldYieldAtOnceOnlyWhileYieldingRunsThePeer() {
    assertFalse(policy.isDue(0, 0));
    policy.onYielded(3_000, 0);
    assertTrue(policy.isDue(0, 0));
    policy.onYielded(300, 0);
    assertFalse(policy.isDue(0, 0));
  }

  @Test
  void shouldPauseForLongerAfterEachLostTimeSlice() {
    for (int factor : new int[] {1, 4, 16, 64, 100, 100}) {
      assertPausesFor(factor * SLICE_NS);
    }
  }

  @Test
  void shouldForgiveLostTimeSlicesAfterManyQuickYields() {
    assertPausesFor(SLICE_NS);
    for (int i = 0; i < 500; i++) {
      policy.onYielded(3_000, 0);
    }
    assertPausesFor(SLICE_NS);
  }

  private void assertPausesFor(long pauseNs) {
    policy.onYielded(SLICE_NS, 0);
    assertFalse(policy.isDue(50_000, pauseNs - 1));
    assertTrue(policy.isDue(50_000, pauseNs));
  }
}
