package io.proverb.core.connect;

import io.proverb.Connection;
import io.proverb.core.connection.Session;
import io.proverb.core.shard.Shard;
import io.proverb.core.uri.Target;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Connects in the background, and completes a future from outside any shard. */
public final class AsyncConnect implements Session.Outcome {
  /** The connection to come. Cancelling it gives up the attempt. */
  public final CompletableFuture<Connection> result = new CompletableFuture<>();

  private final Executor outside;

  /** Makes an attempt whose result is completed by {@code outside}. */
  public AsyncConnect(Executor outside) {
    this.outside = outside;
  }

  /** Starts it. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void start(BlockingConnect.Factory connectors, Target target) {
    try {
      Connector connector = connectors.newConnector(target, this);
      Shard shard = connector.context.shard;
      shard.run(connector::start);
      result.whenComplete(
          (_, failure) -> {
            if (failure != null) {
              shard.run(() -> connector.abandon(new ClosedChannelException()));
            }
          });
    } catch (UnknownHostException e) {
      result.completeExceptionally(e);
    }
  }

  @Override
  public void established(Connection connection) {
    outside.execute(
        () -> {
          if (!result.complete(connection)) {
            connection.abort();
          }
        });
  }

  @Override
  public void failed(IOException cause) {
    outside.execute(() -> result.completeExceptionally(cause));
  }
}
