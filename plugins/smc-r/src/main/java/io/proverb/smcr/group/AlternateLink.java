package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a group its second link, and replaces one that is lost. The server decides; a client can
 * only ask, and accept or reject.
 */
final class AlternateLink {
  private static final long FIRST_RETRY_NS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_RETRY_NS = TimeUnit.MINUTES.toNanos(1);
  private static final int MAX_LINK_NUMBER = 255;

  private final LinkGroup group;
  private final Timer retry;
  private @Nullable LinkAddition addition;
  private long retryNs = FIRST_RETRY_NS;
  private int lastNumber = 1;
  private boolean hadTwo;

  AlternateLink(LinkGroup group) {
    this.group = group;
    retry = group.scope.timer(this::onRetry);
  }

  /** A Linux client waits for an offer, so one is made even if it must use the same port. */
  void onGroupUp() {
    if (group.terms().server()) {
      offer(true);
    }
  }

  void stop() {
    retry.cancel();
  }

  /** The one working link of a group that has room for another. */
  private @Nullable Link loneLink() {
    boolean room = group.isUp() && group.terms().allowsFailover() && addition == null;
    long usable = group.links().stream().filter(l -> l.isActive() || l.isConnecting()).count();
    return room && usable == 1 && group.links().size() < Link.MAX_PLACES
        ? group.link(Link::isActive)
        : null;
  }

  private void offer(boolean evenOnSamePort) {
    Link carrier = loneLink();
    if (carrier == null) {
      return;
    }
    LocalPort port = group.ports.alternativeTo(carrier.port);
    if (port != null || evenOnSamePort) {
      do {
        lastNumber = lastNumber % MAX_LINK_NUMBER + 1;
      } while (group.link(link -> link.number() == lastNumber) != null);
      LinkAddition started = begin(carrier, port == null ? carrier.port : port, lastNumber);
      if (started != null) {
        started.offer();
      }
    }
  }

  private void onOffer(Llc.AddLink offer, Link carrier) {
    LinkAddition started = null;
    if (carrier.equals(loneLink())
        && offer.end().mtu() != 0
        && offer.linkNumber() != carrier.number()) {
      LocalPort port = group.ports.alternativeTo(carrier.port);
      if (port != null || !carrier.leadsTo(offer.end().gid())) {
        started = begin(carrier, port == null ? carrier.port : port, offer.linkNumber());
      }
    }
    if (started == null) {
      carrier.send(offer.rejection());
    } else {
      started.answer(offer);
    }
  }

  /** A group that cannot have a second link goes on with one, so a failure is no error. */
  private @Nullable LinkAddition begin(Link carrier, LocalPort port, int number) {
    if (group.rmbs.all().size() > Llc.MAX_RMBS) {
      return null;
    }
    try {
      addition = new LinkAddition(group, carrier, group.openLink(port, number));
      group.rkeys.pause(true);
      return addition;
    } catch (VerbsException _) {
      return null;
    }
  }

  void onLlc(Llc message, Link from) {
    boolean request = !message.response();
    if (message instanceof Llc.DeleteLink delete) {
      if (request) {
        onDeleteLink(delete, from);
      }
    } else if (request && group.terms().server()) {
      offer(true);
    } else if (request && message instanceof Llc.AddLink offer) {
      onOffer(offer, from);
    } else if (addition != null && message.response() == group.terms().server()) {
      addition.onLlc(message);
    }
  }

  /** A client's request is only a prompt, which the server follows with a request of its own. */
  private void onDeleteLink(Llc.DeleteLink request, Link from) {
    Link named = group.link(link -> link.number() == request.linkNumber());
    if (!group.terms().server()) {
      int reason = named == null ? Llc.DeleteLink.UNKNOWN_LINK : 0;
      from.send(new Llc.DeleteLink(true, false, request.orderly(), request.linkNumber(), reason));
    }
    if (named != null) {
      named.fail("the peer gave the link up");
    }
  }

  void onLinkActive(Link link) {
    hadTwo = true;
    retryNs = FIRST_RETRY_NS;
    retry.cancel();
    endAddition(link);
  }

  void onLinkDown(Link link, Link survivor) {
    boolean unknownToPeer = addition != null && addition.wasRejected(link);
    endAddition(link);
    if (!unknownToPeer) {
      survivor.send(
          new Llc.DeleteLink(false, false, true, link.number(), Llc.DeleteLink.LOST_PATH));
    }
    if (hadTwo) {
      retry.schedule(retryNs);
    }
  }

  private void endAddition(Link link) {
    if (addition != null && addition.adds(link)) {
      addition.finish();
      addition = null;
      group.rkeys.pause(false);
    }
  }

  private void onRetry() {
    retryNs = Math.min(2 * retryNs, LONGEST_RETRY_NS);
    retry.schedule(retryNs);
    Link carrier = loneLink();
    if (group.terms().server()) {
      offer(false);
    } else if (carrier != null) {
      prompt(carrier);
    }
  }

  private void prompt(Link carrier) {
    LocalPort port = group.ports.alternativeTo(carrier.port);
    if (port != null) {
      var end = new LinkEnd(port.gid(), port.entry().mac(), 0, 0, 0);
      carrier.send(
          group.terms().version().isV2()
              ? new Llc.RequestAddLink(port.gid())
              : new Llc.AddLink(false, false, end, 0, false, List.of()));
    }
  }
}
