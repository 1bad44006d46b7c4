package io.proverb.ibverbs;

import io.proverb.verbs.Capability;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A reliable-connected queue pair, direct or managed. */
final class IbvQueuePair extends Resource implements QueuePair {
  /**
   * How long a failed queue pair is left to the device. What the device has not flushed by then is
   * flushed here: rxe and siw ignore requests posted after a failure, and a removed device ignores
   * all.
   */
  private static final long FLUSH_GRACE_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final int MAX_24_BITS = 0xFFFFFF;

  private final IbvDomain domain;
  private final IbvDevice device;
  private final IbvCompletionQueue completions;
  private final QueuePairListener listener;
  private final QueueCapacity capacity;
  private final int port;
  private final long qp;
  private final RequestWriter writer;
  private final MemorySegment postSend;
  private final MemorySegment postReceive;
  private final WorkQueue sends;
  private final WorkQueue receives;
  private final long sendIds;
  private final long receiveIds;
  private final int number;
  private final Timer flushTimer;
  private @Nullable GidEntry localGid;
  private @Nullable Connection connection;
  private boolean connected;

  /** The first sign of failure. */
  private @Nullable CompletionStatus failure;

  private @Nullable CallException refusal;

  /** Whether the device has had its time to flush, and gets no more requests. */
  private boolean abandoned;

  /** Whether the listener has been told of the end, or need not be. */
  private boolean ended;

  private IbvQueuePair(
      IbvDomain domain,
      int port,
      IbvCompletionQueue completions,
      QueueCapacity capacity,
      QueuePairListener listener,
      long qp) {
    super(domain, "queue pair");
    this.domain = domain;
    this.port = port;
    this.completions = completions;
    this.capacity = capacity;
    this.listener = listener;
    this.qp = qp;
    device = domain.device();
    number = Field.QP_NUMBER.getInt(qp);
    writer = device.driver().writer();
    postSend = device.function(Field.CONTEXT_POST_SEND);
    postReceive = device.function(Field.CONTEXT_POST_RECV);
    sends = new WorkQueue(capacity.sendDepth(), this::fail);
    receives = new WorkQueue(capacity.receiveDepth(), this::fail);
    sendIds = completions.attach(sends);
    receiveIds = completions.attach(receives);
    flushTimer = device.driver().reactor().timer(this::onFlushDue);
  }

  static IbvQueuePair create(
      IbvDomain domain, int port, QueuePairConfig config, QueuePairListener listener)
      throws VerbsException {
    IbvDevice device = domain.device();
    IbvCompletionQueue completions = open(IbvCompletionQueue.class, config.completions());
    if (!completions.device().equals(device)) {
      throw new IllegalArgumentException(
          "the completion queue belongs to another device or driver");
    }
    device.checkPresent();
    NewQueuePair made = NewQueuePair.create(domain, completions, config.capacity());
    return new IbvQueuePair(domain, port, completions, made.capacity(), listener, made.qp());
  }

  /** Readies a new queue pair for {@link #connect}, or closes it. */
  void initDirect(GidEntry local) throws VerbsException {
    try {
      Transitions.initDirect(qp, local.port());
      localGid = local;
    } catch (CallException e) {
      close();
      throw e.explain("use port " + local.port() + " of " + device);
    }
  }

