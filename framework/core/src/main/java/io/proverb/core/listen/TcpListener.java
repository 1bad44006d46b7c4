package io.proverb.core.listen;

import io.proverb.core.connect.TcpHandshake;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.discovery.DiscoveryServer;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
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
import java.nio.channels.ServerSocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens by TCP, and at the rendezvous for local clients that will speak the protocol. */
final class TcpListener extends ListeningPort {
  private static final Logger LOG = LoggerFactory.getLogger(TcpListener.class);

  private final @Nullable ServerSocketChannel given;
  private @Nullable String obstacle;
  private @Nullable Acceptor acceptor;
  private @Nullable DiscoveryServer discovery;
  private @Nullable Revision<VerbsProvider> rendezvousProvider;
  private volatile InetSocketAddress address;

  TcpListener(
      Listeners listeners,
      ShardContext context,
      Target target,
      InetAddress host,
      @Nullable ServerSocketChannel given) {
    super(listeners, context, target, host);
    this.given = given;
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
    Network network = context.instance.network;
    int backlog = settings.get(UriSettings.BACKLOG);
    acceptor =
        given == null
            ? network.listen(context.shard, address, backlog, marker, this::onArrival)
            : network.listenOn(given, context.shard, address, backlog, this::onArrival);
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
        obstacle = null;
      } catch (VerbsException e) {
        obstacle = Printable.message(e);
        LOG.warn("local clients will not find {}: {}", uri(), obstacle);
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
          speaks ? shards.forClientPort(socket.remoteAddress().getPort()) : shards.next();
      String whyNotMet = obstacle;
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
              handshake.undiscovered(whyNotMet);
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
