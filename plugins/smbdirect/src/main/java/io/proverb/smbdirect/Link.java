package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.Placement;
import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A negotiated connection: routes events to its parts, and decides how and when it ends. */
final class Link implements MessageTransport, Keepalive.Actions {
  /** How long a failed queue pair has to name the cause, and then to flush. */
  private static final long GRACE_NS = TimeUnit.SECONDS.toNanos(1);

  /** How long memory for a held or unread message may go unused. */
  private static final long TRIM_NS = TimeUnit.SECONDS.toNanos(5);

  /**
   * What the handshake leaves behind.
   *
   * @param scratch a kilobyte or more that nothing else uses
   * @param remainder where the peer keeps what it cannot send yet, if it can
   * @param peerRemainder where this end can
   */
  record Setup(
      Domain domain,
      WorkQueue queue,
      Terms terms,
      int readDepth,
      MemorySegment scratch,
      @Nullable SharedRemainder remainder,
      SharedRemainder.@Nullable Offer peerRemainder) {}

  private enum State {
    OPEN,
    /** A request has failed. Nothing more is posted, but messages may still be reported. */
    BROKEN,
    /** Nothing more arrives. What has arrived can still be read. */
    ENDED
  }

  private final Endpoint endpoint;
  private final WorkQueue queue;
  private final Terms terms;
  private final Map<String, String> negotiated;
  private final Credits credits;
  private final Counters counters;
  private final Receiver receiver;
  private final Inbox inbox;
  private final SendQueue sendQueue;
  private final Transfers transfers;
  private final Sender sender;
  private final Keepalive keepalive;
  private final Task pump;
  private final Timer grace;
  private final Timer trimming;
  private final Scope scope;
  private final @Nullable SharedRemainder remainder;
  private final boolean canInvalidate;
  private final BooleanSupplier sendPiece = this::sendPiece;
  private final BooleanSupplier receivePiece = this::receivePiece;

  private State state = State.OPEN;
  private boolean closing;
  private boolean disconnected;
  private CompletionStatus firstFailure = CompletionStatus.FLUSHED;
  private @Nullable IOException cause;
  private @Nullable BooleanSupplier pendingCopy;

  Link(Endpoint endpoint, Setup setup) throws VerbsException {
    this.endpoint = endpoint;
    scope = endpoint.scope();
    queue = setup.queue();
    terms = setup.terms();
    remainder = setup.remainder();
    Domain domain = setup.domain();
    Buffers buffers = Buffers.allocate(endpoint, domain, queue.capacity(), terms);
    negotiated = terms.describe(buffers.credits(), setup.readDepth());
    credits = new Credits(buffers.credits(), terms.peerTarget(), terms.firstCredits());
    // There the peer is Proverb, and a request costs more in bookkeeping than in transit.
    boolean local = domain.device().linkType() == LinkType.MEMORY;
    if (local) {
      credits.keepNoReserve();
    }
    counters = new Counters(endpoint.metrics(), credits);
    trimming = scope.timer(this::trim);
    inbox = new Inbox(buffers.receives(), this::trimLater);
    var window = new ReceiveWindow(buffers, credits, setup.peerRemainder() != null, scope.now());
    receiver =
        new Receiver(endpoint, queue, terms, buffers, credits, counters, window, inbox, local);
    sendQueue = new SendQueue(queue, buffers, setup.scratch(), local);
    pump = scope.task(this::pump);
    transfers =
        new Transfers(domain, sendQueue, counters, terms.readWriteSize(), setup.readDepth(), pump);
    canInvalidate = domain.device().capabilities().contains(Capability.SEND_WITH_INVALIDATE);
    keepalive = new Keepalive(scope, terms.own(), credits, this);

    var held = new HeldMessage(endpoint, queue, setup.peerRemainder(), this::trimLater);
    sender = new Sender(endpoint, terms, sendQueue, credits, transfers, counters, held, pump);
    grace = scope.timer(this::onGraceOver);
    scope.onClose(this::destroyQueue);
    buffers.receives().reportPosted(() -> credits.available() + credits.peerHeld());
    endpoint.metrics().gauge("unread-bytes", inbox::footprint);
    endpoint
        .metrics()
        .gauge("buffer-bytes", () -> buffers.receives().bytes() + buffers.sends().bytes());
    receiver.replenish();
  }

