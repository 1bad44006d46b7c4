package io.proverb.core.instance;

import io.proverb.core.ProverbRuntime;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.registry.Revision;
import io.proverb.core.registry.RevisionList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Forgets its plugin once retired, so that a host may keep it without keeping the plugin's classes.
 */
final class Installed<T> implements ProverbRuntime.Registration {
  private final CompletableFuture<Void> gone = new CompletableFuture<>();
  private final AtomicReference<@Nullable Runnable> removal;

  Installed(
      ShardGroup shards,
      RevisionList<T> revisions,
      Revision<T> revision,
      Runnable onRemoved,
      BiConsumer<ShardContext, Runnable> drain) {
    removal =
        new AtomicReference<>(
            () -> {
              revisions.remove(revision, shards.first().shard.now());
              onRemoved.run();
              Runnable countDown = countDown(shards);
              shards.forEach(context -> drain.accept(context, countDown));
            });
  }

  private Runnable countDown(ShardGroup shards) {
    var shardsLeft = new AtomicInteger(shards.all.size());
    return () -> {
      if (shardsLeft.decrementAndGet() == 0) {
        shards.first().instance.platform.outside().execute(() -> gone.complete(null));
      }
    };
  }

  @Override
  public CompletableFuture<Void> retire() {
    Runnable once = removal.getAndSet(null);
    if (once != null) {
      once.run();
    }
    return gone;
  }
}
