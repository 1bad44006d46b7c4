package io.proverb.ibverbs;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DeviceLimits;

/** What the read depths in a connection manager's event mean. Each iWARP driver has its own way. */
enum ReadDepthReport {
  /** The peer's, always: InfiniBand and RoCE. */
  EXACT,
  /** The peer's, or zeros if the handshake had none: siw. */
  ZEROS_IF_NONE,
  /** A request has the device's own limits, whatever the peer offered: irdma and erdma. */
  OWN_IN_REQUEST,
  /** The device's limits if the handshake had none, and a reply's are turned round: cxgb4. */
  LIMITS_IF_NONE;

  /** What the peer stated in its request, given what {@link CmEvent#peer} made of it. */
  ConnectParameters ofRequest(ConnectParameters reported, DeviceLimits limits) {
    return this == OWN_IN_REQUEST || saysNothing(reported, limits) ? unstated(reported) : reported;
  }

  /** The same for a reply. */
  ConnectParameters ofReply(ConnectParameters reported, DeviceLimits limits) {
    if (saysNothing(reported, limits)) {
      return unstated(reported);
    }
    return this == LIMITS_IF_NONE
        ? with(reported, reported.responderResources(), reported.initiatorDepth())
        : reported;
  }

  private boolean saysNothing(ConnectParameters reported, DeviceLimits limits) {
    int none = this == LIMITS_IF_NONE ? limits.responderResources() : 0;
    return this != EXACT
        && reported.initiatorDepth() == none
        && reported.responderResources() == none;
  }

  private static ConnectParameters unstated(ConnectParameters reported) {
    return with(reported, ConnectParameters.UNSTATED, ConnectParameters.UNSTATED);
  }

  private static ConnectParameters with(ConnectParameters reported, int ord, int ird) {
    return new ConnectParameters(ord, ird, reported.retries(), reported.privateData());
  }
}
