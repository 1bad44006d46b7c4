package io.proverb.smcr.stream;

import io.proverb.smcr.wire.Cdc;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far the two ends of a connection have got with closing it. */
enum CloseState {
  OPEN,
  /** This end has shut its output down. */
  SHUT,
  PEER_SHUT,
  BOTH_SHUT,
  /** The peer has closed, and waits for this end to. */
  PEER_CLOSED,
  /** This end has closed, and waits for the peer to. */
  CLOSING,
  ABORTING,
  /** Both have closed or aborted. The ring is free once this end's last CDC has arrived. */
  CLOSED;

  /** What the application does, or a CDC reports. */
  enum Event {
    SHUTDOWN,
    CLOSE,
    ABORT,
    PEER_DONE,
    PEER_CLOSE,
    PEER_ABORT
  }

  /** The next state, and the CDC flag to send on the way there or 0. */
  record Step(CloseState next, int flag) {}

  private static final Map<CloseState, Map<Event, Step>> TABLE = new EnumMap<>(CloseState.class);

  static {
    List<CloseState> open = List.of(OPEN, SHUT, PEER_SHUT, BOTH_SHUT);
    when(List.of(OPEN), Event.SHUTDOWN, SHUT, Cdc.DONE);
    when(List.of(PEER_SHUT), Event.SHUTDOWN, BOTH_SHUT, Cdc.DONE);
    when(List.of(OPEN), Event.PEER_DONE, PEER_SHUT, 0);
    when(List.of(SHUT), Event.PEER_DONE, BOTH_SHUT, 0);
    when(open, Event.CLOSE, CLOSING, Cdc.CLOSED);
    when(open, Event.ABORT, ABORTING, Cdc.ABORT);
    when(open, Event.PEER_CLOSE, PEER_CLOSED, 0);
    when(open, Event.PEER_ABORT, CLOSED, Cdc.ABORT);
    when(List.of(PEER_CLOSED), Event.CLOSE, CLOSED, Cdc.CLOSED);
    when(List.of(PEER_CLOSED), Event.ABORT, CLOSED, Cdc.ABORT);
    when(List.of(PEER_CLOSED), Event.PEER_ABORT, CLOSED, Cdc.ABORT);
    when(List.of(CLOSING), Event.ABORT, ABORTING, Cdc.ABORT);
    when(List.of(CLOSING, ABORTING), Event.PEER_CLOSE, CLOSED, 0);
    when(List.of(CLOSING, ABORTING), Event.PEER_ABORT, CLOSED, 0);
  }

  private static void when(List<CloseState> states, Event event, CloseState next, int flag) {
    for (CloseState state : states) {
      TABLE
          .computeIfAbsent(state, _ -> new EnumMap<>(Event.class))
          .put(event, new Step(next, flag));
    }
  }

  /** What an event does in this state, or null if it changes nothing. */
  @Nullable Step on(Event event) {
    return TABLE.getOrDefault(this, Map.of()).get(event);
  }
}
