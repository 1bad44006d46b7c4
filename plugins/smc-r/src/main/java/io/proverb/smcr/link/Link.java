package io.proverb.smcr.link;

import io.proverb.plugin.Metrics;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.settings.Units;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.LinkEnd;
import io.proverb.smcr.wire.LinkToken;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.smcr.wire.PeerId;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.Gid;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair of a link group. A link that fails is drained before the group hears that it is
 * gone, so that every message that did arrive is acted on first.
 */
public final class Link implements QueueHandler {
  /** The most links at once: two that work, and one that drains while its successor is made. */
  public static final int MAX_PLACES = 3;

  /** Seven would be endless on some devices, which would then never report a dead peer. */
  private static final int TRANSPORT_RETRIES = 6;

  private static final long DRAIN_LIMIT_NS = TimeUnit.SECONDS.toNanos(1);

  private enum State {
    CONNECTING,
    ACTIVE,
    DRAINING,
    DOWN
  }

  /** Indexes the group's tables of keys. */
  public final int place;

  public final LocalPort port;
  private final LinkQueues queues;
  public final LinkSender sender;
  private final Set<LongSupplier> writers = new HashSet<>();
  private final LinkOwner group;
  private final Options options;
  private final GroupTerms terms;
  private final LinkReceiver receiver;
  private final Keepalive keepalive;
  private final Metrics metrics;
  private final Timer deadline;
  private final Task drained;
  private final int psn;
  private final Cdc cdc = new Cdc();
  private State state = State.CONNECTING;
  private int number;
  private @Nullable LinkEnd peer;
  private ByteOrder peerOrder = ByteOrder.LITTLE_ENDIAN;
  private @Nullable LinkBinding binding;
  private String failure = "";
  private boolean causeKnown;
  private boolean confirmed;
  private long received;
  private long rdmaBytes;

  /** Makes the queue pair and posts its receives. A client's first link is numbered later. */
  public Link(LinkOwner group, LocalPort port, int place, int number) throws VerbsException {
    this.group = group;
    options = group.options();
    terms = group.terms();
    this.port = port;
    this.place = place;
    this.number = number;
    queues = LinkQueues.open(group, port, this);
    Scope scope = queues.scope();
    psn = scope.random().nextInt(1 << 24);
    metrics =
        scope.metrics("link", "smc-r " + port.device().name() + " qp " + queues.queue().number());
    sender = new LinkSender(queues, metrics);
    receiver = new LinkReceiver(queues);
    keepalive = new Keepalive(this, scope, options);
    deadline = scope.timer(this::onDeadline);
    drained = scope.task(this::onDrained);
    metrics.gauge(
        "rdma-write-bytes",
        () -> rdmaBytes + writers.stream().mapToLong(LongSupplier::getAsLong).sum());
    metrics.attribute("role", terms.server() ? "server" : "client");
    metrics.attribute("version", terms.version().toString());
    metrics.attribute("device", port.device().name());
    metrics.gauge("max-send-wr", queues.sends()::size);
    metrics.gauge("max-recv-wr", queues.receives()::size);
    metrics.total("messages-received", () -> received);
    metrics.gauge("connections", () -> group.connectionsOn(this));
    enter(State.CONNECTING);
    receiver.postAll();
  }

  private void enter(State next) {
    state = next;
    metrics.attribute("state", next.name().toLowerCase(Locale.ROOT));
  }

  /** What the link has borrowed. */
  public LinkQueues queues() {
    return queues;
  }

  /** Counts bytes that were put into the peer's rings. */
  public void countWritten(long bytes) {
    rdmaBytes += bytes;
  }

  /** Counts the bytes of a connection that stores them into the peer's ring itself. */
  public void addWriter(LongSupplier written) {
    writers.add(written);
  }

  /** Keeps the final count of such a connection. */
  public void removeWriter(LongSupplier written) {
    writers.remove(written);
    countWritten(written.getAsLong());
  }

  /** Whether silence may be a pause: a process can be stopped for minutes, and a kernel cannot. */
  boolean peerMayPause() {
    return options.outwaitsPauses && PeerId.isProverb(terms.peerId());
  }

