package io.proverb.smcr.handshake;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.TcpLink;
import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.PeerRmbs;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.link.GroupTerms;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.DeclineReason;
import io.proverb.smcr.wire.LinkToken;
import io.proverb.smcr.wire.PeerId;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Proposal, Accept, Confirm, and at a first contact CONFIRM LINK.
 *
 * <p>If the first link does not come up, exactly one end must decline. A Proverb client never does
 * after its Confirm, so the server does. Any other client declines on a timer of its own, and the
 * server waits for that.
 */
final class ServerHandshake extends Handshake {
  private enum Phase {
    START,
    /** A group is being chosen, or the ring announced. */
    PROPOSED,
    /** It is the client's turn, to connect a managed link. */
    INVITED,
    ACCEPTED,
    /** CONFIRM LINK has been sent. */
    CONFIRMED
  }

  /** The way to serve a Proposal. With no port, the link is a managed one. */
  private record Choice(GroupTerms terms, @Nullable LocalPort port) {}

  private record Target(Clc.Ring ring, @Nullable PeerRmb rmb) {}

  private Phase phase = Phase.START;
  private @Nullable Choice choice;
  private @Nullable Reservation reservation;
  private @Nullable Link offered;
  private @Nullable Target target;
  private boolean firstContact;
  private boolean sharingOffered;
  private boolean mayInvite;
  private @Nullable ManagedSetup managed;

  ServerHandshake(HandshakeContext context, Endpoint endpoint, TcpLink tcp, Options options) {
    super(context, endpoint, tcp, options);
  }

  @Override
  void onMessage(Clc message) throws IOException, DeclineException {
    if (phase == Phase.START && message instanceof Clc.Proposal proposal) {
      phase = Phase.PROPOSED;
      v2 = proposal.v2() != null;
      sharingOffered = proposal.sharedCursors();
      mayInvite =
          !proposal.managedLinks().isEmpty()
              && managedDevices().stream()
                  .map(Device::linkType)
                  .anyMatch(proposal.managedLinks()::contains);
      choice = choose(proposal);
    } else if (phase == Phase.INVITED && message instanceof Clc.Joined) {
      phase = Phase.PROPOSED;
      Objects.requireNonNull(managed).startDeadline();
    } else if (phase == Phase.ACCEPTED
        && message instanceof Clc.Terms confirm
        && confirm.confirm()) {
      phase = Phase.CONFIRMED;
      onConfirm(confirm, Objects.requireNonNull(reservation));
    } else {
      throw outOfTurn(message);
    }
    advance();
  }

  /** A mapping cannot move to another link, so a group that may fail over keeps to messages. */
  @Override
  boolean sharesCursorsOn(LinkGroup group, Link link) {
    return sharingOffered
        && options.sharedCursors
        && link.port.sharesMemory()
        && !group.terms().allowsFailover();
  }

  /** Takes version 2 if that works, and otherwise version 1. */
  private Choice choose(Clc.Proposal proposal) throws DeclineException {
    Clc.V1Offer v1Offer = proposal.v1();
    Clc.V2Offer v2Offer = proposal.v2();
    if (v2Offer != null && options.version.isV2()) {
      try {
        Choice chosen = chooseV2(proposal.peerId(), v2Offer);
        if (chosen.port != null
            || v1Offer == null
            || !isRoceV1(ports.find(false, options, v1Offer.gid()))) {
          return chosen;
        }
      } catch (DeclineException declined) {
        // Where one address serves both versions, version 1 would only get around the EIDs.
        if (v1Offer == null || !isRoceV1(ports.find(false, options, v1Offer.gid()))) {
          throw declined;
        }
      }
    }
    if (v1Offer == null) {
      throw v2Offer == null
          ? new DeclineException(DeclineReason.NO_DEVICE, "the client offers no SMC-R")
          : new DeclineException(
              DeclineReason.VERSION, "the client offers only version 2, and version=1 is set");
    }
    return chooseV1(proposal.peerId(), v1Offer);
  }

