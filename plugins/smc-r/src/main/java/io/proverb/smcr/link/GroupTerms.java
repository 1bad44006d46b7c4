package io.proverb.smcr.link;

import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Gid;

/**
 * What the first contact of a link group settled.
 *
 * @param server whether this end is the group's server
 * @param peerId for a server, the ID in the client's Proposal, which Linux may leave at zero
 * @param peerGid the address that the peer first gave
 * @param limits one link means that nothing is ever kept for failover
 */
public record GroupTerms(
    boolean server, Version version, String eid, long peerId, Gid peerGid, Clc.Limits limits) {
  public boolean allowsFailover() {
    return limits.links() > 1;
  }
}