  Map<String, String> negotiated() {
    return negotiated;
  }

  int grantInResponse() {
    return credits.grant();
  }

  /** A connector has granted nothing yet, so its first pump sends the credits that R2 calls for. */
  void start() {
    keepalive.start();
    pump.request();
  }

  @Override
  public int maxSendSize() {
    return terms.peerFragmentedSize();
  }

  @Override
  public int maxReceiveSize() {
    return terms.own().fragmentedSize();
  }

  @Override
  public Optional<Placement> placement() {
    return Optional.of(transfers);
  }

  @Override
  public boolean trySend(MemorySegment source, long offset, int length, long token)
      throws IOException {
    if (!canSend()) {
      return false;
    }
    sender.send(source, offset, length, canInvalidate ? token : NO_TOKEN);
    onSent(length);
    return true;
  }

  @Override
  public boolean trySend(ByteBuffer[] parts, int length) throws IOException {
    if (!canSend()) {
      return false;
    }
    sender.send(parts, length);
    onSent(length);
    return true;
  }

  private void onSent(int length) {
    if (length > PIECE_BYTES) {
      pendingCopy = sendPiece;
    }
    // Receives that were put off cost nothing now, while the peer is busy with this message.
    receiver.replenish();
  }

  private boolean sendPiece() {
    return sender.takePiece(state == State.OPEN);
  }

  @Override
  public @Nullable BooleanSupplier pendingCopy() {
    return pendingCopy;
  }

  private boolean canSend() throws IOException {
    if (state == State.ENDED) {
      throw cause();
    }
    return state == State.OPEN && sender.isWritable();
  }

  @Override
  public boolean isWritable() {
    return state == State.OPEN ? sender.isWritable() : state == State.ENDED;
  }

  @Override
  public long undelivered() {
    return sendQueue.undelivered()
        + (state == State.OPEN ? sender.privateBytes() : sender.heldBytes());
  }

  @Override
  public int nextLength() throws IOException {
    if (inbox.hasMessage()) {
      return inbox.nextLength();
    }
    if (state != State.ENDED) {
      return 0;
    }
    if (disconnected) {
      return -1;
    }
    throw cause();
  }

  @Override
  public void receive(MemorySegment target, long offset) {
    if (inbox.remove(target, offset)) {
      onRead();
    } else {
      pendingCopy = receivePiece;
    }
  }

  private boolean receivePiece() {
    boolean more = inbox.removePiece();
    if (!more) {
      onRead();
    }
    return more;
  }

  private void onRead() {
    if (credits.backlog() != Credits.Backlog.LOW || state == State.ENDED) {
      pump.request();
    }
  }

  @Override
  public void close() {
    closing = true;
    keepalive.onClosing();
    receiver.discard();
    pump.request();
  }

  @Override
  public void abort() {
    endpoint.finish();
  }

  @Override
  public void sendKeepalive(boolean probe) {
    counters.keepalives.add(1);
    if (probe) {
      sender.oweProbe();
    } else {
      sender.oweMessage();
    }
    pump.request();
  }

  @Override
  public void probeHost() {
    sendQueue.probe();
  }

  void onCompletion(int tag, Completion completion) {
    boolean succeeded = completion.succeeded();
    if (!succeeded) {
      onFailed(completion.status());
    }
    if ((tag & Receiver.TAG) != 0) {
      onReceiveCompleted(tag & ~Receiver.TAG, completion);
      if (state == State.OPEN && !closing && !receiver.isReplenishDue() && !sender.isWaiting()) {
        return;
      }
    } else if (succeeded && !sendQueue.isSignalled(tag)) {
      fail(new IOException("the provider is faulty: it completed a request that was unsignalled"));
    } else {
      sendQueue.onCompleted(tag, succeeded ? null : cause());
    }
    pump.request();
  }