  private static boolean isRoceV1(@Nullable LocalPort port) {
    return port != null && port.entry().type() == GidEntry.Type.ROCE_V1;
  }

  private Choice chooseV2(long peerId, Clc.V2Offer offer) throws DeclineException {
    if (offer.eids().isEmpty()) {
      throw new DeclineException(DeclineReason.NO_EID, "the client offers no EID");
    }
    String eid = offer.eids().stream().filter(options.eids::contains).findFirst().orElse(null);
    if (eid == null) {
      throw new DeclineException(
          DeclineReason.NO_DEVICE,
          "the client has the EIDs "
              + offer.eids()
              + " and this end "
              + options.eids
              + "; give both the same eid");
    }
    LocalPort port = port(true, offer.gid());
    Gid peer = peerGid(port, offer.gid());
    Version version = offer.version() == Version.V2_1 ? options.version : Version.V2;
    if (version == Version.V2) {
      return new Choice(new GroupTerms(true, version, eid, peerId, peer, Clc.Limits.FIXED), port);
    }
    if (offer.limits().connections() < Clc.Limits.MIN_CONNECTIONS) {
      throw new DeclineException(
          DeclineReason.MAX_CONNECTIONS, "the client allows fewer than 16 connections");
    }
    if (offer.limits().links() == 0) {
      throw new DeclineException(DeclineReason.MAX_LINKS, "the client allows no link");
    }
    return new Choice(new GroupTerms(true, version, eid, peerId, peer, offer.limits()), port);
  }

  private Choice chooseV1(long peerId, Clc.V1Offer offer) throws DeclineException {
    LocalPort port = port(false, offer.gid());
    if (port != null && !port.isUnframed() && !offer.subnets().contains(ports.subnet())) {
      throw new DeclineException(
          DeclineReason.SUBNET, "the client is in another subnet; use version 2");
    }
    return new Choice(
        new GroupTerms(true, Version.V1, "", peerId, peerGid(port, offer.gid()), Clc.Limits.FIXED),
        port);
  }

  private Gid peerGid(@Nullable LocalPort port, Gid offered) {
    return port == null ? Gid.of(tcp.remoteAddress().getAddress()) : offered;
  }

  /** The port for a direct link, or null if the link is to be a managed one. */
  private @Nullable LocalPort port(boolean forV2, Gid peer) throws DeclineException {
    LocalPort port = peer.equals(Clc.NO_GID) ? null : ports.find(forV2, options, peer);
    if (port == null && !mayInvite) {
      throw new DeclineException(DeclineReason.NO_DEVICE, ports.describeLack());
    }
    return port;
  }

  @Override
  void advance() throws IOException, DeclineException {
    if (reservation == null && choice != null && phase == Phase.PROPOSED) {
      reservation = managed == null ? place(choice) : placeOn(managed);
    }
    if (reservation == null) {
      return;
    }
    if (phase == Phase.PROPOSED && isAnnounced(reservation)) {
      phase = Phase.ACCEPTED;
      offered = reservation.link();
      sendTerms(reservation);
    } else if (target != null && reservation.link().wasConfirmed()) {
      establish(reservation, target.ring, target.rmb);
    } else if (target != null
        && !reservation.lost().isEmpty()
        && PeerId.isProverb(reservation.group().terms().peerId())) {
      throw new DeclineException(DeclineReason.CONFIRM_LINK_TIMEOUT, reservation.lost());
    }
  }

  /** Joins a group or founds one. Null means that a link must come up first. */
  private @Nullable Reservation place(Choice chosen) throws IOException, DeclineException {
    for (LinkGroup group : context.groups.all()) {
      if (serves(group, chosen.terms) && group.hasRoom()) {
        if (group.isStarting()) {
          group.whenStarted(wake);
          return null;
        }
        Link link = group.isUp() ? group.nextLink() : null;
        if (link != null && allows(link.port)) {
          return join(group, link);
        }
      }
    }
    firstContact = true;
    if (chosen.port != null) {
      return found(withOwnLimits(chosen), chosen.port);
    }
    invite(withOwnLimits(chosen));
    return null;
  }

