package io.proverb.core.shard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SignalTest {
  private static final long SPACING_NS = 100;

  private final Signal signal = new Signal();

  @BeforeEach
  void waitEightTimesWithoutSending() {
    for (long nowNs = 1; nowNs <= 8; nowNs++) {
      assertEquals(nowNs, signal.firstPollNs(nowNs, SPACING_NS));
    }
  }

  @Test
  void shouldSpacePollsWhileDataFlowsOneWay() {
    assertEquals(108, signal.firstPollNs(9, SPACING_NS));
    assertEquals(208, signal.firstPollNs(150, SPACING_NS));
  }

  @Test
  void shouldNotDelayASparseFlow() {
    assertEquals(108, signal.firstPollNs(108, SPACING_NS));
    assertEquals(500, signal.firstPollNs(500, SPACING_NS));
  }

  @Test
  void shouldNotDelayAReply() {
    signal.onSent();
    assertEquals(9, signal.firstPollNs(9, SPACING_NS));
  }

  @Test
  void shouldCountCallsThatDidNotWaitAsPromptReturns() {
    assertFalse(returnsPromptly(1));
    assertTrue(returnsPromptly(16));
  }

  /** Waits five times, 400 microseconds apart, with this many calls in between. */
  private static boolean returnsPromptly(int calls) {
    var busy = new Signal();
    var waiter = new Waiter(_ -> {});
    for (long nowNs = 400_000; nowNs <= 2_000_000; nowNs += 400_000) {
      IntStream.range(0, calls).forEach(_ -> busy.onCall());
      busy.add(waiter, nowNs);
      busy.remove(waiter, nowNs);
    }
    return busy.waitersReturnPromptly();
  }
}
