package io.proverb.ibverbs;

import io.proverb.settings.Settings;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a direct RoCE connection marks its packets, so that it gets the same lossless class as a
 * managed one.
 *
 * @param trafficClass the IP traffic class
 * @param serviceLevel the VLAN priority
 */
record ServiceClass(int trafficClass, int serviceLevel) {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceClass.class);
  private static final int TIMEOUT_MS = 500;

  /**
   * Asks the connection manager for a route from an address to itself, which sends nothing. Only it
   * knows {@code default_roce_tos} and the interface's map from traffic class to priority.
   */
  static ServiceClass of(GidEntry local, Settings settings) {
    long id = 0;
    try (Arena arena = Arena.ofConfined()) {
      long address =
          SocketAddresses.toNative(arena, new InetSocketAddress(addressOf(local.gid()), 0));
      id = CmId.createNative(0, settings); // with no channel, each call waits for its event
      Call.RDMA_RESOLVE_ADDR.run(id, address, address, TIMEOUT_MS);
      Call.RDMA_RESOLVE_ROUTE.run(id, TIMEOUT_MS);
      long path = Field.CM_ID_PATH.get(id);
      if (path == 0) {
        throw new CallException("rdma_resolve_route", C.ENETUNREACH);
      }
      return new ServiceClass(Field.PATH_TRAFFIC_CLASS.getInt(path), Field.PATH_SL.getInt(path));
    } catch (CallException | IOException e) {
      LOG.warn(
          "using no default traffic class and no VLAN priority from {}: {}",
          local.gid(),
          e.getMessage());
      return new ServiceClass(settings.get(IbverbsProvider.TRAFFIC_CLASS), 0);
    } finally {
      if (id != 0) {
        Call.RDMA_DESTROY_ID.release(id);
      }
    }
  }

  private static InetAddress addressOf(Gid gid) throws IOException {
    byte[] bytes = ByteBuffer.allocate(16).putLong(gid.high()).putLong(gid.low()).array();
    InetAddress address = InetAddress.getByAddress(bytes);
    NetworkInterface scope =
        address instanceof Inet6Address && address.isLinkLocalAddress()
            ? NetworkInterface.getByInetAddress(address)
            : null;
    return scope == null ? address : Inet6Address.getByAddress(null, bytes, scope.getIndex());
  }
}
