package io.proverb.smcr.link;

import io.proverb.verbs.Capability;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;

/** A device and the address on it from which a link is made. */
public record LocalPort(Device device, GidEntry entry) {
  public Gid gid() {
    return entry.gid();
  }

  boolean isSamePort(LocalPort other) {
    return device.equals(other.device) && entry.port() == other.entry.port();
  }

  /** Whether a group on this port could move its connections to another link. */
  public boolean supportsFailover() {
    return device.capabilities().contains(Capability.SHARED_REGIONS) && acknowledges();
  }

  /** Whether a peer on this port could map this end's rings. */
  public boolean sharesMemory() {
    return device.capabilities().contains(Capability.SHARED_MEMORY);
  }

  /** Whether a request that completes here is known to have reached the peer. */
  public boolean acknowledges() {
    return device.capabilities().contains(Capability.ACKNOWLEDGED_COMPLETION);
  }

  /** Whether the fabric has no framing, and so no notion of version or subnet. */
  public boolean isUnframed() {
    return entry.type() == GidEntry.Type.OTHER;
  }
}
