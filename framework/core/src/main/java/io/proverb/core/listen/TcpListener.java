package io.proverb.core.listen;

import io.proverb.core.connect.Evidence;
import io.proverb.core.connect.TcpHandshake;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.discovery.CmChoice;
import io.proverb.core.discovery.DiscoveryServer;
import io.proverb.core.discovery.RemotePublisher;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.TcpMarker;
import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Driver;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens by TCP, and at the rendezvous and a connection manager for clients that will speak the
 * protocol.
 */
final class TcpListener extends ListeningPort {
  private static final Logger LOG = LoggerFactory.getLogger(TcpListener.class);

  private final @Nullable ServerSocketChannel given;
  private @Nullable String obstacle;
  private @Nullable Acceptor acceptor;
  private @Nullable DiscoveryServer discovery;
  private @Nullable Revision<VerbsProvider> rendezvousProvider;
  private @Nullable DiscoveryServer remoteDiscovery;
  private @Nullable Driver remoteDriver;
  private @Nullable String remoteObstacle;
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
      context.drivers.requireNamed(settings);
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
                context.instance.network,
                onCall -> found.getValue().publish(target.scheme(), address, onCall));
        rendezvousProvider = found.getKey();
        obstacle = null;
      } catch (IOException e) {
        obstacle = Printable.message(e);
        LOG.warn("local clients will not find {}: {}", uri(), obstacle);
      }
    }
    if (!target.isPlainTcp()) {
      publishRemotely();
    }
  }

  private void publishRemotely() {
    CmChoice choice =
        context.drivers.connectionManager(settings()).filter(CmChoice::discovers).orElse(null);
    if (choice != null && choice.driver().equals(remoteDriver)) {
      return;
    }
    if (remoteDiscovery != null) {
      closeRemoteDiscovery();
      context.shard.poller().releaseClosedChannels(); // A replacement needs the same ports.
    }
    if (choice == null) {
      return;
    }
    Network network = context.instance.network;
    try {
      remoteDiscovery =
          new DiscoveryServer(
              network,
              onCall ->
                  new RemotePublisher(
                      context.shard,
                      context.resources,
                      network,
                      choice,
                      target.scheme(),
                      address,
                      onCall));
      remoteDriver = choice.driver();
      remoteObstacle = null;
    } catch (IOException e) {
      remoteObstacle = Printable.message(e);
      // An address that is on no adapter, such as loopback, is nothing to warn of.
      if (!(e instanceof VerbsException known
          && known.reason() == VerbsException.Reason.UNREACHABLE)) {
        LOG.warn("clients on other hosts will not find {}: {}", uri(), remoteObstacle);
      }
    }
    describe(
        "remote-discovery", remoteObstacle == null ? choice.provider() : "off: " + remoteObstacle);
  }

  private void closeRemoteDiscovery() {
    if (remoteDiscovery != null) {
      remoteDiscovery.close();
    }
    remoteDiscovery = null;
    remoteDriver = null;
  }

  private Evidence evidenceOf(TcpSocket socket, boolean marked, Settings settings) {
    if (discovery != null && discovery.confirm(socket)) {
      return Evidence.LOCAL;
    }
    return remoteDiscovery != null && remoteDiscovery.confirm(socket)
        ? Evidence.REMOTE
        : Evidence.withoutMeeting(marked, settings);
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
      Evidence evidence = evidenceOf(socket, marked, settings);
      boolean speaks = evidence != Evidence.NONE;
      ShardContext home =
          speaks ? shards.toSpeak(context, socket.remoteAddress().getPort()) : shards.next();
      String whyNotMet = obstacle;
      String whyNotMetRemotely = remoteObstacle;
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
              handshake.speak(evidence);
            } else {
              handshake.undiscovered(whyNotMet, whyNotMetRemotely);
            }
          });
    } catch (IOException e) {
      // TCP itself cannot give the reason. The listener's log and status have it.
      Stream.of(discovery, remoteDiscovery)
          .filter(Objects::nonNull)
          .forEach(server -> server.turnAway(socket, Printable.message(e)));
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
    closeRemoteDiscovery();
    if (acceptor != null) {
      acceptor.close();
    }
  }
}
