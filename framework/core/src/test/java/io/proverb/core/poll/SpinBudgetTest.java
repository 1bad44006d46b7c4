package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpinBudgetTest {
  private final SpinBudget budget = new SpinBudget(64_000);

  @Test
  void shouldHalveWhenWastedAndRecoverWhenPaid() {
    budget.wasted();
    budget.wasted();
    assertEquals(16_000, budget.nanos());

    budget.paid();
    assertEquals(64_000, budget.nanos());
  }

  @Test
  void shouldProbeWithTheFullTimeEverMoreRarely() {
    List<Integer> probes = new ArrayList<>();
    for (int wait = 0; wait < 120; wait++) {
      if (budget.nanos() == 64_000) {
        probes.add(wait);
      }
      budget.wasted();
    }

    assertEquals(List.of(0, 16, 49, 114), probes);
  }

  @Test
  void shouldEarnALongerSpinByAnUnbrokenRunOfWaitsThatPaid() {
    var earning = new SpinBudget(50_000);
    IntStream.range(0, 1_000).forEach(_ -> earning.paid());
    assertEquals(100_000, earning.earnedNanos());
    IntStream.range(0, 200_000).forEach(_ -> earning.paid());
    assertEquals(10_000_000, earning.earnedNanos());
    earning.wasted();
    assertEquals(0, earning.earnedNanos());
  }
}
