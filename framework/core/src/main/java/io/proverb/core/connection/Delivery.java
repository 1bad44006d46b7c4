package io.proverb.core.connection;

import io.proverb.core.status.Printable;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What became of the bytes that a connection accepted. Used inside its shard. */
final class Delivery {
  private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);

  private final SessionServices services;
  private @Nullable CompletableFuture<Void> promise;
  private @Nullable String loss;
  private boolean over;

  Delivery(SessionServices services) {
    this.services = services;
  }

  /**
   * Notes that {@code bytes} will never arrive, and warns unless that is what the application asked
   * for.
   */
  void dropped(long bytes, String connection, IOException cause, long nowNs) {
    if (bytes <= 0 || loss != null) {
      return;
    }
    loss =
        bytes
            + " bytes that were sent on "
            + connection
            + " were not delivered: "
            + (cause instanceof ClosedChannelException
                ? "it was aborted"
                : Printable.message(cause));
    if (!(cause instanceof ClosedChannelException)) {
      services.losses().admit(loss, nowNs).ifPresent(text -> LOG.warn("{}", text));
    }
  }

  /** Notes that this end is closed, and that nothing more will leave. */
  void end() {
    if (!over) {
      over = true;
      if (promise != null) {
        CompletableFuture<Void> waiting = promise;
        services.outside().execute(() -> complete(waiting));
      }
    }
  }

  CompletableFuture<Void> future() {
    if (promise == null) {
      promise = new CompletableFuture<>();
      if (over) {
        complete(promise);
      }
    }
    return promise.copy();
  }

  private void complete(CompletableFuture<Void> future) {
    if (loss == null) {
      future.complete(null);
    } else {
      future.completeExceptionally(new SocketException(loss));
    }
  }
}
