package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class BulkYieldTest {
  private static final long CALL_NS = 10_000;
  private static final long MILLISECOND_NS = 1_000_000;

  private final MixedTraffic paced = new MixedTraffic();
  private final BulkYield bulk = new BulkYield(paced);
  private long nowNs = System.nanoTime() + 1000 * MILLISECOND_NS;

  /** Makes calls for 10 ms of running time, and counts the yields. */
  private int yieldsOf(long spacingNs, long yieldNs) {
    int yields = 0;
    for (long ranNs = 0; ranNs < 10 * MILLISECOND_NS; ranNs += spacingNs) {
      nowNs += spacingNs;
      if (bulk.isDue(nowNs)) {
        nowNs += yieldNs;
        bulk.onYielded(yieldNs, nowNs);
        yields++;
      }
    }
    return yields;
  }

  @Test
  void shouldYieldTenTimesAMillisecondBesidePacedTraffic() {
    new BulkYield(paced).onPacedWait(nowNs);
    assertEquals(99, yieldsOf(CALL_NS, 0));
  }

  @Test
  void shouldNotYieldForItsOwnWaitsOrOnceThePacedTrafficHasStopped() {
    new BulkYield(paced).onPacedWait(nowNs);
    nowNs += 200 * MILLISECOND_NS;
    assertEquals(0, yieldsOf(CALL_NS, 0));
    bulk.onPacedWait(nowNs);
    assertEquals(0, yieldsOf(CALL_NS, 0));
  }

  @Test
  void shouldNotYieldBetweenCallsThatAreFarApart() {
    new BulkYield(paced).onPacedWait(nowNs);
    assertEquals(0, yieldsOf(MILLISECOND_NS, 0));
  }

  @Test
  void shouldTellOtherConnectionsOfAStreamWhileItLasts() {
    var other = new BulkYield(paced);
    assertFalse(other.onPacedWait(nowNs));
    yieldsOf(MILLISECOND_NS, 0);
    assertFalse(other.onPacedWait(nowNs), "large messages that are paced are no stream");
    yieldsOf(CALL_NS, 0);
    assertTrue(other.onPacedWait(nowNs));
    assertFalse(bulk.onPacedWait(nowNs), "the stream is not beside itself");
    assertFalse(other.onPacedWait(nowNs + 200 * MILLISECOND_NS));
  }

  @Test
  void shouldRunForAsLongAsALostYieldTook() {
    new BulkYield(paced).onPacedWait(nowNs);
    assertEquals(3, yieldsOf(CALL_NS, 4 * MILLISECOND_NS));
  }
}
