package io.proverb.verbs.testkit;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.Retries;
import org.jspecify.annotations.Nullable;

/** Whom a queue pair is connected to, and on what terms. */
final class PeerPath {
  Retries retries = Retries.NO_RNR;
  int initiatorDepth;
  int responderResources;
  boolean mayPost;

  private final SimQueuePair owner;
  private @Nullable DirectPath direct;
  private @Nullable SimQueuePair peer;

  PeerPath(SimQueuePair owner) {
    this.owner = owner;
  }

  boolean isSet() {
    return direct != null || peer != null;
  }

  void set(DirectPath path) {
    direct = path;
    retries = path.retries();
    initiatorDepth = path.readDepth();
    responderResources = path.readDepth();
    mayPost = true;
  }

  void set(SimQueuePair managedPeer, ConnectParameters ours, ConnectParameters theirs) {
    peer = managedPeer;
    retries = ours.retries();
    initiatorDepth =
        theirs.responderResources() == ConnectParameters.UNSTATED
            ? ours.initiatorDepth()
            : Math.min(ours.initiatorDepth(), theirs.responderResources());
    responderResources = ours.responderResources();
  }

  /** The queue pair that takes our packets: it names us, and expects our first sequence number. */
  @Nullable SimQueuePair peer() {
    if (peer == null && direct != null) {
      SimQueuePair named = owner.fabric.queuePairs.get(direct.remoteQueuePair());
      DirectPath back = named == null ? null : named.transport.path.direct;
      if (named != null
          && back != null
          && named.device.linkType == owner.device.linkType
          && direct.remoteGid().equals(named.device.gid().gid())
          && back.remoteGid().equals(owner.device.gid().gid())
          && back.remoteQueuePair() == owner.number()
          && back.remotePsn() == direct.localPsn()) {
        peer = named;
      }
    }
    return peer;
  }

  /** Whether packets cross between the two devices. */
  boolean isUp() {
    SimQueuePair other = peer();
    return other != null && owner.device.reaches(other.device);
  }

  /** The peer, if a request sent now would get an answer. */
  @Nullable SimQueuePair responder() {
    SimQueuePair other = peer();
    return other != null && isUp() && !other.transport.failed ? other : null;
  }
}
