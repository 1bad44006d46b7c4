package io.proverb.core.context;

import io.proverb.core.registry.RevisionList;
import io.proverb.core.status.Failure;
import io.proverb.settings.Units;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Watches one retired revision drain from one shard. What it carries may run on for as long as
 * another revision stands in for it. With none, that ends {@code drain-timeout} after the removal.
 */
final class RevisionDrain {
  private static final long CHECK_NS = TimeUnit.MILLISECONDS.toNanos(50);

  /** What is draining. */
  interface Remains {
    /** Frees whatever is no longer used, and returns whether that was everything. */
    boolean sweep();

    /** Ends what is still in use. */
    void evict(IOException cause);
  }

  private final ShardContext context;
  private final RevisionList<?> revisions;
  private final String name;
  private final Remains remains;
  private final Runnable onDone;
  private final Timer timer;
  private boolean evicted;

  RevisionDrain(
      ShardContext context,
      RevisionList<?> revisions,
      String name,
      Remains remains,
      Runnable onDone) {
    this.context = context;
    this.revisions = revisions;
    this.name = name;
    this.remains = remains;
    this.onDone = onDone;
    timer = context.shard.timer(this::check);
    context.drains.add(this);
  }

  void check() {
    if (remains.sweep()) {
      finish();
      return;
    }
    Duration drain = context.instance.drainTimeout;
    boolean replaced = revisions.current(name).isPresent();
    if (!replaced
        && !evicted
        && revisions.leftSinceRemoval(name, drain.toNanos(), context.shard.now()) == 0) {
      evicted = true;
      remains.evict(
          Failure.PLUGIN_REMOVED.mark(
              new SocketException(
                  "connection aborted: "
                      + name
                      + " was removed, and drain-timeout="
                      + Units.formatDuration(drain)
                      + " has passed")));
    }
    timer.schedule(CHECK_NS);
  }

  void finish() {
    timer.cancel();
    context.drains.remove(this);
    onDone.run();
  }
}
