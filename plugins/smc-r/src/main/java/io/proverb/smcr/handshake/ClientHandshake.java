package io.proverb.smcr.handshake;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.TcpLink;
import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.link.GroupTerms;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.DeclineReason;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Proposal, Accept, Confirm, and at a first contact the wait for CONFIRM LINK. */
final class ClientHandshake extends Handshake {
  private enum Phase {
    START,
    PROPOSED,
    /** A managed link is being connected. */
    INVITED,
    JOINED,
    /** The ring is being announced. */
    ACCEPTED,
    CONFIRMED
  }

  private record Agreement(
      Reservation reservation, Link link, Clc.Terms accept, @Nullable PeerRmb target) {}

  private Phase phase = Phase.START;
  private @Nullable LocalPort v1Port;
  private @Nullable LocalPort v2Port;
  private int offeredLinks;
  private boolean sharedCursors;
  private @Nullable Agreement agreement;
  private Set<LinkType> managedLinks = Set.of();
  private @Nullable ManagedSetup managed;

  ClientHandshake(HandshakeContext context, Endpoint endpoint, TcpLink tcp, Options options) {
    super(context, endpoint, tcp, options);
  }

  @Override
  void advance() throws IOException, DeclineException {
    if (phase == Phase.START) {
      propose();
    }
    if (phase == Phase.INVITED && hasManagedLink()) {
      phase = Phase.JOINED;
      send(new Clc.Joined(context.peerId));
    }
    if (agreement == null) {
      return;
    }
    Reservation reservation = agreement.reservation;
    if (phase == Phase.ACCEPTED && isAnnounced(reservation)) {
      if (!reservation.link().equals(agreement.link)) {
        throw new DeclineException(
            DeclineReason.NO_ACTIVE_LINK, "the link that the server chose has failed");
      }
      phase = Phase.CONFIRMED;
      sendTerms(reservation);
    }
    // If the first link does not come up, it is the server's turn to decline.
    if (phase == Phase.CONFIRMED && reservation.link().wasConfirmed()) {

      establish(reservation, agreement.accept.ring(), agreement.target);
    }
  }

  private void propose() throws IOException, DeclineException {
    phase = Phase.PROPOSED;
    v2Port = options.version.isV2() ? ports.find(true, options, null) : null;
    v1Port = ports.find(false, options, null);
    managedLinks = managedDevices().stream().map(Device::linkType).collect(Collectors.toSet());
    if (v1Port == null && v2Port == null && managedLinks.isEmpty()) {
      throw new DeclineException(DeclineReason.NO_DEVICE, ports.describeLack());
    }
    Clc.V1Offer v1Offer = null;
    if (v1Port != null) {
      v1Offer = new Clc.V1Offer(v1Port.gid(), v1Port.entry().mac(), List.of(ports.subnet()));
    } else if (!options.version.isV2()) {
      v1Offer = new Clc.V1Offer(Clc.NO_GID, 0, List.of(ports.subnet()));
    }
    Clc.V2Offer v2Offer = null;
    if (v2Port != null || (options.version.isV2() && v1Port == null)) {
      offeredLinks = v2Port == null ? 1 : linksFrom(v2Port);
      var limits = new Clc.Limits(options.limits.connections(), offeredLinks);
      v2Offer =
          new Clc.V2Offer(
              v2Port == null ? Clc.NO_GID : v2Port.gid(), options.version, options.eids, limits);
    }
    boolean offersSharing = mayShareCursors(v2Port) || mayShareCursors(v1Port);
    send(new Clc.Proposal(context.peerId, v1Offer, v2Offer, offersSharing, managedLinks));
  }

  private void onInvitation(Clc.Invitation invitation) throws DeclineException {
    v2 = invitation.version().isV2();
    checkVersion(invitation.version(), invitation.eid());
    InetAddress server = tcp.remoteAddress().getAddress();
    if (tcp.mayFallBack() && context.wasUnreached(server)) {
      throw new DeclineException(
          DeclineReason.NO_ROUTE, "the connection manager made no link to it a moment ago");
    }
    Clc.Limits limits = limits(invitation.version(), invitation.limits(), 1);
    var terms =
        new GroupTerms(
            false,
            invitation.version(),
            invitation.eid(),
            invitation.peerId(),
            Gid.of(server),
            limits);
    managed = new ManagedSetup(endpoint.scope(), found(terms), invitation.token(), wake);
    managed.connect(tcp.connectionManager().orElseThrow(), invitation.port());
  }

  private boolean hasManagedLink() throws DeclineException {
    ManagedSetup setup = Objects.requireNonNull(managed);
    if (setup.isOverdue()) {
      context.onUnreached(tcp.remoteAddress().getAddress());
    }
    return setup.link() != null;
  }

  private void checkVersion(Version version, String eid) throws DeclineException {
    if (version.isV2() && !(options.version.isV2() && options.eids.contains(eid))) {
      throw new DeclineException(
          DeclineReason.MODE, "the server chose a version or EID that was not offered");
    }
  }

  private boolean mayShareCursors(@Nullable LocalPort port) {
    return options.sharedCursors && port != null && port.sharesMemory();
  }

