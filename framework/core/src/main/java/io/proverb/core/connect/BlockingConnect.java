package io.proverb.core.connect;

import io.proverb.Check;
import io.proverb.Connection;
import io.proverb.core.connection.Session;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.Waits;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Connects while the caller waits, and so polls for its own handshake. */
public final class BlockingConnect implements Session.Outcome {
  /** Makes the connector for a target. */
  public interface Factory {
    Connector newConnector(Target target, Session.Outcome outcome) throws UnknownHostException;
  }

  private final Factory connectors;
  private final Target target;
  private @Nullable Signal ended;
  private @Nullable Connection connection;
  private @Nullable IOException failure;

  public BlockingConnect(Factory connectors, Target target) {
    this.connectors = connectors;
    this.target = target;
  }

  public Connection connect() throws IOException {
    return connect(connectors.newConnector(target, this));
  }

  private Connection connect(Connector connector) throws IOException {
    Shard shard = connector.context.shard;
    var signal = new Signal(shard);
    ended = signal;
    shard.enter();
    try {
      connector.start();
      while (connection == null) {
        if (failure != null) {
          throw failure;
        }
        Waits.await(shard, signal, Shard.FOREVER, "connect");
      }
      return connection;
    } catch (InterruptedIOException e) {
      connector.abandon(e);
      throw e;
    } finally {
      shard.leave();
    }
  }

  /** Connects, and reports the address and connection steps. */
  public List<Check> check() {
    Connector connector;
    try {
      connector = connectors.newConnector(target, this);
      if (!target.managed()) {
        connector.context.instance.network.sourceFor(
            new InetSocketAddress(connector.host, target.uri().port().orElseThrow()));
      }
    } catch (IOException e) {
      return List.of(new Check("address", false, Printable.message(e)));
    }
    var address =
        new Check("address", true, "there is a path to " + connector.host.getHostAddress());
    try (Connection made = connect(connector)) {
      return List.of(
          address, new Check("connection", !made.path().isFallback(), made.path().toString()));
    } catch (IOException e) {
      return connector instanceof CmConnector managed && !managed.anyResolved()
          ? List.of(new Check("address", false, Printable.message(e)))
          : List.of(address, new Check("connection", false, Printable.message(e)));
    }
  }

  @Override
  public void established(Connection made) {
    connection = made;
    Objects.requireNonNull(ended).raise();
  }

  @Override
  public void failed(IOException cause) {
    failure = cause;
    Objects.requireNonNull(ended).raise();
  }
}
