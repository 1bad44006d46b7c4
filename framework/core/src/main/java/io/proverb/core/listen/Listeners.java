package io.proverb.core.listen;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.core.connection.AcceptQueue;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.uri.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An instance's open listeners. Thread-safe. */
public final class Listeners {
  final ShardGroup shards;

  private final Map<ListeningPort, AcceptQueue<?>> open = new ConcurrentHashMap<>();

  /** Makes an empty set, whose connections will spread over {@code shards}. */
  public Listeners(ShardGroup shards) {
    this.shards = shards;
  }

  /** Starts to listen, on the program's socket if one is {@code given}. */
  public <C extends Connection> Listener<C> listen(
      Target target, InetAddress host, @Nullable ServerSocketChannel given, Class<C> kind)
      throws IOException {
    ShardContext context = shards.next();
    context.shard.enter();
    try {
      ListeningPort port =
          target.managed()
              ? new CmListener(this, context, target, host)
              : new TcpListener(this, context, target, host, given);
      AcceptQueue<C> queue = port.open(kind);
      open.put(port, queue);
      return queue;
    } finally {
      context.shard.leave();
    }
  }

  void remove(ListeningPort port) {
    open.remove(port);
  }

  /** Has each listener follow providers that have come or gone. */
  public void onProvidersChanged() {
    for (ListeningPort port : open.keySet()) {
      port.context.shard.run(
          () -> {
            if (port.isOpen()) {
              port.onProvidersChanged();
            }
          });
    }
  }

  /** Closes every listener. */
  public void close() {
    open.values().forEach(AcceptQueue::close);
  }
}
