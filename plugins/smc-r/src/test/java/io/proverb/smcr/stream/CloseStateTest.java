package io.proverb.smcr.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.smcr.wire.Cdc;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Walks every order of events through the table. */
class CloseStateTest {
  private final Set<CloseState> reached = EnumSet.noneOf(CloseState.class);

  @Test
  void shouldAlwaysAnswerWithCloseOrAbortAndEndOnlyWhenBothEndsHave() {
    walk(CloseState.OPEN, EnumSet.noneOf(CloseState.Event.class), 0);
    assertEquals(EnumSet.allOf(CloseState.class), reached);
  }

  private void walk(CloseState state, EnumSet<CloseState.Event> past, int sent) {
    reached.add(state);
    boolean peerAborted = past.contains(CloseState.Event.PEER_ABORT);
    boolean peerEnded = peerAborted || past.contains(CloseState.Event.PEER_CLOSE);
    boolean endedHere =
        past.contains(CloseState.Event.CLOSE) || past.contains(CloseState.Event.ABORT);
    String where = state + " after " + past;
    assertEquals(endedHere || peerAborted, (sent & (Cdc.CLOSED | Cdc.ABORT)) != 0, where);
    assertEquals(peerAborted || (endedHere && peerEnded), state == CloseState.CLOSED, where);
    assertTrue((sent & Cdc.DONE) == 0 || past.contains(CloseState.Event.SHUTDOWN), where);
    for (CloseState.Event event : EnumSet.complementOf(past)) {
      EnumSet<CloseState.Event> then = EnumSet.of(event);
      then.addAll(past);
      CloseState.Step step = state.on(event);
      walk(step == null ? state : step.next(), then, step == null ? sent : sent | step.flag());
    }
  }
}
