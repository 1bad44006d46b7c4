package io.proverb.shm.connect;

import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.queue.ManagedConnection;
import io.proverb.shm.queue.ShmDevice;
import io.proverb.shm.queue.ShmDomain;
import io.proverb.shm.queue.ShmQueuePair;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One end of a managed connection. The ends swap their queue pairs' names on a control line, and
 * the caller then says {@code READY} on a channel. After that the connection holds no socket.
 */
abstract sealed class ShmConnection
    implements ConnectionId, ControlSocket.Handler, ManagedConnection
    permits ShmRoute, ShmConnectRequest {
  final ShmDevice device;
  final ControlSocket line;
  private final InetSocketAddress local;
  private final InetSocketAddress remote;
  private @Nullable ShmQueuePair queuePair;
  private boolean stated;
  private boolean closed;

  ShmConnection(
      ShmDevice device, ControlSocket line, InetSocketAddress local, InetSocketAddress remote) {
    this.device = device;
    this.line = line;
    this.local = local;
    this.remote = remote;
  }

  @Override
  public final Device device() {
    return device;
  }

  @Override
  public final InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public final InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public final QueuePair createQueuePair(
      ProtectionDomain domain, QueuePairConfig config, QueuePairListener listener)
      throws VerbsException {
    checkOpen();
    if (queuePair != null) {
      throw new IllegalStateException("the connection already has its queue pair");
    }
    if (!(domain instanceof ShmDomain own) || own.device() != device) {
      throw new IllegalArgumentException("the protection domain belongs to another device");
    }
    queuePair = own.createQueuePair(config, listener, this);
    return queuePair;
  }

  final boolean hasQueuePair() {
    return queuePair != null;
  }

  final ShmQueuePair queuePair() {
    if (queuePair == null) {
      throw new IllegalStateException("create the connection's queue pair first");
    }
    return queuePair;
  }

  final boolean hasStated() {
    return stated;
  }

  /** Checks what this end is about to state, which it may do once. */
  final ControlMessage.End state(ConnectParameters parameters) throws VerbsException {
    checkOpen();
    int number = queuePair().number();
    if (stated) {
      throw new IllegalStateException("the connection was already asked for or answered");
    }
    int least = Math.min(parameters.initiatorDepth(), parameters.responderResources());
    int most = Math.max(parameters.initiatorDepth(), parameters.responderResources());
    if (least < ConnectParameters.UNSTATED) {
      throw new IllegalArgumentException("a read depth cannot be " + least);
    }
    int bytes = parameters.privateData().remaining();
    if (most > ShmDevice.READ_DEPTH || bytes > ControlMessage.MAX_PRIVATE_DATA) {
      throw new VerbsException(
          Reason.UNSUPPORTED,
          "shm allows a read depth of %d and %d bytes of private data, not %d and %d"
              .formatted(ShmDevice.READ_DEPTH, ControlMessage.MAX_PRIVATE_DATA, most, bytes));
    }
    stated = true;
    return new ControlMessage.End(device.context().id(), number, parameters);
  }

  /** Opens the queue pair to the other end. */
  final void open(ConnectParameters own, ControlMessage.End peer) {
    boolean mayRead = own.initiatorDepth() != 0 && peer.parameters().responderResources() != 0;
    queuePair().open(peer.driver(), peer.queuePair(), own.retries(), mayRead);
  }

  @Override
  public final void hangUp() {
    line.close();
  }

  final void checkOpen() {
    device.context().checkOpen();
    if (closed) {
      throw new IllegalStateException("the connection is closed");
    }
  }

  @Override
  public final void close() {
    closed = true;
    line.close();
    if (queuePair != null) {
      queuePair.close();
    }
  }
}
