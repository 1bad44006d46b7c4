package io.proverb.disni;

import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** One end of a managed connection. DiSNI's events carry no status, depths or private data. */
abstract sealed class DisniConnection implements ConnectionId {
  private static final ConnectParameters UNKNOWN =
      new ConnectParameters(ConnectParameters.UNSTATED, ConnectParameters.UNSTATED, Retries.NO_RNR);

  private enum State {
    IDLE,
    CONNECTING,
    ACCEPTING,
    ESTABLISHED,
    ENDED
  }

  final long id;
  final DisniDriver driver;
  private final DisniDevice device;
  private final InetSocketAddress remoteAddress;
  private InetSocketAddress localAddress;
  private State state = State.IDLE;
  private @Nullable DisniQueuePair queuePair;
  private @Nullable QueuePairListener listener;
  private boolean stopped;
  private boolean closed;

  DisniConnection(DisniDevice device, long id) {
    this.device = device;
    this.id = id;
    driver = device.driver;
    localAddress = driver.manager.localAddress(id);
    remoteAddress = driver.manager.remoteAddress(id);
    driver.manager.handle(id, (type, _) -> onEvent(type));
    driver.owner.adopt(this, this::close);
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public InetSocketAddress localAddress() {
    return localAddress;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public QueuePair createQueuePair(
      ProtectionDomain domain, QueuePairConfig config, QueuePairListener listener)
      throws VerbsException {
    if (closed || queuePair != null) {
      throw new IllegalStateException("the connection is closed, or has its queue pair");
    }
    if (!(domain instanceof DisniDomain ownDomain
        && ownDomain.device.equals(device)
        && config.completions() instanceof DisniCompletionQueue completions
        && completions.device.equals(device))) {
      throw new IllegalArgumentException(
          "the domain and the completion queue must come from the connection's device");
    }
    ownDomain.queuePairs.checkOpen();
    completions.checkOpen();
    DisniDevice.checkSize("sends", config.capacity().sendDepth(), device.limits().queueDepth());
    DisniDevice.checkSize(
        "receives", config.capacity().receiveDepth(), device.limits().queueDepth());
    DisniDevice.checkSize(
        "pieces", config.capacity().scatterEntries(), device.limits().scatterEntries());
    try {
      queuePair = new DisniQueuePair(this, ownDomain, completions, config.capacity());
    } catch (IOException e) {
      throw device.exhausted("make a queue pair", e);
    }
    this.listener = listener;
    return queuePair;
  }

  /** Connects or accepts. DiSNI always offers the device's greatest read depths. */
  final void start(boolean accepting, Retries retries) {
    if (closed || queuePair == null || state != State.IDLE) {
      throw new IllegalStateException(
          "a connection starts once, after its queue pair has been made");
    }
    queuePair.checkOpen();
    state = accepting ? State.ACCEPTING : State.CONNECTING;
    try {
      if (accepting) {
        driver.jni._accept(id, retries.transport(), retries.receiverNotReady());
      } else {
        driver.jni._connect(id, retries.transport(), retries.receiverNotReady(), 0, (byte) 0);
      }

    } catch (IOException e) {
      VerbsException.Reason reason =
          accepting ? VerbsException.Reason.DISCONNECTED : VerbsException.Reason.REFUSED;
      driver.reactor.execute(() -> end(reason, "could not be made (" + Library.text(e) + ")"));
    }
  }

  private void onEvent(EventType type) {
    switch (type) {
      case RDMA_CM_EVENT_ESTABLISHED -> onEstablished();
      case RDMA_CM_EVENT_REJECTED, RDMA_CM_EVENT_CONNECT_ERROR -> {
        if (state == State.CONNECTING) {
          end(VerbsException.Reason.REFUSED, "was refused; check that a server listens there");
        } else {
          end(VerbsException.Reason.DISCONNECTED, "was given up by the peer");
        }
      }
      case RDMA_CM_EVENT_UNREACHABLE ->
          end(
              VerbsException.Reason.TIMED_OUT,
              "got no answer; check that the peer has an RDMA device");
      case RDMA_CM_EVENT_DISCONNECTED ->
          end(VerbsException.Reason.DISCONNECTED, "was closed by the peer");
      case RDMA_CM_EVENT_DEVICE_REMOVAL ->
          end(VerbsException.Reason.DEVICE_FAILURE, "ended: " + device.name() + " was removed");
      default -> {}
    }
  }

  private void onEstablished() {
    if (isLive() && listener != null) {
      state = State.ESTABLISHED;
      localAddress = driver.manager.localAddress(id);
      listener.onEstablished(UNKNOWN);
    }
  }

  /** Before the start there is nobody to tell: the start then fails. */
  private void end(VerbsException.Reason reason, String predicate) {
    if (isLive() && listener != null) {
      hangUp();
      listener.onEnded(
          new VerbsException(
              reason,
              "the connection with " + DisniDriver.describe(remoteAddress) + " " + predicate));
    }
  }

  private boolean isLive() {
    return state != State.IDLE && state != State.ENDED;
  }

  /** An acceptor may answer a message that overtook the handshake's last event. */
  final boolean canSend() {
    return state == State.ESTABLISHED || state == State.ACCEPTING;
  }

  final void onQueuePairFailed(String cause) {
    if (canSend()) {
      end(VerbsException.Reason.DISCONNECTED, "ended: " + cause);
    }
  }

  /** Ends the connection without telling the listener. */
  final void hangUp() {
    state = State.ENDED;
    stopQueuePair();
    if (queuePair != null) {
      queuePair.onFailure("disconnected");
    }
  }

  /** Disconnecting is DiSNI's only way to do that. */
  final void stopQueuePair() {
    if (!stopped) {
      stopped = true;
      driver.jni._disconnect(id);
    }
  }

  @Override
  public void close() {
    if (driver.owner.drop(this)) {
      closed = true;
      if (queuePair != null) {
        queuePair.close();
      }
      driver.manager.destroy(id);
    }
  }

  /** The end that connects. */
  static final class Outgoing extends DisniConnection implements Route {
    Outgoing(DisniDevice device, long id) {
      super(device, id);
    }

    @Override
    public void connect(ConnectParameters parameters) {
      start(false, parameters.retries());
    }
  }

  /** The end that accepts. */
  static final class Incoming extends DisniConnection implements ConnectRequest {
    Incoming(DisniDevice device, long id) {
      super(device, id);
    }

    @Override
    public ConnectParameters offer() {
      return UNKNOWN;
    }

    @Override
    public void accept(ConnectParameters parameters) {
      start(true, parameters.retries());
    }

    @Override
    public void reject(String reason) {
      close();
    }
  }
}
