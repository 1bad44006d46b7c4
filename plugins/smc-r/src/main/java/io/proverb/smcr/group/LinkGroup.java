package io.proverb.smcr.group;

import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.smcr.link.GroupTerms;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.LinkOwner;
import io.proverb.smcr.link.LocalPort;
import io.proverb.smcr.link.PortFinder;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.PeerId;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The links to one peer, and the connections and memory that share them. */
public final class LinkGroup implements LinkOwner {
  private static final Logger LOG = LoggerFactory.getLogger(LinkGroup.class);

  /** The client outwaits the server, so that no Accept names a group that the client has ended. */
  private static final long CLIENT_PATIENCE_NS = TimeUnit.SECONDS.toNanos(10);

  private static final long FAREWELL_LIMIT_NS = TimeUnit.SECONDS.toNanos(1);

  private enum State {
    STARTING,
    UP,
    /** DELETE LINK for all links is on its way. */
    LEAVING,
    /** The links are draining. */
    ENDING,
    /** Only rings that applications have yet to read remain. */
    ENDED
  }

  final Scope scope;
  private final Options options;
  private final GroupTerms terms;
  private final GroupTable table;
  final PortFinder ports;
  final ConnectionTable connections;
  final RmbStore rmbs;
  final SharedRmbStore sharedRmbs;
  final PeerRmbs peerRmbs = new PeerRmbs();
  final RkeyExchange rkeys;
  private final AlternateLink alternateLink;
  private final List<Link> links = new ArrayList<>();
  private final List<Task> waitingForStart = new ArrayList<>();
  private final Timer endTimer;
  private final Task review;
  private State state = State.STARTING;
  private String endCause = "";
  private @Nullable Link lastLost;
  private int turn;

  private LinkGroup(GroupTable table, Options options, GroupTerms terms, PortFinder ports) {
    this.table = table;
    this.options = options;
    this.terms = terms;
    this.ports = ports;
    scope = table.scope.child(this::onFault);
    connections = new ConnectionTable(this);
    rmbs = new RmbStore(this);
    sharedRmbs = new SharedRmbStore(scope);
    rkeys = new RkeyExchange(this);
    alternateLink = new AlternateLink(this);
    endTimer = scope.timer(this::onEndTimer);
    review = scope.task(this::onReview);
    scope.onClose(this::onScopeClosed);
  }

  /** Makes a group that has no link yet. Later handshakes with its peer wait for it. */
  public static LinkGroup open(
      GroupTable table, Options options, GroupTerms terms, PortFinder ports) {
    var group = new LinkGroup(table, options, terms, ports);
    table.add(group);
    return group;
  }

  /** Adds the first link, which is not connected yet. A failure ends the group. */
  public Link openFirstLink(LocalPort port) throws VerbsException {
    try {
      return openLink(port, terms.server() ? 1 : 0);
    } catch (VerbsException | RuntimeException failure) {
      endCause = String.valueOf(failure.getMessage());
      scope.close();
      throw failure;
    }
  }

  /** Why the group has ended, or empty. */
  public String endCause() {
    return endCause;
  }

  @Override
  public Scope openScope() {
    return scope.child(this::onFault);
  }

  @Override
  public Options options() {
    return options;
  }

  @Override
  public GroupTerms terms() {
    return terms;
  }

  @Override
  public int origin() {
    return table.origin;
  }

  @Override
  public long connectionsOn(Link link) {
    return connections.countOn(link);
  }

  @Override
  public void onCdc(Cdc cdc, Link from) {
    connections.onCdc(cdc, from);
  }

  /** Reserves a token and memory for a handshake, which {@code wake} tells of every change. */
  public Reservation reserve(
      Link link, int ringBytes, boolean sharedCursors, Task wake, Consumer<String> notes)
      throws VerbsException {
    return connections.reserve(link, ringBytes, sharedCursors, wake, notes);
  }

  /** The RMBs that the peer has announced. */
  public PeerRmbs peerRmbs() {
    return peerRmbs;
  }

  /** Adds a link that is not connected yet, and registers every buffer with it. */
  Link openLink(LocalPort port, int number) throws VerbsException {
    int place = 0;
    while (isTaken(place)) {
      place++;
    }
    var link = new Link(this, port, place, number);
    links.add(link);
    try {
      rmbs.shareWith(link);
    } catch (VerbsException failure) {
      discard(link);
      throw failure;
    }
    return link;
  }

  private boolean isTaken(int place) {
    return links.stream().anyMatch(link -> link.place == place);
  }

  private void discard(Link link) {
    links.remove(link);
    rmbs.forget(link);
    peerRmbs.forget(link);
    link.queues().scope().close();
  }

  /** Every link that still has its memory, oldest first. */
  public List<Link> links() {
    return links;
  }

  /** The first link that passes a test. */
  public @Nullable Link link(Predicate<Link> test) {
    for (Link link : links) {
      if (test.test(link)) {
        return link;
      }
    }
    return null;
  }

