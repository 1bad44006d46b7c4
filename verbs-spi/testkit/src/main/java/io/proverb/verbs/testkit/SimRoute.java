package io.proverb.verbs.testkit;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The connecting end of a managed connection. */
final class SimRoute extends SimConnection implements Route {
  private static final int REQUEST_PRIVATE_BYTES = 56;

  private @Nullable ConnectParameters stated;

  SimRoute(
      SimDeviceContext context,
      InetSocketAddress local,
      SimulatedDevice target,
      InetSocketAddress remote) {
    super(context, local, target, remote);
  }

  @Override
  public void connect(ConnectParameters parameters) throws VerbsException {
    synchronized (fabric.lock) {
      if (stated != null) {
        throw new IllegalStateException(this + " was already asked for");
      }
      prepare(SetupCall.CONNECT, parameters, REQUEST_PRIVATE_BYTES);
      stated = parameters;
      ConnectParameters offer = asCarried(parameters, REQUEST_PRIVATE_BYTES);
      if (!hungUp) {
        send(() -> arrive(offer));
      }
    }
  }

  private void arrive(ConnectParameters offer) {
    SimDriver.Listener listener = remoteDevice.host.ports.listenerAt(remoteAddress());
    if (listener == null) {
      onPeerGone(
          VerbsException.Reason.REFUSED,
          "nobody listens on " + remoteAddress().getHostString() + ":" + remoteAddress().getPort());
    } else {
      listener.offer(requestOn(listener.driver, asHeard(offer, remoteDevice.hearsDepthsInRequest)));
    }
  }

  /** Makes the other end of this connection, in place of any earlier one. */
  SimRequest requestOn(SimDriver driver, ConnectParameters offer) {
    SimRequest request = new SimRequest(driver.context(remoteDevice), this, offer);
    peer = request;
    return request;
  }

  void onAccepted(SimQueuePair acceptor, ConnectParameters reply, Runnable ready) {
    if (queuePair == null || stated == null || queuePair.transport.failed) {
      return;
    }
    if (context.device.refusesDeeperReads && reply.initiatorDepth() > stated.responderResources()) {
      onPeerGone(
          VerbsException.Reason.REFUSED, "the listener would read deeper than this end serves");
      hangUp();
      return;
    }
    ConnectParameters heard = asHeard(reply, context.device.hearsDepthsInReply);
    queuePair.transport.path.set(acceptor, stated, heard);
    queuePair.establish(heard);
    send(ready);
  }
}
