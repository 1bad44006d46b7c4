package io.proverb.smcr.handshake;

import io.proverb.plugin.ConnectionManager;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Task;
import io.proverb.plugin.TcpLink;
import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.group.Rmb;
import io.proverb.smcr.group.SharedRmb;
import io.proverb.smcr.link.GroupTerms;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.link.PortFinder;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.shared.SharedStream;
import io.proverb.smcr.stream.Established;
import io.proverb.smcr.stream.SmcStream;
import io.proverb.smcr.stream.TcpWatch;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.ClcReader;
import io.proverb.smcr.wire.DeclineReason;
import io.proverb.smcr.wire.PeerId;
import io.proverb.verbs.Device;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the two roles of the CLC handshake share.
 *
 * <p>A Decline is safe only if the peer cannot be sending one too, or each would take the other's
 * for data. So an end declines only in its own turn. A timeout fails the connection, with one
 * exception that {@link ServerHandshake} explains.
 */
abstract sealed class Handshake permits ClientHandshake, ServerHandshake {
  final HandshakeContext context;
  final Endpoint endpoint;
  final TcpLink tcp;
  final Options options;
  final PortFinder ports;

  /** Has {@link #advance} run, after something in the link group has changed. */
  final Task wake;

  /** Whether a Decline takes its version 2 form. */
  boolean v2;

  private final ClcReader reader = new ClcReader();
  private @Nullable Reservation reservation;
  private @Nullable LinkGroup founded;
  private boolean peerMayWrite;
  private boolean over;

  /** Part of a handshake. */
  interface Step {
    void run() throws IOException, DeclineException;
  }

  Handshake(HandshakeContext context, Endpoint endpoint, TcpLink tcp, Options options) {
    this.context = context;
    this.endpoint = endpoint;
    this.tcp = tcp;
    this.options = options;
    ports = context.groups.portsFor(tcp);
    wake = endpoint.scope().task(() -> attempt(this::advance));
  }

  /** Handles any message but a Decline. */
  abstract void onMessage(Clc message) throws IOException, DeclineException;

  /** Does whatever is possible now without a message from the peer. */
  abstract void advance() throws IOException, DeclineException;

  /** Whether this connection is to have shared cursors, if it is put on this link. */
  abstract boolean sharesCursorsOn(LinkGroup group, Link link);

  final void start() {
    context.groups.onHandshakeStarted();
    endpoint.scope().onClose(this::abandon);
    tcp.onReadable(() -> attempt(this::readMessage));
    attempt(this::advance);
  }

  final void attempt(Step step) {
    if (over) {
      return;
    }
    try {
      try {
        step.run();
      } catch (DeclineException declined) {
        decline(declined);
      }
    } catch (IOException failure) {
      tcp.resetOnClose();
      endpoint.fail(failure);
    }
  }

  private void readMessage() throws IOException, DeclineException {
    Clc message = reader.poll(tcp::read);
    if (message instanceof Clc.Decline decline) {
      onDecline(decline);
    } else if (message != null) {
      onMessage(message);
    }
  }

  private void onDecline(Clc.Decline decline) {
    DeclineReason reason = DeclineReason.of(decline.reason());
    context.countDecline("received", reason);
    if (reason == DeclineReason.OTHER) {
      endpoint.note("the peer's reason code is " + DeclineReason.hex(decline.reason()));
    }
    if (decline.outOfSync() && reservation != null) {
      reservation.group().end("the peer no longer knows the link group");
    }
    peerMayWrite = false;
    tcp.fallBack(
        "peer-declined-" + reason.label(), "the peer declined SMC-R: " + reason.describe());
  }

  private void decline(DeclineException declined) throws IOException {
    boolean outOfSync = declined.reason == DeclineReason.OUT_OF_SYNC;
    send(new Clc.Decline(v2, context.peerId, declined.reason.code(), outOfSync));
    context.countDecline("sent", declined.reason);
    endpoint.note(declined.detail);
    tcp.fallBack(
        "declined-" + declined.reason.label(),
        "this end declined SMC-R: " + declined.reason.describe());
  }

  final void send(Clc message) throws IOException {
    tcp.send(ClcCodec.encode(message));
  }

  static ProtocolException outOfTurn(Clc message) {
    String name =
        switch (message) {
          case Clc.Proposal _ -> "a Proposal";
          case Clc.Invitation _, Clc.Joined _ -> "a message about a managed link";
          case Clc.Terms terms -> terms.confirm() ? "a Confirm" : "an Accept";
          default -> "a message for SMC-D";
        };
    return new ProtocolException("the peer sent " + name + " out of turn in the SMC-R handshake");
  }

