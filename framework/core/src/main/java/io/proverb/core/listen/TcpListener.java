package io.proverb.core.listen;

import io.proverb.core.connect.TcpHandshake;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.discovery.DiscoveryServer;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.TcpMarker;
import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens by TCP, and at the rendezvous for local clients that will speak the protocol. */
final class TcpListener extends ListeningPort {
  private static final Logger LOG = LoggerFactory.getLogger(TcpListener.class);

  private @Nullable Acceptor acceptor;
  private @Nullable DiscoveryServer discovery;
  private @Nullable Revision<VerbsProvider> rendezvousProvider;
  private volatile InetSocketAddress address;

  TcpListener(Listeners listeners, ShardContext context, Target target, InetAddress host) {
    super(listeners, context, target, host);
    address = new InetSocketAddress(host, target.uri().port().orElseThrow());
  }

  @Override
  void bind() throws IOException {
    Settings settings = settings();
    TcpMarker marker = null;
    if (!target.isPlainTcp()) {
      context.drivers.requireDirect(settings.get(UriSettings.PROVIDER), target.scheme());
      marker = TcpHandshake.markerFor(context, target.scheme(), settings);
      describe("tcp-option", marker == null ? "off" : "on");
    }
    acceptor =
        context.instance.network.listen(
            context.shard, address, settings.get(UriSettings.BACKLOG), marker, this::onArrival);
    address = acceptor.address();
    onProvidersChanged();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  void onProvidersChanged() {
    var found = target.isPlainTcp() ? null : context.drivers.rendezvous().orElse(null);
    if (found == null || found.getKey() != rendezvousProvider) {
      closeDiscovery();
    }
    if (found != null && discovery == null) {
      try {
        discovery =
            new DiscoveryServer(
                context.instance.network, found.getValue(), target.scheme(), address);
        rendezvousProvider = found.getKey();
      } catch (VerbsException e) {
        LOG.warn("local clients will not find {}: {}", uri(), e.getMessage());
      }
    }
  }

  private void closeDiscovery() {
    if (discovery != null) {
      discovery.close();
    }
    discovery = null;
    rendezvousProvider = null;
  }

  private void onArrival(TcpSocket socket) {
    Settings settings = settings();
    try {
      boolean marked = socket.optionAgreed();
      Session.Outcome outcome = admit(socket.remoteAddress());
      boolean metLocally = discovery != null && discovery.confirm(socket);
      boolean speaks =
          marked
              || metLocally
              || settings.get(UriSettings.DISCOVERY) == UriSettings.Discovery.ASSUME;
      ShardContext home =
          speaks
              ? shards.forPeer(socket.remoteAddress().getAddress(), address.getPort())
              : shards.next();
      home.shard.runOrExecute(
          () -> {
            var handshake =
                new TcpHandshake(
                    home,
                    target,
                    true,
                    socket,
                    settings.get(UriSettings.CONNECT_TIMEOUT).toNanos(),
                    outcome);
            if (target.isPlainTcp()) {
              handshake.plain();
            } else if (speaks) {
              handshake.speak(metLocally);
            } else {
              handshake.undiscovered();
            }
          });
    } catch (IOException e) {
      // TCP itself cannot give the reason. The listener's log and status have it.
      if (discovery != null) {
        discovery.turnAway(socket, Printable.message(e));
      }
      socket.resetOnClose();
      socket.close();
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  void unbind() {
    closeDiscovery();
    if (acceptor != null) {
      acceptor.close();
    }
  }
}
