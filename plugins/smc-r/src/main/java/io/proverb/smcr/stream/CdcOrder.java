package io.proverb.smcr.stream;

import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import org.jspecify.annotations.Nullable;

/**
 * Puts one connection's CDCs in order, across a failover too. A validation may name a CDC that is
 * still waiting on the old link, so what comes on the new link is then held until that CDC turns up
 * or the old link has drained.
 */
final class CdcOrder {
  private final SmcStream stream;
  private final LinkGroup group;
  private int last;
  private boolean heard;
  private @Nullable Link newLink;
  private int awaited;
  private @Nullable Cdc held;

  CdcOrder(SmcStream stream, LinkGroup group) {
    this.stream = stream;
    this.group = group;
    last = group.origin();
  }

  /** Whether any CDC has been passed on. */
  boolean hasHeard() {
    return heard;
  }

  void onCdc(Cdc cdc, Link from) {
    if (cdc.has(Cdc.VALIDATION)) {
      onValidation(cdc.sequence(), from);
    } else if (newLink == null) {
      pass(cdc);
    } else if (from.equals(newLink)) {
      held = cdc.mergedInto(held);
    } else {
      pass(cdc);
      if (!Cdc.precedes(last, awaited)) {
        release();
      }
    }
  }

  private void pass(Cdc cdc) {
    if (!Cdc.precedes(cdc.sequence(), last)) {
      last = cdc.sequence();
      heard = true;
      stream.apply(cdc);
    }
  }

  private void release() {
    Cdc waiting = held;
    newLink = null;
    held = null;
    if (waiting != null) {
      pass(waiting);
    }
  }

  private void onValidation(int sequence, Link from) {
    if (newLink != null || !Cdc.precedes(last, sequence)) {
      return;
    }
    newLink = from;
    awaited = sequence;
    Link old = group.link(link -> !link.equals(from) && (link.isActive() || link.isDraining()));
    if (old == null) {
      onLinkDown();
    } else {
      old.fail("the peer moved its connections off the link");
    }
  }

  /** A link has drained, so a CDC that is still missing was acknowledged and then lost. */
  void onLinkDown() {
    if (newLink != null) {
      stream.reset("data was lost when the connection moved to another RDMA link");
      release();
    }
  }
}
