package io.proverb.smcr.stream;

import io.proverb.plugin.LendingStream;
import io.proverb.smcr.group.GroupMember;

/** A connection past its handshake, whichever way its cursors travel. */
public interface Established extends LendingStream, GroupMember {
  /** What reading gives after the peer's abort. */
  String PEER_RESET = "Connection reset by the peer";

  /** What writing gives after the peer's close. */
  String PEER_CLOSED = "Broken pipe: the peer has closed the connection";

  /** Whether the peer has shown that it finished its handshake. */
  boolean hasHeard();

  /** Tests the link, unless the peer has already said that the connection is over. */
  void testLink();

  /** Aborts this connection alone, for a cause that the application is told. */
  void reset(String cause);
}
