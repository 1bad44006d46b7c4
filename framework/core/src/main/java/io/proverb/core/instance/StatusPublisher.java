package io.proverb.core.instance;

import io.proverb.Status;
import io.proverb.core.context.InstanceSettings;
import io.proverb.core.context.ShardContext;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.StatusExchange;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes an instance's status readable from outside, from its first connection or listener on. */
final class StatusPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(StatusPublisher.class);

  private final ShardContext context;
  private final Supplier<List<Status>> status;
  private final StatusBean bean;
  private final AtomicBoolean started = new AtomicBoolean();
  private @Nullable Acceptor name;
  private @Nullable Revision<VerbsProvider> publishedThrough;

  StatusPublisher(ShardContext context, StatusCollector collector) {
    this.context = context;
    status = collector::status;
    bean = new StatusBean(collector);
  }

  void start() {
    if (!started.get() && started.compareAndSet(false, true)) {
      if (context.instance.settings.get(InstanceSettings.JMX)) {
        bean.register();
      }
      onProvidersChanged();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  void onProvidersChanged() {
    if (!started.get()) {
      return;
    }
    context.shard.run(
        () -> {
          var found = context.drivers.localRendezvous().orElse(null);
          if (found == null || found.getKey() != publishedThrough) {
            withdraw();
          }
          if (found != null && name == null) {
            try {
              name =
                  StatusExchange.publish(
                      context.shard, found.getValue(), context.instance.platform.outside(), status);
              publishedThrough = found.getKey();
            } catch (VerbsException e) {
              LOG.debug("proverb stat will not see this instance: {}", e.getMessage());
            }
          }
        });
  }

  private void withdraw() {
    if (name != null) {
      name.close();
    }
    name = null;
    publishedThrough = null;
  }

  List<Status> read(long pid) throws IOException {
    context.shard.enter();
    try {
      Rendezvous rendezvous =
          context
              .drivers
              .localRendezvous()
              .orElseThrow(
                  () ->
                      new ConnectException(
                          "reading another process's status needs the shm provider"))
              .getValue();
      return StatusExchange.read(context.shard, rendezvous, pid);
    } finally {
      context.shard.leave();
    }
  }

  void close() {
    context.shard.run(this::withdraw);
    bean.close();
  }
}
