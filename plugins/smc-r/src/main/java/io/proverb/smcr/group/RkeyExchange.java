package io.proverb.smcr.group;

import io.proverb.smcr.link.AnswerTimer;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.MemoryRegion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** CONFIRM RKEY and DELETE RKEY: this end's requests, one at a time, and answers to the peer's. */
final class RkeyExchange {
  private record Request(Rmb rmb, boolean confirm, Runnable onAnswered) {}

  private final LinkGroup group;
  private final Queue<Request> requests = new ArrayDeque<>();
  private final AnswerTimer deadline;
  private @Nullable Link carrier;
  private boolean paused;

  RkeyExchange(LinkGroup group) {
    this.group = group;
    deadline = new AnswerTimer(group.scope, group.options().linkTimeoutNs);
  }

  /** Announces an RMB on every link. The answer is left in the RMB's standing. */
  void confirm(Rmb rmb, Runnable onAnswered) {
    requests.add(new Request(rmb, true, onAnswered));
    sendNext();
  }

  /** Withdraws an RMB. Once that is answered, no write of the peer's is on its way to it. */
  void delete(Rmb rmb, Runnable onAnswered) {
    requests.add(new Request(rmb, false, onAnswered));
    sendNext();
  }

  /** Holds requests back while a link is added, since they must name the keys of every link. */
  void pause(boolean pause) {
    paused = pause;
    sendNext();
  }

  /** Asks again on the other link, if the request was on this one. */
  void onLinkDown(Link link) {
    if (link.equals(carrier)) {
      carrier = null;
      deadline.stop();
    }
    sendNext();
  }

  private void sendNext() {
    if (carrier != null || paused || requests.isEmpty() || !group.isUp()) {
      return;
    }
    Link link = group.link(Link::isActive);
    if (link != null) {
      carrier = link;
      deadline.start(link, requests.element().confirm ? "CONFIRM RKEY" : "DELETE RKEY");
      link.send(messageFor(requests.element(), link));
    }
  }

  private Llc messageFor(Request request, Link link) {
    MemoryRegion region = request.rmb.ring.on(link);
    if (!request.confirm) {
      return new Llc.DeleteRkey(false, List.of(region.remoteKey()), 0);
    }
    List<Llc.LinkKey> others = new ArrayList<>();
    for (Link other : group.links()) {
      // A link that is failing counts too: an Accept or Confirm may still name the RMB by it.
      if (other.wasConfirmed() && !other.equals(link) && others.size() < 2) {
        MemoryRegion there = request.rmb.ring.on(other);
        others.add(new Llc.LinkKey(other.number(), there.remoteKey(), there.address()));
      }
    }
    return new Llc.ConfirmRkey(false, false, region.remoteKey(), region.address(), others);
  }

  void onConfirmRkey(Llc.ConfirmRkey message, Link from) {
    if (message.response()) {
      onResponse(true, message.negative(), from);
      return;
    }
    PeerRmb rmb = group.peerRmbs.learn(from, message.rkey(), message.address());
    for (Llc.LinkKey key : message.others()) {
      Link other = group.link(link -> link.number() == key.linkNumber());
      Link lost = group.lastLost();
      if (rmb != null && other != null) {
        rmb.set(other, key.rkey(), key.address());
      } else if (rmb != null && lost != null && lost.number() == key.linkNumber()) {
        rmb.remember(lost, key.rkey());
      }
    }
    from.send(
        new Llc.ConfirmRkey(
            true, rmb == null, message.rkey(), message.address(), message.others()));
  }

  void onDeleteRkey(Llc.DeleteRkey message, Link from) {
    if (message.response()) {
      onResponse(false, false, from);
      return;
    }
    boolean v2 = group.terms().version().isV2();
    int unknown = 0;
    for (int i = 0; i < message.rkeys().size(); i++) {
      PeerRmb rmb = group.peerRmbs.remove(from, message.rkeys().get(i));
      if (rmb == null) {
        unknown += v2 ? 1 : 0x80 >> i;
      } else {
        group.connections.onRmbDeleted(rmb);
      }
    }
    List<Integer> echo = v2 ? Collections.nCopies(message.rkeys().size(), 0) : message.rkeys();
    from.send(new Llc.DeleteRkey(true, echo, unknown));
  }

  private void onResponse(boolean confirm, boolean negative, Link from) {
    if (!from.equals(carrier) || requests.element().confirm != confirm) {
      return;
    }
    carrier = null;
    deadline.stop();
    Request answered = requests.remove();
    if (confirm) {
      answered.rmb.standing = negative ? Rmb.Standing.REFUSED : Rmb.Standing.KNOWN;
    }
    answered.onAnswered.run();
    sendNext();
  }
}