  /** The link for a new connection. The active ones take turns. */
  public @Nullable Link nextLink() {
    for (int i = 0; i < links.size(); i++) {
      Link link = links.get(Math.floorMod(turn++, links.size()));
      if (link.isActive()) {
        return link;
      }
    }
    return null;
  }

  /** The link that connections last had to leave. Messages that name it may be on their way. */
  public @Nullable Link lastLost() {
    return lastLost;
  }

  public boolean isStarting() {
    return state == State.STARTING;
  }

  public boolean isUp() {
    return state == State.UP;
  }

  /** Whether no link is left, so that nothing can be sent and the peer can write nothing. */
  public boolean isEnded() {
    return state == State.ENDED;
  }

  public boolean hasRoom() {
    int limit = Math.min(terms.limits().connections(), options.limits.connections());
    return connections.size() < limit && peerRmbs.size() < Llc.MAX_RMBS;
  }

  /** Runs {@code task} once the first contact has succeeded or failed. */
  public void whenStarted(Task task) {
    waitingForStart.add(task);
  }

  private void enter(State next) {
    state = next;
    waitingForStart.forEach(Task::request);
    waitingForStart.clear();
  }

  @Override
  public void onLinkActive(Link link) {
    if (state == State.STARTING) {
      enter(State.UP);
      connections.wakeHandshakes();
      alternateLink.onGroupUp();
    } else {
      alternateLink.onLinkActive(link);
    }
  }

  @Override
  public void onLlc(Llc message, Link from) {
    if (message instanceof Llc.DeleteLink delete && delete.all()) {
      end("the peer ended the link group");
    } else if (state == State.UP && from.isActive()) {
      switch (message) {
        case Llc.ConfirmRkey confirm -> rkeys.onConfirmRkey(confirm, from);
        case Llc.DeleteRkey delete -> rkeys.onDeleteRkey(delete, from);
        default -> alternateLink.onLlc(message, from);
      }
    }
  }

  /** A link has drained. Its connections move to the other one, if that works. */
  @Override
  public void onLinkDown(Link link) {
    Link survivor = link(Link::isActive);
    if (survivor == null) {
      end("the RDMA link failed: " + link.failure());
      return;
    }
    if (connections.countOn(link) > 0) {
      LOG.warn(
          "an SMC-R link on {} failed, and its connections move to the link on {}: {}",
          link.port.device().name(),
          survivor.port.device().name(),
          link.failure());
    }
    lastLost = link.wasConfirmed() ? link : lastLost;
    connections.onLinkDown(link, survivor);
    discard(link);
    rkeys.onLinkDown(link);
    alternateLink.onLinkDown(link, survivor);
  }

  /** Ends the group without a word to the peer. */
  public void end(String cause) {
    if (state != State.ENDING && state != State.ENDED) {
      endCause = cause;
      enter(State.ENDING);
      endTimer.cancel();
      alternateLink.stop();
      links.forEach(link -> link.fail(cause));
    }
    if (state == State.ENDING && link(Link::isDraining) == null) {
      enter(State.ENDED);
      connections.onGroupEnded(endCause);
      rmbs.onGroupEnded();
      sharedRmbs.freeSpares();
      review();
    }
  }

  /** Tells the peer that the group ends, and ends it once that has been delivered. */
  void leave() {
    Link link = link(Link::isActive);
    if (state == State.UP && link != null) {
      enter(State.LEAVING);
      endTimer.schedule(FAREWELL_LIMIT_NS);
      link.send(new Llc.DeleteLink(false, true, true, 0, Llc.DeleteLink.PROGRAM));
    }
  }

  @Override
  public void onSendCompleted() {
    if (state == State.LEAVING && links.stream().allMatch(link -> link.sender.isIdle())) {
      onEndTimer();
    }
  }

  private void onEndTimer() {
    if (state == State.LEAVING) {
      end("this end ended the link group");
    } else if (connections.size() == 0) {
      leave();
    }
  }

  /** Has the group see, soon, whether it is still needed. */
  void review() {
    review.request();
  }

  private void onReview() {
    if (state == State.ENDED && connections.size() == 0) {
      scope.close();
    } else if (table.isRetired() && isDispensable()) {
      leave();
    } else if (state == State.UP && connections.size() == 0) {
      endTimer.schedule(options.idleTimeoutNs + (terms.server() ? 0 : CLIENT_PATIENCE_NS));
    }
  }

  /**
   * A Proverb peer keeps what it has received when a group ends, so there is no need to wait for it
   * to close too. Linux drops unread data.
   */
  private boolean isDispensable() {
    if (!terms.server() && table.hasHandshakes()) {
      return false; // An Accept that names this group may be on its way.
    }
    return connections.size() == 0
        || (PeerId.isProverb(terms.peerId()) && connections.areAllClosedHere());
  }

  /** The group's memory is about to be taken away. */
  private void onFault(IOException cause) {
    endCause = String.valueOf(cause.getMessage());
    scope.close();
  }

  private void onScopeClosed() {
    enter(State.ENDED);
    table.remove(this);
    connections.onMemoryLost(endCause.isEmpty() ? "the SMC-R plugin was stopped" : endCause);
  }
}
