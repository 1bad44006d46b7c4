package io.proverb.core.connection;

import io.proverb.plugin.MessageTransport;
import java.io.IOException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Does the copying that a plugin has put off, and lets other callers into the shard before each
 * piece. See {@link MessageTransport#pendingCopy}.
 */
final class PieceCopier {
  private final Session session;
  private int threads;

  PieceCopier(Session session) {
    this.session = session;
  }

  /** Whether some thread is between pieces, so that a close must wait. */
  boolean isInUse() {
    return threads > 0;
  }

  /** Called inside the shard, straight after the plugin was given {@code length} bytes to move. */
  void finish(int length, Supplier<@Nullable BooleanSupplier> pending) throws IOException {
    if (length > MessageTransport.PIECE_BYTES) {
      copyAll(length, pending);
    }
  }

  private void copyAll(int length, Supplier<@Nullable BooleanSupplier> pending) throws IOException {
    threads++;
    try {
      BooleanSupplier piece = pending.get();
      for (boolean more = piece != null;
          more;
          more = Objects.requireNonNull(piece).getAsBoolean()) {
        session.shard.leave();
        session.shard.enterToCopy(length);
        session.shard.poller().onCall();
        if (session.scope().isClosed()) {
          session.requireOpen();
        }
      }
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      threads--;
      if (session.heldBack) {
        session.shard.task(session::resume).request();
      }
    }
  }
}