  @Override
  boolean sharesCursorsOn(LinkGroup group, Link link) {
    return sharedCursors;
  }

  @Override
  void onMessage(Clc message) throws IOException, DeclineException {
    if (phase == Phase.PROPOSED && message instanceof Clc.OtherMode) {
      throw new DeclineException(DeclineReason.MODE, "the server chose SMC-D");
    }
    if (phase == Phase.PROPOSED
        && !managedLinks.isEmpty()
        && message instanceof Clc.Invitation invitation) {
      phase = Phase.INVITED;
      onInvitation(invitation);
      return;
    }
    boolean due = phase == Phase.PROPOSED || phase == Phase.JOINED;
    if (!due || !(message instanceof Clc.Terms accept) || accept.confirm()) {
      throw outOfTurn(message);
    }
    phase = Phase.ACCEPTED;
    v2 = accept.version().isV2();
    checkVersion(accept.version(), accept.eid());
    LocalPort port = v2 ? v2Port : v1Port;
    sharedCursors = accept.ring().sharedCursors();
    if (sharedCursors && (managed != null || !mayShareCursors(port))) {
      throw new DeclineException(
          DeclineReason.MODE, "the server chose shared cursors, which were not offered");
    }
    Reservation reservation;
    if (managed != null) {
      reservation = firstContact(accept, managed);
    } else {
      reservation = accept.firstContact() ? firstContact(accept, port) : rejoin(accept);
    }
    PeerRmb target = sharedCursors ? null : learn(reservation, accept.ring());
    agreement = new Agreement(reservation, reservation.link(), accept, target);
    advance();
  }

  private static PeerRmb learn(Reservation reservation, Clc.Ring ring) throws DeclineException {
    PeerRmb target =
        reservation.group().peerRmbs().learn(reservation.link(), ring.rkey(), ring.address());
    if (target == null) {
      throw new DeclineException(
          DeclineReason.RKEY_TABLE_FULL, "the server has announced too many rings");
    }
    return target;
  }

  private Reservation firstContact(Clc.Terms accept, ManagedSetup setup) throws DeclineException {
    GroupTerms terms = setup.group.terms();
    if (!accept.firstContact()
        || accept.version() != terms.version()
        || accept.peerId() != terms.peerId()) {
      throw new DeclineException(DeclineReason.MODE, "the Accept does not match the Invitation");
    }
    Link link = setup.link();
    if (link == null) {
      throw new DeclineException(DeclineReason.NO_ACTIVE_LINK, "the new link has failed");
    }
    return connect(reserveFirst(setup.group, link), accept);
  }

  private Reservation firstContact(Clc.Terms accept, @Nullable LocalPort port)
      throws DeclineException {
    if (port == null) {
      throw new DeclineException(
          DeclineReason.MODE, "the server chose a direct link of a version that was not offered");
    }
    if (!port.device().canReach(accept.link().gid())) {
      throw new DeclineException(
          DeclineReason.NO_ROUTE, port.device().name() + " cannot reach " + accept.link().gid());
    }
    var terms =
        new GroupTerms(
            false,
            accept.version(),
            accept.eid(),
            accept.peerId(),
            accept.link().gid(),
            limits(accept.version(), accept.limits(), linksFrom(port)));
    return connect(found(terms, port), accept);
  }

  private static Reservation connect(Reservation reservation, Clc.Terms accept)
      throws DeclineException {
    try {
      reservation.link().connect(accept.link());
    } catch (VerbsException failure) {
      throw DeclineException.of(failure);
    }
    return reservation;
  }

  private Clc.Limits limits(Version version, Clc.Limits limits, int possibleLinks)
      throws DeclineException {
    if (version != Version.V2_1) {
      return new Clc.Limits(limits.connections(), possibleLinks);
    }
    if (options.version != Version.V2_1) {
      throw new DeclineException(
          DeclineReason.RELEASE, "the server chose version 2.1, which was not offered");
    }
    if (limits.connections() < Clc.Limits.MIN_CONNECTIONS
        || limits.connections() > options.limits.connections()) {
      throw new DeclineException(
          DeclineReason.MAX_CONNECTIONS,
          "the server chose " + limits.connections() + " connections");
    }
    if (limits.links() < 1 || limits.links() > offeredLinks) {
      throw new DeclineException(
          DeclineReason.MAX_LINKS, "the server chose " + limits.links() + " links");
    }
    return limits;
  }

  private Reservation rejoin(Clc.Terms accept) throws DeclineException {
    for (LinkGroup group : context.groups.all()) {
      if (group.isUp() && !group.terms().server() && group.terms().peerId() == accept.peerId()) {
        Link link = group.link(candidate -> candidate.leadsTo(accept.link()));
        if (link != null && link.isActive()) {
          return join(group, link);
        }
        // The server is about to notice that the link has failed. The group itself is sound.
        Link lost = group.lastLost();
        if (link != null || (lost != null && lost.leadsTo(accept.link()))) {
          throw new DeclineException(
              DeclineReason.NO_ACTIVE_LINK, "the server chose a link that has just failed");
        }
      }
    }
    throw new DeclineException(
        DeclineReason.OUT_OF_SYNC, "the server chose a link group that has ended here");
  }
}
