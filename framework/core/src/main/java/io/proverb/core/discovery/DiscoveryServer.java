package io.proverb.core.discovery;

import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Rendezvous;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The server's side of an {@link DiscoveryMessage}: knows which TCP connections were announced. */
public final class DiscoveryServer {
  private final Network network;
  private final Map<DiscoveryMessage, Client> expected = new HashMap<>();
  private final Set<Client> clients = new LinkedHashSet<>();
  private final Acceptor name;

  /** Where clients call: the local rendezvous, or a connection manager. */
  public interface Publisher {
    /** Starts to take lines. */
    Acceptor publish(Function<Rendezvous.Line, Rendezvous.LineHandler> onCall) throws IOException;
  }

  /** Starts to take registrations. */
  public DiscoveryServer(Network network, Publisher publisher) throws IOException {
    this.network = network;
    name = publisher.publish(Client::new);
  }

  /** Whether this connection was announced. If so, its client is told that it has arrived. */
  public boolean confirm(TcpSocket accepted) {
    return answer(accepted, new byte[] {DiscoveryMessage.CONFIRMED});
  }

  /** Tells the client, if it announced this connection, why it is about to be reset. */
  public void turnAway(TcpSocket accepted, String reason) {
    answer(accepted, DiscoveryMessage.turnedAway(reason));
  }

  private boolean answer(TcpSocket accepted, byte[] verdict) {
    Client client =
        expected.get(new DiscoveryMessage(accepted.remoteAddress(), accepted.localAddress()));
    if (client != null) {
      client.line.send(verdict);
      client.onEnded();
    }
    return client != null;
  }

  /** Stops. Clients that were not confirmed go on in plain TCP. */
  public void close() {
    List.copyOf(clients).forEach(Client::onEnded);
    name.close();
  }

  private final class Client implements Rendezvous.LineHandler {
    private final Rendezvous.Line line;
    private @Nullable DiscoveryMessage announcement;

    Client(Rendezvous.Line line) {
      this.line = line;
      clients.add(this);
    }

    @Override
    public void onMessage(byte[] message) {
      DiscoveryMessage offered =
          announcement == null ? DiscoveryMessage.decode(message).orElse(null) : null;
      if (offered == null
          || !network.isLocal(offered.server().getAddress())
          || expected.containsKey(offered)) {
        onEnded();
        return;
      }
      announcement = offered;
      expected.put(offered, this);
      line.send(new byte[] {DiscoveryMessage.REGISTERED});
    }

    @Override
    public void onEnded() {
      expected.remove(announcement, this);
      clients.remove(this);
      line.close();
    }
  }
}
