package io.proverb.smcr.link;

import io.proverb.plugin.Scope;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Llc;

/** What a link needs from its group, and tells it. */
public interface LinkOwner {
  /** Opens the scope that a new link's resources belong to. */
  Scope openScope();

  /** The settings that the group was made with. */
  Options options();

  /** What the group's first contact settled. */
  GroupTerms terms();

  /** The first value of every count that wraps. */
  int origin();

  /** How many connections send on a link. */
  long connectionsOn(Link link);

  /** CONFIRM LINK has been exchanged. */
  void onLinkActive(Link link);

  /** A CDC has come for a connection. The message is reused after the call. */
  void onCdc(Cdc cdc, Link from);

  /** An LLC message has come that concerns more than its own link. */
  void onLlc(Llc message, Link from);

  /** A send slot is free again. */
  void onSendCompleted();

  /** A link has failed, and every message that did arrive on it has been passed on. */
  void onLinkDown(Link link);
}
