package io.proverb.core.connect;

import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.discovery.DiscoveryClient;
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
import org.jspecify.annotations.Nullable;

/** Connects by TCP, and finds out on the way whether the peer speaks the protocol. */
public final class TcpConnector extends Connector {
  private @Nullable TcpSocket socket;
  private @Nullable DiscoveryClient discovery;
  private boolean connected;

  public TcpConnector(
      ShardContext context, Target target, InetAddress host, Session.Outcome outcome) {
    super(context, target, host, outcome);
  }

  @Override
  void begin() throws IOException {
    var remote = new InetSocketAddress(host, target.uri().port().orElseThrow());
    TcpMarker marker = null;
    if (!target.isPlainTcp()) {
      context.drivers.requireDirect(settings.get(UriSettings.PROVIDER), target.scheme());
      discovery =
          context.drivers.rendezvous().map(found -> call(found.getValue(), remote)).orElse(null);
      marker =
          discovery == null ? TcpHandshake.markerFor(context, target.scheme(), settings) : null;
    }
    socket = context.instance.network.open(remote, marker);
    socket.watch(context.shard, _ -> attempt(this::advance));
    if (discovery != null) {
      socket.bind(context.instance.network.sourceFor(remote));
      discovery.register(socket);
    }
    advance();
  }

  private @Nullable DiscoveryClient call(Rendezvous rendezvous, InetSocketAddress remote) {
    try {
      return new DiscoveryClient(
          context.shard, rendezvous, target.scheme(), remote, () -> attempt(this::advance));
    } catch (VerbsException _) {
      // No local process listens there. A fallback's reason will say where this looked.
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
      var handshake = new TcpHandshake(context, target, false, tcp, timeLeftNs(), this);
      if (target.isPlainTcp()) {
        handshake.plain();
      } else if (speaks || stage == DiscoveryClient.Stage.CONFIRMED) {
        handshake.speak(stage == DiscoveryClient.Stage.CONFIRMED);
      } else {
        handshake.undiscovered();
      }
    }
  }

  @Override
  void release() {
    if (discovery != null) {
      discovery.close();
    }
    if (socket != null) {
      socket.close();
    }
  }
}
