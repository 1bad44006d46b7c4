package io.proverb.core.connect;

import io.proverb.Connection;
import io.proverb.core.connection.AcceptQueue;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.shard.PollDemand;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Settings;
import io.proverb.settings.Units;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;

/** One outgoing connection, until it is established or has failed. Runs inside its shard. */
public abstract class Connector implements ShardContext.Pending, Session.Outcome {
  public final ShardContext context;
  final Target target;
  final InetAddress host;
  final Settings settings;

  private final Session.Outcome outcome;
  private final Timer deadline;
  private long deadlineNs;
  private boolean over;

  Connector(ShardContext context, Target target, InetAddress host, Session.Outcome outcome) {
    this.context = context;
    this.target = target;
    this.host = host;
    this.outcome = outcome;
    settings = context.instance.registry.settingsFor(target);
    deadline =
        context.shard.timer(
            () ->
                abandon(
                    new SocketTimeoutException(
                        "no connection within connect-timeout="
                            + Units.formatDuration(settings.get(UriSettings.CONNECT_TIMEOUT)))));
  }

  /** Takes the first step. */
  abstract void begin() throws IOException;

  /** Lets go of whatever is half-made. */
  abstract void release();

  /** Stops whatever only served the attempt, however that has ended. */
  void onOver() {}

  public final void start() {
    long timeoutNs = settings.get(UriSettings.CONNECT_TIMEOUT).toNanos();
    deadlineNs = context.shard.now() + timeoutNs;
    deadline.schedule(timeoutNs);
    context.pending.add(this);
    new PollDemand(context.shard, () -> !over).raise();
    attempt(
        () -> {
          context.requireOpen();
          begin();
        });
  }

  final void attempt(Session.Step step) {
    try {
      if (!over) {
        step.run();
      }
    } catch (IOException e) {
      abandon(e);
    }
  }

  final long timeLeftNs() {
    return Math.max(1, deadlineNs - context.shard.now());
  }

  @Override
  public final void established(Connection connection) {
    if (end()) {
      outcome.established(connection);
    } else {
      AcceptQueue.discard(connection);
    }
  }

  @Override
  public void failed(IOException cause) {
    abandon(cause);
  }

  @Override
  public final void abandon(IOException cause) {
    if (end()) {
      release();
      context.resources.ledger.countFailedAttempt(target.scheme(), host.getHostAddress(), cause);
      outcome.failed(describe(cause));
    }
  }

  private boolean end() {
    deadline.cancel();
    over = true;
    onOver();
    return context.pending.remove(this);
  }

  private IOException describe(IOException cause) {
    String message =
        "cannot connect to " + target.uri().withoutSettings() + ": " + Printable.message(cause);
    IOException described =
        switch (cause) {
          case SocketTimeoutException _ -> new SocketTimeoutException(message);
          case ProtocolException _ -> new ProtocolException(message);
          case BindException _ -> new BindException(message);
          default -> new ConnectException(message);
        };
    described.initCause(cause);
    return described;
  }
}
