package io.proverb.ibverbs;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The end that connects. */
final class IbvRoute extends Connection implements Route {
  private static final int REQUEST_PRIVATE_BYTES = 56;

  /** InfiniBand's reject reason "invalid service ID". */
  private static final int NOBODY_LISTENS = 8;

  private @Nullable ConnectParameters own;

  IbvRoute(IbvDevice device, CmId id) {
    super(device, id);
  }

  @Override
  public void connect(ConnectParameters parameters) throws VerbsException {
    ConnectParameters limited = limit(parameters, ConnectParameters.UNSTATED);
    start(
        limited,
        REQUEST_PRIVATE_BYTES,
        (_, request) -> {
          own = limited;
          Call.RDMA_CONNECT.run(id.pointer(), request);
        });
  }

  @Override
  ConnectParameters complete(IbvQueuePair queuePair, CmEvent event) throws CallException {
    ConnectParameters peer = device.quirks().readDepths().ofReply(event.peer(), device.limits());
    if (event.type()
        == C.RDMA_CM_EVENT_CONNECT_RESPONSE) { // an iWARP device has done all this itself
      ConnectParameters agreed = limit(Objects.requireNonNull(own), peer.responderResources());
      Transitions.connectManaged(
          queuePair.qp(),
          id.pointer(),
          agreed.initiatorDepth(),
          agreed.responderResources(),
          agreed.retries());
      Call.RDMA_ESTABLISH.run(id.pointer());
    }
    return peer;
  }

  @Override
  VerbsException rejection(CmEvent event) {
    if (event.status() == NOBODY_LISTENS || event.status() == -C.ECONNREFUSED) {
      return nobodyListens();
    }
    String reason = event.text();
    return failure(
        VerbsException.Reason.REFUSED,
        "refused the connection" + (reason.isEmpty() ? " (" + event.cause() + ")" : ": " + reason));
  }

  @Override
  VerbsException abandonedBy(CallException failure) {
    return switch (failure.number()) {
      case C.ECONNREFUSED -> nobodyListens();
      case C.ETIMEDOUT ->
          failure(
              VerbsException.Reason.TIMED_OUT,
              "did not answer; check the address and any firewall");
      default -> failure.explain("connect to " + SocketAddresses.describe(remoteAddress()));
    };
  }

  private VerbsException nobodyListens() {
    return failure(
        VerbsException.Reason.REFUSED,
        "refused the connection: nobody listens there on "
            + device.linkType()
            + "; start the server or check the port");
  }
}
