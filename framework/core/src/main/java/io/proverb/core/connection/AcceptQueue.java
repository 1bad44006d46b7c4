package io.proverb.core.connection;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.core.poll.EventSource;
import io.proverb.core.shard.Poller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.Waits;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The application's handle on a listener: the connections that are established and not yet
 * accepted.
 *
 * @param <C> the kind of connection
 */
public final class AcceptQueue<C extends Connection> implements Listener<C>, EventSource.Owner {
  private final Shard shard;
  private final EventSource events;
  private final Class<C> kind;
  private final Port port;
  private final ArrayDeque<C> ready = new ArrayDeque<>();
  private final Signal arrival;
  private boolean closed;

  /** The listening port behind the queue. */
  public interface Port {
    /** The URI with the real port. */
    String uri();

    /** The bound address. */
    InetSocketAddress address();

    /** A connection has left the backlog. */
    void onAccepted();

    /** Stops listening. Called inside the shard. */
    void close();
  }

  /** Makes an empty queue. */
  public AcceptQueue(Shard shard, Class<C> kind, Port port) {
    this.shard = shard;
    this.kind = kind;
    this.port = port;
    events = new EventSource(shard);
    arrival = new Signal(shard);
  }

  @Override
  public EventSource events() {
    return events;
  }

  /** Adds an established connection. Called inside any shard. */
  public void add(Connection connection) {
    shard.runOrExecute(
        () -> {
          if (closed) {
            discard(connection);
          } else {
            ready.add(kind.cast(connection));
            arrival.raise();
            events.fire(EventSource.READABLE);
          }
        });
  }

  /** Aborts a connection that no application has seen, from inside any shard. */
  public static void discard(Connection connection) {
    ((Handle) connection).shard.runOrExecute(connection::abort);
  }

  @Override
  public String uri() {
    return port.uri();
  }

  @Override
  public InetSocketAddress address() {
    return port.address();
  }

  @Override
  public C accept() throws IOException {
    return accept(Shard.FOREVER);
  }

  @Override
  public C accept(Duration timeout) throws IOException {
    return accept(Waits.nanos(timeout));
  }

  private C accept(long timeoutNs) throws IOException {
    shard.enter();
    try {
      long leftNs = timeoutNs;
      C connection;
      while ((connection = take()) == null) {
        Waits.check(leftNs, "accept");
        leftNs = shard.await(arrival, Poller.Manner.FOR_ARRIVALS, leftNs);
      }
      return connection;
    } finally {
      shard.leave();
    }
  }

  @Override
  public Optional<C> tryAccept() throws IOException {
    shard.enter();
    try {
      return Optional.ofNullable(take());
    } finally {
      shard.leave();
    }
  }

  private @Nullable C take() throws ClosedChannelException {
    if (closed) {
      throw new ClosedChannelException();
    }
    C connection = ready.poll();
    if (connection != null) {
      port.onAccepted();
    }
    return connection;
  }

  @Override
  public void close() {
    shard.run(
        () -> {
          if (!closed) {
            closed = true;
            port.close();
            ready.forEach(AcceptQueue::discard);
            ready.clear();
            events.close();
            arrival.raise();
            shard.poller().releaseClosedChannels();
          }
        });
  }

  @Override
  public String toString() {
    return "listener on " + uri();
  }
}
