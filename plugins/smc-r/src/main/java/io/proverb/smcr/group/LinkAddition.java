package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.Gid;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * One run of ADD LINK, in either role: the ends exchange queue pairs and then keys on the carrying
 * link, and the server confirms the new one. Any failure takes the new link down.
 */
final class LinkAddition {
  private final LinkGroup group;
  private final Link carrier;
  private final Link added;
  private final Timer deadline;
  private final Queue<Llc.NewKey> unsentKeys = new ArrayDeque<>();
  private boolean connected;
  private boolean exchanged;
  private boolean rejected;

  LinkAddition(LinkGroup group, Link carrier, Link added) {
    this.group = group;
    this.carrier = carrier;
    this.added = added;
    for (Rmb rmb : group.rmbs.all()) {
      MemoryRegion region = rmb.ring.on(added);
      unsentKeys.add(
          new Llc.NewKey(rmb.ring.on(carrier).remoteKey(), region.remoteKey(), region.address()));
    }
    deadline = added.queues().scope().timer(() -> added.failUnanswered("ADD LINK"));
  }

  boolean adds(Link link) {
    return link.equals(added);
  }

  /** Whether one end turned this link down, so that there is nothing for the other to delete. */
  boolean wasRejected(Link link) {
    return adds(link) && rejected;
  }

  void finish() {
    deadline.cancel();
  }

  /** The server's opening. */
  void offer() {
    sendAddLink(group.terms().peerGid());
  }

  /** The client's opening. */
  void answer(Llc.AddLink offer) {
    if (connect(offer)) {
      sendAddLink(offer.end().gid());
    } else {
      rejected = true;
      carrier.send(offer.rejection());
    }
  }

  void onLlc(Llc message) {
    if (!added.isConnecting()) {
      return;
    }
    if (message instanceof Llc.AddLink answer && !connected) {
      onAnswer(answer);
    } else if (message instanceof Llc.AddLinkKeys keys && connected && !exchanged) {
      keys.keys().forEach(key -> group.peerRmbs.extend(carrier, added, key));
      boolean peerHasMore = keys.remaining() > keys.keys().size();
      if (!group.terms().server() || peerHasMore || !unsentKeys.isEmpty()) {
        sendKeys();
      } else {
        confirm();
      }
    }
  }

  private void onAnswer(Llc.AddLink answer) {
    if (answer.rejected() || answer.end().mtu() == 0) {
      rejected = answer.rejected();
      added.fail("the peer rejected the link");
    } else if (connect(answer)) {
      if (group.terms().version().isV2()) {
        confirm();
      } else {
        sendKeys();
      }
    }
  }

  private boolean connect(Llc.AddLink peer) {
    try {
      added.connect(peer.end());
    } catch (VerbsException failure) {
      added.fail(String.valueOf(failure.getMessage()));
      return false;
    }
    peer.keys().forEach(key -> group.peerRmbs.extend(carrier, added, key));
    connected = true;
    return true;
  }

  private void confirm() {
    exchanged = true;
    deadline.cancel();
    added.requestConfirmation();
  }

  private void sendAddLink(Gid peer) {
    send(
        new Llc.AddLink(
            !group.terms().server(),
            false,
            added.localEnd(),
            added.number(),
            group.ports.isDirect(added.port, peer),
            takeKeys(group.terms().version().isV2() ? Llc.MAX_RMBS : 0)));
  }

  private void sendKeys() {
    int remaining = unsentKeys.size();
    send(
        new Llc.AddLinkKeys(
            !group.terms().server(),
            added.number(),
            remaining,
            takeKeys(Llc.AddLinkKeys.CAPACITY)));
  }

  private List<Llc.NewKey> takeKeys(int most) {
    return Stream.generate(unsentKeys::remove).limit(Math.min(most, unsentKeys.size())).toList();
  }

  private void send(Llc message) {
    deadline.schedule(group.options().linkTimeoutNs);
    carrier.send(message);
  }
}
