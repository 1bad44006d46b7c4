package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;

/** What a link group tells the established connection that holds a {@link Reservation}. */
public interface GroupMember {
  /** A CDC has come. The message is reused after the call. */
  void onCdc(Cdc cdc, Link from);

  /** A link of the group has drained; {@code moved} says whether it was this connection's. */
  void onLinkDown(boolean moved);

  /** The peer has withdrawn one of its RMBs. */
  default void onRmbDeleted(PeerRmb rmb) {}

  /** No link is left. The ring can still be read. */
  void onGroupEnded(String cause);

  /** The ring is about to be taken away. */
  void onMemoryLost(String cause);

  /** The reservation has been given up. */
  default void onReleased() {}
}
