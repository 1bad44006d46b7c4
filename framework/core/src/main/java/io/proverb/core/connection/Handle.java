package io.proverb.core.connection;

import io.proverb.Status;
import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;

/** What the application's handles on streams and message connections share. */
abstract class Handle {
  final Session session;
  final Shard shard;
  final BufferViews sources = new BufferViews();
  final BufferViews targets = new BufferViews();

  private final TransportPath path;
  private final InetSocketAddress localAddress;

  Handle(Session session, TransportPath path) {
    this.session = session;
    this.shard = session.shard;
    this.path = path;
    this.localAddress = session.info().local().get();
  }

  public TransportPath path() {
    return path;
  }

  public InetSocketAddress localAddress() {
    return localAddress;
  }

  public InetSocketAddress remoteAddress() {
    return session.info().remote();
  }

  public Status status() {
    return shard.get(session.metrics()::snapshot);
  }

  public boolean isOpen() {
    return !shard.get(session::isClosedLocally);
  }

  public void close() {
    shard.run(session::close);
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