  private void onReceiveCompleted(int slot, Completion completion) {
    if (!completion.succeeded() || state == State.ENDED) {
      receiver.onLost(slot);
      // Receives complete in order, so no message can follow a failed one.
      if (isCauseCertain()) {
        fail(cause());
      }
      return;
    }
    try {
      long nowNs = scope.recentTime();
      if (receiver.onReceived(slot, completion, nowNs)) {
        sender.oweMessage();
      }
      keepalive.onReceived(nowNs);
    } catch (ProtocolException e) {
      receiver.onLost(slot);
      fail(e);
    }
  }

  /** A failed send can be polled ahead of messages that arrived before it, so the end waits. */
  void onFailed(CompletionStatus status) {
    if (state == State.ENDED) {
      return;
    }
    if (firstFailure == CompletionStatus.FLUSHED && status != firstFailure) {
      firstFailure = status;
      cause = null;
    }
    if (state == State.OPEN) {
      state = State.BROKEN;
      keepalive.stop();
      transfers.end(cause());
      grace.schedule(GRACE_NS);
    }
  }

  /** A flush or an unanswered send may only mean that the peer has disconnected. */
  private boolean isCauseCertain() {
    return firstFailure != CompletionStatus.FLUSHED
        && firstFailure != CompletionStatus.RETRY_EXCEEDED;
  }

  private IOException cause() {
    if (cause == null) {
      cause =
          new SocketException(
              firstFailure == CompletionStatus.FLUSHED
                  ? "the connection has ended"
                  : "the connection failed: " + firstFailure.description());
    }
    return cause;
  }

  void onEnded(VerbsException ending) {
    if (state == State.ENDED) {
      return;
    }
    if (isCauseCertain()) {
      fail(cause());
    } else if (ending.reason() == VerbsException.Reason.DISCONNECTED) {
      IOException cut = receiver.onDisconnected(remainder, ending);
      disconnected = cut == null;
      fail(cut == null ? ending : cut);
    } else {
      fail(ending);
    }
  }

  @Override
  public void fail(IOException failure) {
    if (state == State.ENDED) {
      return;
    }
    state = State.ENDED;
    cause = failure;
    keepalive.stop();
    counters.endStalls();
    queue.disconnect();
    transfers.end(failure);
    grace.schedule(GRACE_NS);
    endpoint.signalReadable();
    endpoint.signalWritable();
    pump.request();
  }

  private void onGraceOver() {
    if (state == State.BROKEN) {
      fail(cause());
    } else {
      destroyQueue();
      pump.request();
    }
  }

  /** Outcomes are told only once the device can no longer touch their memory. */
  private void destroyQueue() {
    queue.close();
    transfers.end(cause());
    sendQueue.abandon(cause());
  }

  private void pump() {
    if (state == State.OPEN) {
      if (closing && sender.privateBytes() == 0 && transfers.isIdle()) {
        if (sendQueue.confirm()) {
          endpoint.finish();
        }
        return;
      }
      receiver.replenish();
      weighBacklog();
      sender.pump();
    } else if (closing) {
      if (undelivered() == 0) {
        endpoint.finish();
      } else if (sendQueue.isIdle()) {
        endpoint.fail(cause());
      }
    } else if (state == State.ENDED && !disconnected && !inbox.hasMessage() && sendQueue.isIdle()) {
      endpoint.fail(cause());
    }
  }

  private void trimLater() {
    if (!trimming.isScheduled()) {
      trimming.schedule(TRIM_NS);
    }
  }

  private void trim() {
    boolean sending = sender.trim();
    if (inbox.trim() || sending) {
      trimming.schedule(TRIM_NS);
    }
  }

  private void weighBacklog() {
    Credits.Backlog backlog = receiver.backlog();
    credits.backlog(backlog);
    if (backlog == Credits.Backlog.LOW) {
      counters.reader.end();
      return;
    }
    counters.reader.begin();
    if (credits.isStarvingPeer()) {
      keepalive.onStarvingPeer();
    }
  }
}
