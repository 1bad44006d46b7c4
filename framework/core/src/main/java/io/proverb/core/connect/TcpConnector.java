package io.proverb.core.connect;

import io.proverb.Connection;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.discovery.CmChoice;
import io.proverb.core.discovery.DiscoveryClient;
import io.proverb.core.discovery.RemoteListeners;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Connects by TCP, and finds out on the way whether the peer speaks the protocol. */
public final class TcpConnector extends Connector {
  private final ShardGroup shards;
  private final InetSocketAddress remote;
  private @Nullable SocketChannel given;
  private @Nullable TcpSocket socket;
  private @Nullable DiscoveryClient discovery;
  private @Nullable String obstacle;
  private boolean connected;
  private @Nullable CmChoice manager;
  private @Nullable String remoteCause;
  private boolean seeking;

  /** Makes a connector that uses the program's socket, if one is {@code given}. */
  public TcpConnector(
      ShardGroup shards,
      Target target,
      InetAddress host,
      @Nullable SocketChannel given,
      Session.Outcome outcome) {
    super(target.isPlainTcp() ? shards.next() : shards.toDial(), target, host, outcome);
    this.shards = shards;
    remote = new InetSocketAddress(host, target.uri().port().orElseThrow());
    this.given = given;
  }

  @Override
  void begin() throws IOException {
    Network network = context.instance.network;

    TcpMarker marker = null;
    if (!target.isPlainTcp()) {
      context.drivers.requireNamed(settings);
      discovery =
          context
              .drivers
              .rendezvous()
              .map(
                  found -> call(handler -> found.getValue().call(target.scheme(), remote, handler)))
              .orElse(null);
      marker =
          discovery == null ? TcpHandshake.markerFor(context, target.scheme(), settings) : null;
      if (discovery == null && settings.get(UriSettings.DISCOVERY) == UriSettings.Discovery.AUTO) {
        manager =
            context.drivers.connectionManager(settings).filter(CmChoice::discovers).orElse(null);
      }
    }
    TcpSocket tcp = given == null ? network.open(remote, marker) : network.adopt(given, remote);
    socket = tcp;
    given = null;
    tcp.watch(context.shard, _ -> attempt(this::advance));
    if (manager == null) {
      announce(tcp);
    } else {
      seeking = true;
      context.remoteListeners.find(
          manager, target.scheme(), remote, !settings.get(UriSettings.FALLBACK), new Seeker(tcp));
    }
  }

  private final class Seeker implements RemoteListeners.Seeker {
    private final TcpSocket tcp;

    Seeker(TcpSocket tcp) {
      this.tcp = tcp;
    }

    @Override
    public void onFound(DiscoveryClient.Caller caller) {
      attempt(
          () -> {
            remoteCause = "the listener did not confirm this connection";
            discovery = call(caller);
            announce(tcp);
          });
    }

    @Override
    public void onAbsent(String cause) {
      remoteCause = cause;
      attempt(() -> announce(tcp));
    }
  }

  private void announce(TcpSocket tcp) throws IOException {
    seeking = false;
    InetSocketAddress wanted = settings.get(UriSettings.LOCAL_ADDRESS);
    boolean chosen = wanted.getPort() != 0 || !wanted.getAddress().isAnyLocalAddress();
    if (tcp.localAddress().getPort() == 0 && (chosen || discovery != null)) {
      tcp.bind(withSource(wanted));
    }
    if (discovery != null) {
      discovery.register(withSource(tcp.localAddress()), remote);
    }
    advance();
  }

  /** The address with the wildcard replaced by what the system would choose. */
  private InetSocketAddress withSource(InetSocketAddress local) throws IOException {
    return local.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(context.instance.network.sourceFor(remote), local.getPort())
        : local;
  }

  private @Nullable DiscoveryClient call(DiscoveryClient.Caller caller) {
    try {
      return new DiscoveryClient(context.shard, caller, () -> attempt(this::advance));
    } catch (VerbsException e) {
      // A refusal only says that no local process listens there.
      obstacle = e.reason() == VerbsException.Reason.REFUSED ? null : Printable.message(e);
      return null;
    }
  }

  private void advance() throws IOException {
    DiscoveryClient.Stage stage =
        discovery == null ? DiscoveryClient.Stage.REFUSED : discovery.stage();
    TcpSocket tcp = socket;
    if (tcp == null || seeking || stage == DiscoveryClient.Stage.REGISTERING) {
      return;
    }
    if (!connected) {
      try {
        connected = tcp.connect();
      } catch (IOException e) {
        if (stage != DiscoveryClient.Stage.REGISTERED || e instanceof ConnectException) {
          if (manager != null) {
            context.remoteListeners.forget(manager, remote);
          }
          throw e;
        }
        connected = true; // It was accepted and reset at once. The server is about to say why.
      }
      tcp.interest(connected ? 0 : SelectionKey.OP_CONNECT);
      if (connected && discovery != null) {
        discovery.onConnected();
      }
    }
    if (connected && stage != DiscoveryClient.Stage.REGISTERED) {
      Evidence evidence = Evidence.withoutMeeting(tcp.optionAgreed(), settings);
      if (stage == DiscoveryClient.Stage.CONFIRMED) {
        evidence = manager == null ? Evidence.LOCAL : Evidence.REMOTE;
      }
      socket = null;
      if (target.isPlainTcp()) {
        new TcpHandshake(context, target, false, tcp, timeLeftNs(), this).plain();
      } else if (evidence != Evidence.NONE) {
        speak(tcp, evidence);
      } else {
        new TcpHandshake(context, target, false, tcp, timeLeftNs(), this)
            .undiscovered(obstacle, remoteCause);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void speak(TcpSocket tcp, Evidence evidence) {
    ShardContext home = shards.toSpeak(context, tcp.localAddress().getPort());
    long timeoutNs = timeLeftNs();
    if (home == context) {
      new TcpHandshake(home, target, false, tcp, timeoutNs, this).speak(evidence);
      return;
    }
    tcp.unwatch();
    var relay =
        new Session.Outcome() {
          @Override
          public void established(Connection connection) {
            context.shard.execute(() -> TcpConnector.this.established(connection));
          }

          @Override
          public void failed(IOException cause) {
            context.shard.execute(() -> TcpConnector.this.failed(cause));
          }
        };
    home.shard.execute(
        () -> new TcpHandshake(home, target, false, tcp, timeoutNs, relay).speak(evidence));
  }

  @Override
  void release() {
    if (discovery != null) {
      discovery.close();
    }
    if (socket != null) {
      socket.close();
    }
    if (given != null) {
      NioNetwork.closeQuietly(given);
    }
  }
}
