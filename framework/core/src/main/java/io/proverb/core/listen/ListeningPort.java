package io.proverb.core.listen;

import io.proverb.Connection;
import io.proverb.core.connection.AcceptQueue;
import io.proverb.core.connection.Session;
import io.proverb.core.context.Quota;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.status.Failure;
import io.proverb.core.status.Printable;
import io.proverb.core.status.RepeatFilter;
import io.proverb.core.status.StatusRow;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Settings;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listener's side inside the framework. It admits arrivals and sees them through their
 * handshakes.
 */
abstract class ListeningPort implements AcceptQueue.Port {
  private static final Logger LOG = LoggerFactory.getLogger(ListeningPort.class);

  final ShardGroup shards;
  final ShardContext context;
  final Target target;
  final InetAddress host;

  private final Listeners listeners;
  private final Quota backlog;
  private final AtomicLong accepted = new AtomicLong();
  private final AtomicLong refused = new AtomicLong();
  private final AtomicLong failed = new AtomicLong();
  private final RevocableScope scope;
  private final StatusRow row;
  private final RepeatFilter repeats = new RepeatFilter();
  private Consumer<Connection> queue = AcceptQueue::discard;

  ListeningPort(Listeners listeners, ShardContext context, Target target, InetAddress host) {
    this.listeners = listeners;
    this.shards = listeners.shards;
    this.context = context;
    this.target = target;
    this.host = host;
    backlog = new Quota(UriSettings.BACKLOG, settings());
    scope = context.resources.open("a listener", _ -> {});
    row = scope.metrics("listener", target.uri().toString());
    row.total("accepted", accepted::get);
    row.total("refused", refused::get);
    row.total("failed-handshakes", failed::get);
    row.gauge("backlog", backlog::used);
  }

  /** Starts to listen. */
  abstract void bind() throws IOException;

  /** Stops listening. */
  abstract void unbind();

  /** Follows providers that have come or gone. */
  abstract void onProvidersChanged();

  final <C extends Connection> AcceptQueue<C> open(Class<C> kind) throws IOException {
    var acceptQueue = new AcceptQueue<>(context.shard, kind, this);
    queue = acceptQueue::add;
    try {
      context.requireOpen();
      bind();
    } catch (IOException | RuntimeException e) {
      close();
      context.shard.poller().releaseClosedChannels();
      throw (BindException)
          new BindException(
                  "cannot listen on "
                      + target.uri().withoutSettings()
                      + ": "
                      + Printable.message(e))
              .initCause(e);
    }
    row.rename(uri());

    return acceptQueue;
  }

  final boolean isOpen() {
    return !scope.isClosed();
  }

  /** The settings for a connection that arrives now. */
  final Settings settings() {
    return context.instance.registry.settingsFor(target);
  }

  final void describe(String key, String value) {
    row.attribute(key, value);
  }

  /** Counts an arrival against the limits, and returns what hears the end of its handshake. */
  final Session.Outcome admit(InetSocketAddress peer) throws ConnectException {
    try {
      context.instance.connections.requireRoom();
      backlog.take();
      try {
        context.instance.handshakes.take();
      } catch (ConnectException e) {
        backlog.giveBack();
        throw e;
      }
    } catch (ConnectException e) {
      refused.incrementAndGet();
      report(peer, e);
      throw e;
    }
    return new Session.Outcome() {
      @Override
      public void established(Connection connection) {
        context.instance.handshakes.giveBack();
        queue.accept(connection);
      }

      @Override
      public void failed(IOException cause) {
        context.instance.handshakes.giveBack();
        backlog.giveBack();
        failed.incrementAndGet();
        report(peer, cause);
      }
    };
  }

  /** Each kind of cause is logged once a minute, and counted always. */
  private void report(InetSocketAddress peer, IOException cause) {
    if (cause instanceof ClosedChannelException) {
      return;
    }
    String message = Printable.message(cause);
    String address = peer.getAddress().getHostAddress();
    context.shard.runOrExecute(
        () -> {
          describe("last-failure", message);
          context.resources.ledger.countFailedAttempt(target.scheme(), address, cause);
        });
    repeats
        .admit(message, context.shard.now())
        .ifPresent(
            text ->
                LOG.warn(
                    "{} did not take a connection from {}: {} [{}]",
                    target.uri().withoutSettings(),
                    address,
                    text,
                    Failure.of(cause).code()));
  }

  @Override
  public final String uri() {
    boolean portsDiffer = target.uri().port().isEmpty() && !hasOnePort();
    return (portsDiffer ? target.uri() : target.uri().withPort(address().getPort())).toString();
  }

  /** Whether all providers listen on the same port. Only default ports can differ. */
  boolean hasOnePort() {
    return true;
  }

  @Override
  public final void onAccepted() {
    accepted.incrementAndGet();
    backlog.giveBack();
  }

  @Override
  public final void close() {
    listeners.remove(this);
    unbind();
    scope.close();
  }
}