  /** The links that this end can offer a group on this port. */
  final int linksFrom(LocalPort port) {
    return options.limits.links() > 1 && ports.hasAlternativeTo(port) ? 2 : 1;
  }

  /** Makes a new group, which ends with this handshake unless its first link comes up. */
  final LinkGroup found(GroupTerms terms) {
    founded = LinkGroup.open(context.groups, options, terms, ports);
    return founded;
  }

  /** The same with a direct link, on which it takes the first place. */
  final Reservation found(GroupTerms terms, LocalPort port) throws DeclineException {
    LinkGroup group = found(terms);
    try {
      return reserveFirst(group, group.openFirstLink(port));
    } catch (VerbsException failure) {
      throw DeclineException.of(failure);
    }
  }

  final Reservation reserveFirst(LinkGroup group, Link link) throws DeclineException {
    Reservation first = reserve(group, link);
    first.announce(true);
    return first;
  }

  /** The devices of the connection manager, if this connection may use one. */
  final List<Device> managedDevices() {
    return tcp.connectionManager().map(ConnectionManager::devices).orElse(List.of());
  }

  /** Takes a place in a group that is up, and starts to announce the ring if it is new. */
  final Reservation join(LinkGroup group, Link link) throws DeclineException {
    Reservation joined = reserve(group, link);
    joined.announce(false);
    return joined;
  }

  private Reservation reserve(LinkGroup group, Link link) throws DeclineException {
    try {
      boolean shared = sharesCursorsOn(group, link);
      int ringBytes = options.ringBytes(link.port.device(), shared);
      reservation = group.reserve(link, ringBytes, shared, wake, endpoint::note);
      return reservation;
    } catch (VerbsException failure) {
      throw DeclineException.of(failure);
    }
  }

  /** Whether the peer knows the ring's keys, or will from the next message. */
  static boolean isAnnounced(Reservation reserved) throws DeclineException {
    if (!reserved.lost().isEmpty()) {
      throw new DeclineException(DeclineReason.NO_ACTIVE_LINK, reserved.lost());
    }
    if (reserved.wasRefused()) {
      throw new DeclineException(
          DeclineReason.REGISTRATION, "the peer refused the key of a new ring");
    }
    return reserved.isAnnounced();
  }

  /** Sends the Accept or the Confirm. */
  final void sendTerms(Reservation reserved) throws IOException {
    GroupTerms terms = reserved.group().terms();
    peerMayWrite = true;
    send(
        new Clc.Terms(
            !terms.server(),
            terms.version(),
            founded != null,
            context.peerId,
            reserved.link().localEnd(),
            reserved.describe(),
            terms.eid(),
            ports.isDirect(reserved.link().port, terms.peerGid()),
            terms.limits()));
  }

  /**
   * Goes ahead even if the group has ended meanwhile: the peer may have written, closed and gone,
   * and its bytes are in the ring.
   *
   * @param targetRmb null with shared cursors
   */
  final void establish(Reservation reserved, Clc.Ring target, @Nullable PeerRmb targetRmb)
      throws SocketException {
    if (!reserved.hasMemory()) {
      throw new SocketException(reserved.lost());
    }
    leave();
    LinkGroup group = reserved.group();
    Established stream =
        switch (reserved.memory()) {
          case Rmb rmb ->
              new SmcStream(endpoint, reserved, rmb, target, Objects.requireNonNull(targetRmb));
          case SharedRmb rmb -> new SharedStream(endpoint, reserved, rmb, target);
        };
    var watch = new TcpWatch(endpoint.scope(), tcp, stream, group.options().linkTimeoutNs);
    tcp.onReadable(watch::onReadable);
    if (PeerId.isProverb(group.terms().peerId())) {
      endpoint.scope().onClose(watch::skipTimeWait);
    }
    PathReport.addNotes(context, endpoint, reserved, options);
    endpoint.establish(
        stream,
        reserved.link().port.device(),
        group.terms().version().toString(),
        PathReport.negotiated(reserved, target));
    reserved.attach(stream);
  }

  private void abandon() {
    if (over) {
      return;
    }
    leave();
    if (founded != null) {
      founded.end("its first connection was not completed");
    }
    if (reservation != null) {
      reservation.cancel(peerMayWrite);
    }
  }

  private void leave() {
    over = true;
    context.groups.onHandshakeEnded();
  }
}
