package io.proverb.core.connect;

import io.proverb.Connection;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.discovery.DiscoveryClient;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Rendezvous;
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
  private @Nullable SocketChannel given;
  private @Nullable TcpSocket socket;
  private @Nullable DiscoveryClient discovery;
  private @Nullable String obstacle;
  private boolean connected;

  /** Makes a connector that uses the program's socket, if one is {@code given}. */
  public TcpConnector(
      ShardGroup shards,
      Target target,
      InetAddress host,
      @Nullable SocketChannel given,
      Session.Outcome outcome) {
    super(shards.next(), target, host, outcome);
    this.shards = shards;
    this.given = given;
  }

  @Override
  void begin() throws IOException {
    Network network = context.instance.network;
    var remote = new InetSocketAddress(host, target.uri().port().orElseThrow());
    TcpMarker marker = null;
    if (!target.isPlainTcp()) {
      context.drivers.requireDirect(settings.get(UriSettings.PROVIDER), target.scheme());
      discovery =
          context.drivers.rendezvous().map(found -> call(found.getValue(), remote)).orElse(null);
      marker =
          discovery == null ? TcpHandshake.markerFor(context, target.scheme(), settings) : null;
    }
    TcpSocket tcp = given == null ? network.open(remote, marker) : network.adopt(given, remote);
    socket = tcp;
    given = null;
    tcp.watch(context.shard, _ -> attempt(this::advance));
    InetSocketAddress wanted = settings.get(UriSettings.LOCAL_ADDRESS);
    boolean chosen = wanted.getPort() != 0 || !wanted.getAddress().isAnyLocalAddress();
    if (tcp.localAddress().getPort() == 0 && (chosen || discovery != null)) {
      tcp.bind(withSource(wanted, remote));
    }
    if (discovery != null) {
      discovery.register(withSource(tcp.localAddress(), remote), remote);
    }
    advance();
  }

  /** The address with the wildcard replaced by what the system would choose. */
  private InetSocketAddress withSource(InetSocketAddress local, InetSocketAddress remote)
      throws IOException {
    return local.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(context.instance.network.sourceFor(remote), local.getPort())
        : local;
  }

  private @Nullable DiscoveryClient call(Rendezvous rendezvous, InetSocketAddress remote) {
    try {
      return new DiscoveryClient(
          context.shard, rendezvous, target.scheme(), remote, () -> attempt(this::advance));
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
    if (tcp == null || stage == DiscoveryClient.Stage.REGISTERING) {
      return;
    }
    if (!connected) {
      try {
        connected = tcp.connect();
      } catch (IOException e) {
        if (stage != DiscoveryClient.Stage.REGISTERED || e instanceof ConnectException) {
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
      boolean speaks =
          tcp.optionAgreed() || settings.get(UriSettings.DISCOVERY) == UriSettings.Discovery.ASSUME;
      socket = null;
      if (target.isPlainTcp()) {
        new TcpHandshake(context, target, false, tcp, timeLeftNs(), this).plain();
      } else if (speaks || stage == DiscoveryClient.Stage.CONFIRMED) {
        speak(tcp, stage == DiscoveryClient.Stage.CONFIRMED);
      } else {
        new TcpHandshake(context, target, false, tcp, timeLeftNs(), this).undiscovered(obstacle);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void speak(TcpSocket tcp, boolean metLocally) {
    ShardContext home = shards.forClientPort(tcp.localAddress().getPort());
    long timeoutNs = timeLeftNs();
    if (home == context) {
      new TcpHandshake(home, target, false, tcp, timeoutNs, this).speak(metLocally);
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
        () -> new TcpHandshake(home, target, false, tcp, timeoutNs, relay).speak(metLocally));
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
