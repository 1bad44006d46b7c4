package io.proverb.ibverbs;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What both ends of a managed connection have in common. */
abstract sealed class Connection extends Resource implements ConnectionId
    permits IbvRoute, IbvRequest {
  /** The most private data in an iWARP handshake: librdmacm has one byte for the length. */
  private static final int IWARP_PRIVATE_BYTES = 255;

  final IbvDevice device;
  final CmId id;
  private final InetSocketAddress remoteAddress;
  private InetSocketAddress localAddress;
  private @Nullable IbvQueuePair queuePair;

  /** Why the connection ended, if it did so before this end had asked or answered. */
  private @Nullable VerbsException earlyEnd;

  private boolean started;
  private boolean hungUp;

  Connection(IbvDevice device, CmId id) {
    super(device.driver(), "connection");
    this.device = device;
    this.id = id;
    localAddress = id.localAddress();
    remoteAddress = id.remoteAddress();
    id.handleWith(this::onEvent);
  }

  @Override
  public final Device device() {
    return device;
  }

  @Override
  public final InetSocketAddress localAddress() {
    return localAddress;
  }

  @Override
  public final InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public final QueuePair createQueuePair(
      ProtectionDomain domain, QueuePairConfig config, QueuePairListener listener)
      throws VerbsException {
    checkOpen();
    IbvDomain own = open(IbvDomain.class, domain);
    if (!own.device().equals(device)) {
      throw new IllegalArgumentException(
          "the protection domain belongs to another device or driver");
    }
    if (queuePair != null) {
      throw new IllegalStateException("the connection already has its queue pair");
    }
    queuePair = IbvQueuePair.create(own, Field.CM_ID_PORT.getInt(id.pointer()), config, listener);
    try {
      queuePair.initManaged(this, id.pointer());
    } catch (CallException e) {
      endEarly(abandonedBy(e));
    }
    return queuePair;
  }

  /** A step of the handshake that calls the connection manager. */
  interface Step {
    void run(IbvQueuePair queuePair, long parameters) throws CallException;
  }

  /**
   * Asks or answers, with depths no greater than the device's.
   *
   * @param privateBytes how much private data the message holds on InfiniBand and RoCE
   */
  final void start(ConnectParameters own, int privateBytes, Step step) throws VerbsException {
    checkOpen();
    if (queuePair == null || started) {
      throw new IllegalStateException(
          started ? "the handshake has already begun" : "create the queue pair first");
    }
    queuePair.checkOpen();
    ByteBuffer data = own.privateData();
    device.checkLimit("the private data's length", data.remaining(), 0, privateBytes(privateBytes));
    started = true;
    VerbsException early = earlyEnd;
    if (early != null) {
      endLater(early);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      long parameters = Field.CONN.allocate(arena);
      if (data.hasRemaining()) {
        Field.CONN_DATA.set(
            parameters,
            arena.allocate(data.remaining()).copyFrom(MemorySegment.ofBuffer(data)).address());
        Field.CONN_DATA_LENGTH.set(parameters, data.remaining());
      }
      Field.CONN_INITIATOR.set(parameters, own.initiatorDepth());
      Field.CONN_RESPONDER.set(parameters, own.responderResources());
      Field.CONN_RETRY.set(parameters, own.retries().transport());
      Field.CONN_RNR_RETRY.set(parameters, own.retries().receiverNotReady());
      Field.CONN_QP.set(parameters, queuePair.number());
      step.run(queuePair, parameters);
    } catch (CallException e) {
      endLater(abandonedBy(e));
    }
  }

  /**
   * The same parameters, with both depths stated and within what the device and the peer can serve.
   */
  final ConnectParameters limit(ConnectParameters own, int peerResources) {
    DeviceLimits limits = device.limits();
    return new ConnectParameters(
        depth(own.initiatorDepth(), depth(peerResources, limits.initiatorDepth())),
        depth(own.responderResources(), limits.responderResources()),
        own.retries(),
        own.privateData());
  }

  private static int depth(int wish, int limit) {
    return wish < 0 ? limit : Math.min(wish, limit);
  }

  final int privateBytes(int onInfiniband) {
    return device.linkType() == LinkType.IWARP ? IWARP_PRIVATE_BYTES : onInfiniband;
  }

  /** The handshake has brought the peer's last word. Returns what the peer stated. */
  abstract ConnectParameters complete(IbvQueuePair queuePair, CmEvent event) throws CallException;

  /** What a refusal means to this end. */
  abstract VerbsException rejection(CmEvent event);

  /** What a failed step of the handshake means to this end. */
  abstract VerbsException abandonedBy(CallException failure);

  private void onEvent(CmEvent event) {
    switch (event.type()) {
      case C.RDMA_CM_EVENT_CONNECT_RESPONSE, C.RDMA_CM_EVENT_ESTABLISHED -> onEstablished(event);
      case C.RDMA_CM_EVENT_REJECTED -> end(rejection(event));
      case C.RDMA_CM_EVENT_DISCONNECTED ->
          end(failure(VerbsException.Reason.DISCONNECTED, "disconnected"));
      case C.RDMA_CM_EVENT_UNREACHABLE ->
          end(
              failure(
                  VerbsException.Reason.TIMED_OUT,
                  "did not answer ("
                      + event.cause()
                      + "); check that it has an RDMA device of the same kind"));
      case C.RDMA_CM_EVENT_CONNECT_ERROR ->
          end(
              failure(
                  VerbsException.Reason.REFUSED,
                  "did not complete the handshake ("
                      + event.cause()
                      + "); check that it serves RDMA on that port"));
      case C.RDMA_CM_EVENT_DEVICE_REMOVAL -> {
        endEarly(device.removal());
        device.onRemoved();
      }
      default -> {}
    }
  }

  private void onEstablished(CmEvent event) {
    if (queuePair == null || !queuePair.isUsable()) {
      return;
    }
    localAddress = id.localAddress();
    try {
      queuePair.onEstablished(complete(queuePair, event));
    } catch (CallException e) {
      end(abandonedBy(e));
    }
  }

  /** The peer's data overtook the last message of the handshake, which may have been lost. */
  final void onFirstPacket() {
    Call.RDMA_NOTIFY.quick(id.pointer(), C.IBV_EVENT_COMM_EST, 0);
  }

  final VerbsException failure(VerbsException.Reason reason, String predicate) {
    return new VerbsException(reason, SocketAddresses.describe(remoteAddress) + " " + predicate);
  }

  private void end(VerbsException cause) {
    if (started && queuePair != null) {
      queuePair.end(cause);
    } else {
      endEarly(cause);
    }
  }

  private void endEarly(VerbsException cause) {
    earlyEnd = earlyEnd == null ? cause : earlyEnd;
  }

  private void endLater(VerbsException cause) {
    device.driver().later(this, () -> end(cause));
  }

  /** Tells the peer, once, that the connection is over. */
  final void hangUp() {
    if (started && !hungUp) {
      hungUp = true;
      Call.RDMA_DISCONNECT.quick(id.pointer(), 0, 0); // fails if it never came about
    }
  }

  final boolean isStarted() {
    return started;
  }

  final boolean hasQueuePair() {
    return queuePair != null;
  }

  final boolean hasEnded() {
    return earlyEnd != null;
  }

  @Override
  void release() {
    if (queuePair != null) {
      queuePair.close();
    }
    id.destroy();
  }
}
