package io.proverb.verbs.testkit;

import io.proverb.verbs.Capability;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.Retries;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a managed connection. As on InfiniBand, the handshake is a request, a reply and a
 * ready message, and data may overtake the last.
 */
abstract class SimConnection extends Resource implements ConnectionId {
  final SimDeviceContext context;
  final SimulatedDevice remoteDevice;
  @Nullable SimQueuePair queuePair;
  @Nullable SimConnection peer;
  boolean peerGone;
  boolean hungUp;

  private final InetSocketAddress localAddress;
  private final InetSocketAddress remoteAddress;
  private final Outbox outbox;

  SimConnection(
      SimDeviceContext context,
      InetSocketAddress localAddress,
      SimulatedDevice remoteDevice,
      InetSocketAddress remoteAddress) {
    super(context.driver);
    this.context = context;
    this.localAddress = localAddress;
    this.remoteDevice = remoteDevice;
    this.remoteAddress = remoteAddress;
    outbox = new Outbox(fabric);
  }

  @Override
  public final Device device() {
    return context;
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
    synchronized (fabric.lock) {
      checkOpen();
      if (queuePair != null) {
        throw new IllegalStateException(this + " already has its queue pair");
      }
      if (!(domain instanceof SimDomain ours) || ours.context != context) {
        throw new IllegalArgumentException(domain + " belongs to another device or driver");
      }
      queuePair = ours.newQueuePair(config, listener, this);
      return queuePair;
    }
  }

  /** Checks a connect or accept, and returns the queue pair that it is for. */
  final SimQueuePair prepare(SetupCall call, ConnectParameters parameters, int privateBytes)
      throws VerbsException {
    enter(call);
    if (queuePair == null) {
      throw new IllegalStateException(this + " has no queue pair; create one first");
    }
    queuePair.checkOpen();
    SimulatedDevice device = context.device;
    device.checkLimit(
        "an initiator depth", parameters.initiatorDepth(), 0, device.limits.initiatorDepth());
    device.checkLimit(
        "responder resources",
        parameters.responderResources(),
        0,
        device.limits.responderResources());
    device.checkLimit("private data", parameters.privateData().remaining(), 0, privateBytes);
    return queuePair;
  }

  /** What the peer sees of {@code parameters}, in a message with room for {@code privateBytes}. */
  final ConnectParameters asCarried(ConnectParameters parameters, int privateBytes) {
    ByteBuffer data = parameters.privateData();
    LinkType link = context.device.linkType;
    if (!context.device.has(Capability.PRIVATE_DATA)
        || !remoteDevice.has(Capability.PRIVATE_DATA)) {
      data = ByteBuffer.allocate(0);
    } else if (link == LinkType.ROCE || link == LinkType.INFINIBAND) {
      data = ByteBuffer.allocate(privateBytes).put(data).clear();
    }
    return new ConnectParameters(
        parameters.initiatorDepth(), parameters.responderResources(), Retries.NO_RNR, data);
  }

  /** What is left of a peer's parameters on a device that may not report the read depths. */
  static ConnectParameters asHeard(ConnectParameters carried, boolean withDepths) {
    int none = ConnectParameters.UNSTATED;
    return withDepths
        ? carried
        : new ConnectParameters(none, none, carried.retries(), carried.privateData());
  }

  /** Sends a connection-manager message, which is lost if the path is down when it moves. */
  final void send(Runnable arrival) {
    outbox.send(
        () -> {
          if (context.device.reaches(remoteDevice)) {
            arrival.run();
          }
        });
  }

  /** Tells the peer, once, that this end is gone. */
  void hangUp() {
    hangUp(VerbsException.Reason.DISCONNECTED, "the peer disconnected");
  }

  final void hangUp(VerbsException.Reason reason, String message) {
    if (!hungUp) {
      hungUp = true;
      send(
          () -> {
            if (peer != null) {
              peer.onPeerGone(reason, message);
            }
          });
    }
  }

  final void onPeerGone(VerbsException.Reason reason, String message) {
    peerGone = true;
    if (queuePair != null) {
      queuePair.transport.failAfterDelivery();
      queuePair.end(reason, message);
    }
  }

  @Override
  final void release() {
    if (queuePair != null) {
      queuePair.close();
    }
    hangUp();
  }

  @Override
  public final String toString() {
    return "connection from " + localAddress + " to " + remoteAddress;
  }
}
