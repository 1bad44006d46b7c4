package io.proverb.core.connection;

import io.proverb.Status;
import io.proverb.TransportPath;
import io.proverb.core.poll.EventSource;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the application's handles on streams and message connections share. */
abstract class Handle implements EventSource.Owner {
  final Session session;
  final Shard shard;

  private final TransportPath path;
  private final InetSocketAddress localAddress;

  Handle(Session session, TransportPath path) {
    this.session = session;
    this.shard = session.shard;
    this.path = path;
    this.localAddress = session.info.local().get();
  }

  @Override
  public EventSource events() {
    return session.events;
  }

  public TransportPath path() {
    return path;
  }

  public InetSocketAddress localAddress() {
    return localAddress;
  }

  public InetSocketAddress remoteAddress() {
    return session.info.remote();
  }

  public Status status() {
    return shard.get(session.metrics()::snapshot);
  }

  public boolean isOpen() {
    return !session.isClosedLocally();
  }

  public CompletableFuture<Void> whenClosed() {
    return shard.get(session.delivery::future);
  }

  public void close() {
    shard.run(session::close);
    if (session
        .services
        .exiting()
        .get()) { // A shutdown hook's close may be the process's last act.
      shard.run(() -> Flush.await(shard, List.of(session), shard.now()));
    }
  }

  public void abort() {
    shard.run(
        () -> {
          session.abort(new ClosedChannelException());
          session.close();
        });
  }

  @Override
  public String toString() {
    return path + " with " + Printable.address(remoteAddress());
  }
}