  public int number() {
    return number;
  }

  public boolean isConnecting() {
    return state == State.CONNECTING;
  }

  public boolean isActive() {
    return state == State.ACTIVE;
  }

  public boolean isDraining() {
    return state == State.DRAINING;
  }

  /** Whether the link is active or once was. */
  public boolean wasConfirmed() {
    return confirmed;
  }

  /** Why the link failed. */
  public String failure() {
    return failure;
  }

  /** This end, as the peer needs to know it. */
  public LinkEnd localEnd() {
    int mtu = Math.min(port.entry().mtu(), peer == null ? Integer.MAX_VALUE : peer.mtu());
    return new LinkEnd(port.gid(), port.entry().mac(), queues.queue().number(), psn, mtu);
  }

  /** Whether the link ends at this address. */
  public boolean leadsTo(Gid gid) {
    return peer != null && peer.gid().equals(gid);
  }

  /** Whether the link ends at this queue pair. */
  public boolean leadsTo(LinkEnd end) {
    return peer != null && peer.gid().equals(end.gid()) && peer.queuePair() == end.queuePair();
  }

  /** Has the connection manager connect a managed link, and ties it to its handshake. */
  public LinkBinding bind(LinkToken token, Task onBound) throws VerbsException {
    binding = new LinkBinding(this, token, onBound);
    binding.start(retries());
    return binding;
  }

  @Override
  public void onEstablished(ConnectParameters stated) {
    if (binding != null && isConnecting()) {
      binding.onEstablished();
    }
  }

  private Retries retries() {
    return new Retries(TRANSPORT_RETRIES, options.rnrRetry);
  }

  private boolean wantsCredits() {
    return options.credits || !port.retriesSends();
  }

  /** Notes the peer's end, and connects to it unless the connection manager has. */
  public void connect(LinkEnd end) throws VerbsException {
    peer = end;
    metrics.attribute("peer", end.gid() + " qp " + end.queuePair());
    if (port.isManaged()) {
      return;
    }
    queues
        .queue()
        .connect(
            new DirectPath(
                end.gid(),
                end.queuePair(),
                psn,
                end.psn(),
                localEnd().mtu(),
                1,
                retries(),
                options.settings));
  }

  /** The server's first message on a link, which also offers credits. */
  public void requestConfirmation() {
    deadline.schedule(options.linkTimeoutNs);
    sendConfirmLink(false, wantsCredits());
  }

  private void sendConfirmLink(boolean response, boolean credits) {
    LinkEnd end = localEnd();
    Clc.Limits limits = terms.limits();
    int connections = terms.version() == Version.V2_1 ? limits.connections() : 0;
    send(
        new Llc.ConfirmLink(
            response,
            end.gid(),
            end.mac(),
            end.queuePair(),
            number,
            new Clc.Limits(connections, limits.links()),
            true,
            credits ? queues.receives().size() : 0));
  }

  private void onConfirmLink(Llc.ConfirmLink confirm) {
    if (peer == null || confirm.response() != terms.server()) {
      return;
    }
    if (!confirm.bareRings()) {
      fail("the peer puts eye-catchers in its rings, which is not supported");
      return;
    }
    boolean credits =
        wantsCredits()
            && confirm.receives() >= Options.MIN_DEPTH
            && confirm.receives() <= Options.MAX_DEPTH;
    if (!credits && !port.retriesSends()) {
      fail("the peer takes no credits, without which this device drops the link");
      return;
    }
    if (!confirm.response()) {
      number = confirm.linkNumber();
      sendConfirmLink(true, credits);
    }
    if (credits) {
      sender.use(Credits.between(queues.receives().size(), confirm.receives(), group.origin()));
      metrics.gauge("credits", sender.credits()::available);
    }
    metrics.attribute("rnr-credits", String.valueOf(credits));
    confirmed = true;
    deadline.cancel();
    enter(State.ACTIVE);
    keepalive.restart();
    group.onLinkActive(this);
  }

