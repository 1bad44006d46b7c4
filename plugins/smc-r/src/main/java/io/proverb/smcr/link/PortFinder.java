package io.proverb.smcr.link;

import io.proverb.plugin.TcpLink;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Subnet;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Device;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.Port;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the ports for the links that go with a TCP connection. Asking a device for its addresses
 * takes system calls, so connections that follow each other closely share one finder's answers.
 */
public final class PortFinder {
  private static final long FRESH_NS = TimeUnit.SECONDS.toNanos(1);

  private final long madeNs;
  private final Map<Device, List<GidEntry>> addresses = new HashMap<>();
  private final Map<LocalPort, Boolean> redundancy = new HashMap<>();
  private final List<Device> devices;
  private final InetAddress address;
  private final Subnet subnet;

  public PortFinder(TcpLink tcp, long nowNs) {
    madeNs = nowNs;
    devices = List.copyOf(tcp.devices());
    address = tcp.localAddress().getAddress();
    subnet = new Subnet(Gid.of(address), tcp.localPrefixLength());
  }

  public boolean suits(TcpLink tcp, long nowNs) {
    return nowNs - madeNs < FRESH_NS
        && address.equals(tcp.localAddress().getAddress())
        && devices.equals(tcp.devices());
  }

  /** The subnet that the TCP connection leaves by. */
  public Subnet subnet() {
    return subnet;
  }

  public boolean allows(Device device) {
    return devices.contains(device);
  }

  /** Why {@link #find} may have found nothing. */
  public String describeLack() {
    return devices.isEmpty()
        ? "the two ends have no kind of RDMA device in common; without adapters, set provider=iwarp on both"
        : "none of "
            + devices.stream().map(Device::name).toList()
            + " has a fitting address on the interface of "
            + address.getHostAddress()
            + " that reaches the peer";
  }

  /**
   * The best port on the TCP connection's interface. Version 1 belongs on RoCE v1 and version 2 on
   * RoCE v2, but an end that is set to version 1 makes do with RoCE v2.
   *
   * @param peer the address that it must reach, if that is known yet
   */
  public @Nullable LocalPort find(boolean v2, Options options, @Nullable Gid peer) {
    for (Device device : devices) {
      if (peer == null || device.canReach(peer)) {
        List<GidEntry> entries = addresses.computeIfAbsent(device, _ -> device.gidsFor(address));
        GidEntry entry = best(entries, v2 ? GidEntry.Type.ROCE_V1 : GidEntry.Type.ROCE_V2);
        if (entry == null && options.version == Version.V1) {
          entry = best(entries, GidEntry.Type.ROCE_V1);
        }
        if (entry != null) {
          return new LocalPort(device, entry);
        }
      }
    }
    return null;
  }

  private @Nullable GidEntry best(List<GidEntry> entries, GidEntry.Type excluded) {
    GidEntry best = null;
    for (GidEntry entry : entries) {
      if (entry.type() != excluded) {
        if (entry.gid().equals(Gid.of(address))) {
          return entry;
        }
        best = best == null ? entry : best;
      }
    }
    return best;
  }

  public boolean hasAlternativeTo(LocalPort used) {
    return redundancy.computeIfAbsent(used, _ -> alternativeTo(used) != null);
  }

  /**
   * Another port of the same kind that is active now, on the same interface or in the same subnet.
   */
  public @Nullable LocalPort alternativeTo(LocalPort used) {
    if (!used.supportsFailover()) {
      return null;
    }
    for (Device device : devices) {
      for (Port port : device.ports()) {
        for (GidEntry entry : port.gids()) {
          var other = new LocalPort(device, entry);
          if (port.active() && !other.isSamePort(used) && matches(other, used)) {
            return other;
          }
        }
      }
    }
    return null;
  }

  private boolean matches(LocalPort other, LocalPort used) {
    return other.supportsFailover()
        && other.device().linkType() == used.device().linkType()
        && other.entry().type() == used.entry().type()
        && other.gid().isIpv4() == used.gid().isIpv4()
        && (subnet.contains(other.gid())
            || other.device().gidsFor(address).contains(other.entry()));
  }

  /** Whether no gateway lies between a local port and a peer's address. */
  public boolean isDirect(LocalPort port, Gid peer) {
    return port.entry().type() != GidEntry.Type.ROCE_V2 || subnet.contains(peer);
  }
}
