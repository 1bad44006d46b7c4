package io.proverb.ibverbs;

import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Port;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a device's ports and their GID tables. */
final class PortTable {
  /** A GID, and the index of the network interface that it belongs to. */
  private record Row(GidEntry entry, int interfaceIndex) {}

  private final List<Port> ports = new ArrayList<>();
  private final List<Row> activeRows = new ArrayList<>();

  PortTable(long context, int portCount, List<Integer> wanted, LinkType linkType)
      throws CallException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Field.PORT_ATTR.allocate(arena, portCount);
      int room = 0;
      for (int i = 0; i < portCount; i++) {
        Call.IBV_QUERY_PORT.run(context, i + 1, Field.PORT_ATTR.element(attributes, i));
        room += Field.PORT_ATTR_GIDS.getInt(Field.PORT_ATTR.element(attributes, i));
      }
      long table = Field.GID_ENTRY.allocate(arena, room);
      int count = Call.IBV_QUERY_GID_TABLE.count(context, table, room, 0, Field.GID_ENTRY.size());
      for (int number : wanted) {
        addPort(number, Field.PORT_ATTR.element(attributes, number - 1), table, count, linkType);
      }
    }
  }

  private void addPort(int number, long attributes, long table, int count, LinkType linkType) {
    boolean active = Field.PORT_ATTR_STATE.get(attributes) == C.IBV_PORT_ACTIVE;
    int mtu = 256 << (Field.PORT_ATTR_MTU.getInt(attributes) - C.IBV_MTU_256);
    List<GidEntry> gids = new ArrayList<>();
    Map<Integer, Long> macs = new HashMap<>();
    for (int i = 0; i < count; i++) {
      long row = Field.GID_ENTRY.element(table, i);
      if (Field.GID_ENTRY_PORT.get(row) != number) {
        continue;
      }
      ByteBuffer bytes = Field.GID_ENTRY_GID.bytes(row);
      int interfaceIndex = Field.GID_ENTRY_INTERFACE.getInt(row);
      GidEntry entry =
          new GidEntry(
              number,
              Field.GID_ENTRY_INDEX.getInt(row),
              new Gid(bytes.getLong(), bytes.getLong()),
              type(Field.GID_ENTRY_TYPE.getInt(row), linkType),
              macs.computeIfAbsent(interfaceIndex, PortTable::mac),
              mtu);
      gids.add(entry);
      if (active) {
        activeRows.add(new Row(entry, interfaceIndex));
      }
    }
    ports.add(new Port(number, active, gids));
  }

  private static GidEntry.Type type(int type, LinkType linkType) {
    return switch (type) {
      case C.IBV_GID_TYPE_ROCE_V1 -> GidEntry.Type.ROCE_V1;
      case C.IBV_GID_TYPE_ROCE_V2 -> GidEntry.Type.ROCE_V2;
      default -> linkType == LinkType.IWARP ? GidEntry.Type.OTHER : GidEntry.Type.INFINIBAND;
    };
  }

  private static long mac(int interfaceIndex) {
    try {
      NetworkInterface port = NetworkInterface.getByIndex(interfaceIndex);
      byte[] bytes = port == null ? null : port.getHardwareAddress();
      return bytes == null || bytes.length != 6
          ? 0
          : ByteBuffer.allocate(8).put(2, bytes).getLong();
    } catch (SocketException gone) {
      return 0;
    }
  }

  List<Port> ports() {
    return List.copyOf(ports);
  }

  /** The GIDs of the interface that has this address. */
  List<GidEntry> gidsFor(InetAddress address) {
    Gid own = Gid.of(address);
    Set<Integer> interfaces = new HashSet<>();
    List<GidEntry> gids = new ArrayList<>();
    for (Row row : activeRows) {
      if (row.entry.gid().equals(own)) {
        interfaces.add(row.interfaceIndex);
      }
    }
    for (Row row : activeRows) {
      if (interfaces.contains(row.interfaceIndex)) {
        gids.add(row.entry);
      }
    }
    return bestFirst(gids, own);
  }

  /**
   * The address itself comes first, then its family; among equals, RoCE v2, which can be routed.
   */
  static List<GidEntry> bestFirst(List<GidEntry> gids, Gid own) {
    return gids.stream().sorted(Comparator.comparingInt(entry -> distance(entry, own))).toList();
  }

  private static int distance(GidEntry entry, Gid own) {
    int address = entry.gid().equals(own) ? 0 : entry.gid().isIpv4() == own.isIpv4() ? 1 : 2;
    return 2 * address + (entry.type() == GidEntry.Type.ROCE_V2 ? 0 : 1);
  }
}