  public void send(Llc message) {
    if (!sender.sendLlc(LlcCodec.encode(message, terms.version().isV2(), peerOrder))) {
      fail("the peer keeps sending requests and does not take the answers");
    }
  }

  /** Checks that the peer is still there, without waiting for the keepalive. */
  public void test() {
    if (isActive()) {
      keepalive.test();
    }
  }

  @Override
  public void onCompletion(int tag, Completion completion) {
    boolean succeeded = completion.succeeded();
    if (!succeeded) {
      CompletionStatus status = completion.status();
      fail(status.description(), status != CompletionStatus.FLUSHED);
    }
    if (tag < LinkSender.SEND_TAG) {
      receiver.onCompleted();
      if (succeeded) {
        onReceive(tag, completion.length());
      }
    } else if (tag < LinkSender.WRITE_TAG) {
      sender.onCompleted(tag - LinkSender.SEND_TAG, succeeded);
      group.onSendCompleted();
    }
    if (state == State.DRAINING && receiver.posted() == 0 && sender.isIdle()) {
      drained.request();
    }
  }

  /** Copies the message out and posts the receive again, and only then acts on it. */
  private void onReceive(int slot, int length) {
    received++;
    keepalive.onHeard();
    if (!receiver.readCdc(slot, length, cdc)) {
      onOther(slot, length);
      return;
    }
    repost(slot);
    sender.onLimit(cdc.creditLimit());
    if (cdc.token() != 0) {
      sender.onReposted();
      group.onCdc(cdc, this);
    }
  }

  private void onOther(int slot, int length) {
    ByteBuffer bytes = receiver.read(slot, length);
    Llc message = LlcCodec.decode(bytes);
    repost(slot);
    sender.onReposted();
    switch (message) {
      case null -> {}
      case Llc.ConfirmLink confirm -> {
        if (isConnecting()) {
          peerOrder = LlcCodec.hostOrder(bytes);
          onConfirmLink(confirm);
        }
      }
      case Llc.TestLink test when binding != null && isConnecting() -> binding.onToken(test);
      case Llc.TestLink test when !isActive() -> {}
      case Llc.TestLink test when test.response() -> keepalive.restart();
      case Llc.TestLink test -> send(new Llc.TestLink(true, test.first(), test.second()));
      default -> {
        if (!isConnecting()) {
          group.onLlc(message, this);
        }
      }
    }
  }

  private void repost(int slot) {
    if (state != State.DRAINING) {
      receiver.post(slot);
    }
  }

  @Override
  public void onEnded(VerbsException cause) {
    fail(String.valueOf(cause.getMessage()));
  }

  public void failUnanswered(String request) {
    fail(
        "the peer did not answer "
            + request
            + " within "
            + Units.formatDuration(Duration.ofNanos(options.linkTimeoutNs))
            + " (link-timeout)");
  }

  /** Takes the link down. The group hears of it later, never from inside this call. */
  public void fail(String cause) {
    fail(cause, true);
  }

  /** A flush names no cause, so whatever is reported after it takes its place. */
  private void fail(String cause, boolean telling) {
    if (!causeKnown) {
      failure = cause;
      causeKnown = telling;
    }
    if (state == State.CONNECTING) {
      drained.request();
    } else if (state == State.ACTIVE) {
      deadline.schedule(DRAIN_LIMIT_NS);
      queues.queue().disconnect();
    } else {
      return;
    }
    enter(State.DRAINING);
    sender.stop();
    keepalive.stop();
  }

  private void onDeadline() {
    if (!isConnecting()) {
      onDrained();
    } else if (peerMayPause() && (port.acknowledges() || port.isManaged()) && sender.isIdle()) {
      // The request or the token has arrived, so the link works and the peer is late.
      sender.probe();
      deadline.schedule(options.linkTimeoutNs);
    } else {
      failUnanswered("CONFIRM LINK");
    }
  }

  private void onDrained() {
    if (state == State.DRAINING) {
      enter(State.DOWN);
      deadline.cancel();
      queues.queue().close();
      group.onLinkDown(this);
    }
  }
}