  private boolean allows(LocalPort port) {
    return port.isManaged()
        ? mayInvite && managedDevices().contains(port.device())
        : ports.allows(port.device());
  }

  private void invite(GroupTerms terms) throws IOException, DeclineException {
    managed = new ManagedSetup(endpoint.scope(), found(terms), LinkToken.random(), wake);
    int port = managed.listen(tcp.connectionManager().orElseThrow());
    phase = Phase.INVITED;
    send(
        new Clc.Invitation(
            context.peerId, terms.version(), terms.eid(), terms.limits(), port, managed.token));
  }

  private @Nullable Reservation placeOn(ManagedSetup setup) throws DeclineException {
    Link link = setup.link();
    return link == null ? null : reserveFirst(setup.group, link);
  }

  /** Linux sends a peer ID of zero with a version 2 offer, so the address must match as well. */
  private static boolean serves(LinkGroup group, GroupTerms wanted) {
    GroupTerms terms = group.terms();
    return terms.server()
        && terms.peerId() == wanted.peerId()
        && terms.version() == wanted.version()
        && terms.eid().equals(wanted.eid())
        && (terms.peerGid().equals(wanted.peerGid())
            || group.link(link -> link.leadsTo(wanted.peerGid())) != null);
  }

  /**
   * Before version 2.1, a Linux client expects to be offered a second link whatever ports there
   * are.
   */
  private GroupTerms withOwnLimits(Choice chosen) {
    GroupTerms terms = chosen.terms;
    LocalPort port = chosen.port;
    int links = 1;
    if (port != null) {
      boolean expected =
          terms.version() != Version.V2_1
              && !PeerId.isProverb(terms.peerId())
              && port.supportsFailover();
      links = expected ? options.limits.links() : linksFrom(port);
    }
    var limits =
        new Clc.Limits(
            Math.min(terms.limits().connections(), options.limits.connections()),
            Math.min(terms.limits().links(), links));
    return new GroupTerms(
        true, terms.version(), terms.eid(), terms.peerId(), terms.peerGid(), limits);
  }

  private void onConfirm(Clc.Terms confirm, Reservation reserved) throws ProtocolException {
    LinkGroup group = reserved.group();
    Link link = Objects.requireNonNull(offered);
    if (!repeats(confirm, group.terms())
        || confirm.ring().sharedCursors() != reserved.sharesCursors()
        || (!firstContact && !link.leadsTo(confirm.link()))) {
      throw new ProtocolException("the peer's SMC-R Confirm does not match the Accept");
    }
    target =
        new Target(
            confirm.ring(),
            reserved.sharesCursors() ? null : learn(confirm.ring(), reserved, link));
    if (link.isConnecting() && reserved.hasMemory()) {
      try {
        link.connect(confirm.link());
        link.requestConfirmation();
      } catch (VerbsException failure) {
        link.fail(String.valueOf(failure.getMessage()));
      }
    }
  }

  private static PeerRmb learn(Clc.Ring ring, Reservation reserved, Link link)
      throws ProtocolException {
    PeerRmbs known = reserved.group().peerRmbs();
    PeerRmb rmb =
        link.equals(reserved.link())
            ? known.learn(link, ring.rkey(), ring.address())
            : known.recall(link, ring.rkey());
    if (rmb == null || !rmb.isReachedBy(reserved.link())) {
      throw new ProtocolException("the peer's SMC-R Confirm names a ring that cannot be used");
    }
    return rmb;
  }

  private boolean repeats(Clc.Terms confirm, GroupTerms terms) {
    if (!firstContact || !terms.version().isV2()) {
      return confirm.version().isV2() == terms.version().isV2();
    }
    return confirm.firstContact()
        && confirm.version() == terms.version()
        && (terms.version() != Version.V2_1 || confirm.limits().equals(terms.limits()));
  }
}
