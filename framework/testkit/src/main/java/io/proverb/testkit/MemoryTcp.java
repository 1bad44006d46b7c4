package io.proverb.testkit;

import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Acceptor;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * TCP between simulated hosts. Bytes arrive in order, in pieces and at moments that the seed picks.
 */
final class MemoryTcp {
  private static final int FIRST_FREE_PORT = 40_000;
  private static final int PREFIX_LENGTH = 24;

  final RandomGenerator random;

  private final Map<InetSocketAddress, Consumer<TcpSocket>> listeners = new HashMap<>();

  /** The sockets that may have something to do. */
  private final List<MemorySocket> busy = new ArrayList<>();

  private int portsGiven;

  MemoryTcp(RandomGenerator random) {
    this.random = random;
  }

  boolean step() {
    while (!busy.isEmpty()) {
      int index = random.nextInt(busy.size());
      MemorySocket socket = busy.get(index);
      if (socket.step()) {
        return true;
      }
      socket.busy = false;
      busy.set(index, busy.getLast());
      busy.removeLast();
    }
    return false;
  }

  void markBusy(MemorySocket socket) {
    if (!socket.busy) {
      socket.busy = true;
      busy.add(socket);
    }
  }

  int freePort() {
    return FIRST_FREE_PORT + portsGiven++ % (0x10000 - FIRST_FREE_PORT);
  }

  @Nullable Consumer<TcpSocket> listenerAt(InetSocketAddress address) {
    return listeners.get(address);
  }

  Network networkOf(InetAddress host) {
    return new Network() {
      @Override
      public Acceptor listen(
          Shard shard,
          InetSocketAddress address,
          int backlog,
          @Nullable TcpMarker marker,
          Consumer<TcpSocket> onAccepted)
          throws IOException {
        if (!address.getAddress().isAnyLocalAddress() && !isLocal(address.getAddress())) {
          throw new BindException("Cannot assign requested address");
        }
        var bound =
            new InetSocketAddress(host, address.getPort() == 0 ? freePort() : address.getPort());
        Consumer<TcpSocket> listener = socket -> shard.run(() -> onAccepted.accept(socket));
        if (listeners.putIfAbsent(bound, listener) != null) {
          throw new BindException("Address already in use");
        }
        return new Acceptor() {
          @Override
          public InetSocketAddress address() {
            return new InetSocketAddress(address.getAddress(), bound.getPort());
          }

          @Override
          public void close() {
            listeners.remove(bound, listener);
          }
        };
      }

      @Override
      public TcpSocket open(InetSocketAddress remote, @Nullable TcpMarker marker) {
        return new MemorySocket(MemoryTcp.this, new InetSocketAddress(host, freePort()), remote);
      }

      @Override
      public InetAddress sourceFor(InetSocketAddress remote) {
        return host;
      }

      @Override
      public boolean isLocal(InetAddress address) {
        return address.equals(host);
      }

      @Override
      public int prefixLength(InetAddress local) {
        return PREFIX_LENGTH;
      }
    };
  }
}