  /** Readies a new queue pair for a managed connection. */
  void initManaged(Connection owner, long id) throws CallException {
    connection = owner;
    Transitions.initManaged(qp, id);
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  @Override
  public void connect(DirectPath path) throws VerbsException {
    checkOpen();
    if (localGid == null || connected) {
      throw new IllegalStateException(
          connected
              ? "the queue pair is already connected"
              : "the connection manager connects this queue pair");
    }
    if (Integer.bitCount(path.mtu()) != 1 || path.mtu() < 256 || path.mtu() > 4096) {
      throw new IllegalArgumentException(
          "the MTU must be 256, 512, 1024, 2048 or 4096, not " + path.mtu());
    }
    if (((path.remoteQueuePair() | path.localPsn() | path.remotePsn()) & ~MAX_24_BITS) != 0) {
      throw new IllegalArgumentException(
          "queue pair and packet sequence numbers have 24 bits: " + path);
    }
    DeviceLimits limits = device.limits();
    device.checkLimit(
        "the read depth",
        path.readDepth(),
        0,
        Math.min(limits.initiatorDepth(), limits.responderResources()));
    try {
      Transitions.connectDirect(qp, localGid, path);
      connected = true;
    } catch (CallException e) {
      throw e.explain(
          "reach %s from %s on %s".formatted(path.remoteGid(), localGid.gid(), device),
          VerbsException.Reason.UNREACHABLE,
          "check that the port is up and that the peer answers ping on that interface");
    }
  }

  @Override
  public void post(SendRequest first) {
    checkOpen();
    // A message may arrive before the connection manager's event does.
    if (!connected && failure == null && !receives.hasCompleted()) {
      throw new IllegalStateException("the queue pair is not connected yet");
    }
    SendRequest request = first;
    while (request != null) {
      int count = 0;
      try {
        for (; request != null && count < RequestWriter.BATCH; request = request.next(), count++) {
          checkShape(request);
          sends.checkRoom("send");
          writer.write(count, request, this, sends, sendIds);
        }
      } finally {
        onPosted(
            "ibv_post_send", count == 0 || abandoned ? 0 : writer.postSends(postSend, qp, count));
      }
    }
  }

  @Override
  public void post(ReceiveRequest first) {
    checkOpen();
    ReceiveRequest request = first;
    while (request != null) {
      int count = 0;
      try {
        for (; request != null && count < RequestWriter.BATCH; request = request.next(), count++) {
          checkPieces(request, capacity.scatterEntries());
          receives.checkRoom("receive");
          writer.write(count, request, domain, receives, receiveIds);
        }
      } finally {
        onPosted(
            "ibv_post_recv",
            count == 0 || abandoned ? 0 : writer.postReceives(postReceive, qp, count));
      }
    }
  }

  private void checkShape(SendRequest request) {
    Opcode opcode = request.opcode();
    if (!request.isInline()) {
      checkPieces(request, opcode == Opcode.READ ? 1 : capacity.scatterEntries());
    } else if (opcode == Opcode.READ || opcode == Opcode.BIND) {
      throw new IllegalArgumentException("only a send or a write can be inline");
    } else if (request.totalLength() > capacity.inlineBytes()) {
      throw new IllegalArgumentException(
          request.totalLength()
              + " inline bytes exceed the "
              + capacity.inlineBytes()
              + " that were granted");
    }
    if (opcode == Opcode.SEND_WITH_INVALIDATE && !device.has(Capability.SEND_WITH_INVALIDATE)) {
      throw new IllegalArgumentException(device + " cannot send with invalidate");
    }
  }

  private static void checkPieces(ScatterList request, int limit) {
    if (request.entries() > limit) {
      throw new IllegalArgumentException(
          "the request has " + request.entries() + " pieces, and may have " + limit);
    }
  }

  private void onPosted(String function, int error) {
    if (error != 0 && failure == null) {
      onRefused(new CallException(function, Math.abs(error)));
    }
    if (abandoned) {
      flushTimer.schedule(0);
    }
  }

  /** Some devices refuse posts as soon as the peer has gone. Any other refusal is this end's. */
  private void onRefused(CallException cause) {
    refusal = cause;
    if (cause.number() != C.ENOTCONN && !Transitions.hasFailed(qp)) {
      device
          .driver()
          .later(
              this,
              () ->
                  end(
                      VerbsException.Reason.DEVICE_FAILURE,
                      "the device refused a request (" + cause.getMessage() + ")"));
    }
    fail(CompletionStatus.FLUSHED);
  }

  void onQueueBroken(IbvCompletionQueue queue, String cause) {
    if (queue.equals(completions)) {
      end(VerbsException.Reason.DEVICE_FAILURE, "its completion queue failed (" + cause + ")");
    }
  }

  @Override
  public void disconnect() {
    checkOpen();
    ended = true;
    stop();
  }

  /** Ends the connection for a reason that did not come from the caller, and tells the listener. */
  void end(VerbsException cause) {
    if (ended || isClosed()) {
      return;
    }
    ended = true;
    stop();
    listener.onEnded(cause);
  }

  private void stop() {
    if (connection != null) {
      connection.hangUp();
    }
    fail(CompletionStatus.FLUSHED);
  }

  private void fail(CompletionStatus status) {
    if (failure == null && !isClosed()) {
      Transitions.fail(qp);
      flushTimer.schedule(FLUSH_GRACE_NS);
    }
    if (failure == null || failure == CompletionStatus.FLUSHED) {
      failure = status;
    }
  }

  private void onFlushDue() {
    abandoned = true;
    completions.harvestAll();
    completions.release(sends, sends.flush());
    completions.release(receives, receives.flush());
    completions.wake();
    // The connection manager knows better why a handshake failed, and always says.
    if (!connected || failure == null || ended) {
      return;
    }
    if (failure != CompletionStatus.FLUSHED) {
      end(reasonFor(failure), failure.description());
    } else if (device.ports().stream().noneMatch(each -> each.number() == port && each.active())) {
      onPortDown(); // rxe flushes first, and sends the event later
    } else {
      end(
          VerbsException.Reason.DISCONNECTED,
          "the peer left, or made a request that the device refused"
              + (refusal == null ? "" : " (" + refusal.getMessage() + ")"));
    }
  }

  private static VerbsException.Reason reasonFor(CompletionStatus status) {
    return switch (status) {
      case RETRY_EXCEEDED -> VerbsException.Reason.TIMED_OUT;
      case DEVICE_ERROR -> VerbsException.Reason.DEVICE_FAILURE;
      default -> VerbsException.Reason.DISCONNECTED;
    };
  }

  private void onPortDown() {
    end(
        VerbsException.Reason.DEVICE_FAILURE,
        "port " + port + " went down; check the cable and the interface");
  }

  void onAsyncEvent(int type, long subject) {
    if (isClosed()) {
      return;
    }
    boolean mine = subject == Field.QP_CONTEXT.get(qp);
    if (type == C.IBV_EVENT_PORT_ERR && subject == port) {
      onPortDown();
    } else if (type == C.IBV_EVENT_CQ_ERR && subject == completions.serial()) {
      end(
          VerbsException.Reason.DEVICE_FAILURE,
          "a completion queue of "
              + completions.capacity()
              + " entries overflowed; make it larger");
    } else if (type == C.IBV_EVENT_QP_FATAL && mine) {
      end(
          VerbsException.Reason.DEVICE_FAILURE,
          "the device failed the queue pair; see the kernel's log");
    } else if (type == C.IBV_EVENT_QP_ACCESS_ERR && mine) {
      end(
          VerbsException.Reason.PEER_VIOLATION,
          "the peer tried to reach memory that it had not been granted");
    } else if (type == C.IBV_EVENT_QP_REQ_ERR && mine) {
      end(VerbsException.Reason.PEER_VIOLATION, "the peer sent an invalid request");
    } else if (type == C.IBV_EVENT_COMM_EST && mine && connection != null) {
      connection.onFirstPacket();
    }
  }

  private void end(VerbsException.Reason reason, String cause) {
    end(new VerbsException(reason, "the connection on " + device + " ended: " + cause));
  }

  void onEstablished(ConnectParameters peer) {
    connected = true;
    if (!ended && !isClosed()) {
      listener.onEstablished(peer);
    }
  }

  /** Whether a managed connection can still be made with it. */
  boolean isUsable() {
    return !ended && !isClosed();
  }

  IbvDomain domain() {
    return domain;
  }

  long qp() {
    return qp;
  }

  @Override
  void release() {
    flushTimer.cancel();
    completions.harvestAll(); // some devices forget a destroyed queue pair's completions
    if (connection != null) {
      connection.hangUp();
    }
    if (connected || connection != null) {
      Transitions.fail(qp); // so that no bind is under way
    }
    IbvWindow.closeBoundTo(this);
    Call.IBV_DESTROY_QP.release(qp);
    completions.detach(sendIds);
    completions.detach(receiveIds);
    completions.harvestAll(); // and others keep them, for whoever takes the slots next
  }
}
