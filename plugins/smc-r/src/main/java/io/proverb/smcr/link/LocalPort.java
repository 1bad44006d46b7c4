package io.proverb.smcr.link;

import io.proverb.verbs.Capability;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import org.jspecify.annotations.Nullable;

/**
 * A device and the address on it from which a link is made.
 *
 * @param connection what a managed link is made from, or null for a direct one
 */
public record LocalPort(Device device, GidEntry entry, @Nullable ConnectionId connection) {
  /** Only the handshake's messages need an MTU; the connection manager finds the real one. */
  private static final int NOMINAL_MTU = 4096;

  /** A port for direct links. */
  public LocalPort(Device device, GidEntry entry) {
    this(device, entry, null);
  }

  /** The port of one managed link, which the handshake names by its IP address. */
  public static LocalPort of(ConnectionId connection) {
    Gid gid = Gid.of(connection.localAddress().getAddress());
    return new LocalPort(
        connection.device(),
        new GidEntry(1, 0, gid, GidEntry.Type.OTHER, 0, NOMINAL_MTU),
        connection);
  }

  public boolean isManaged() {
    return connection != null;
  }

  /** Whether a send that finds no receive is repeated. If not, the link needs credits. */
  boolean retriesSends() {
    return !isManaged() || device.capabilities().contains(Capability.RNR_RETRY);
  }

  public Gid gid() {
    return entry.gid();
  }

  boolean isSamePort(LocalPort other) {
    return device.equals(other.device) && entry.port() == other.entry.port();
  }

  /** Whether a group on this port could move its connections to another link. */
  public boolean supportsFailover() {
    return !isManaged()
        && device.capabilities().contains(Capability.SHARED_REGIONS)
        && acknowledges();
  }

  /** Whether a peer on this port could map this end's rings. */
  public boolean sharesMemory() {
    return !isManaged() && device.capabilities().contains(Capability.SHARED_MEMORY);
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
