package io.proverb.core.connect;

import io.proverb.core.connection.ConnectionInfo;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.ManagedProtocol;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Connects through the connection manager, trying each provider and port that applies in turn. */
public final class CmConnector extends Connector {
  /** An adapter that gets no answer must leave time for the next provider. */
  private static final Duration RESOLVE_TIMEOUT = Duration.ofSeconds(5);

  private final List<Revision<VerbsProvider>> candidates;
  private final Iterator<Revision<VerbsProvider>> providers;
  private final List<String> passedOver = new ArrayList<>();
  private final List<String> tried = new ArrayList<>();
  private Iterator<Integer> ports = Collections.emptyIterator();
  private @Nullable Revision<VerbsProvider> provider;
  private @Nullable Session session;
  private boolean anyResolved;
  private boolean onlyRefusals = true;

  public CmConnector(
      ShardContext context, Target target, InetAddress host, Session.Outcome outcome) {
    super(context, target, host, outcome);
    candidates = context.instance.registry.providersFor(settings.get(UriSettings.PROVIDER));
    providers = candidates.iterator();
  }

  /** Whether any provider found a path to the address, whatever came of it. */
  boolean anyResolved() {
    return anyResolved;
  }

  @Override
  void begin() throws IOException {
    while (ports.hasNext() || providers.hasNext()) {
      try {
        if (!ports.hasNext()) {
          provider = providers.next();
          if (context.drivers.isOutranked(provider, candidates)) {
            continue;
          }
          ports = target.portsOn(context.drivers.of(provider)).iterator();
        }
        var remote = new InetSocketAddress(host, ports.next());
        context
            .drivers
            .of(Objects.requireNonNull(provider))
            .resolve(remote, settings, RESOLVE_TIMEOUT, this::onResolved, this::failed);
        return;
      } catch (VerbsException e) {
        passOver(e);
      }
    }
    throw new ConnectException(summary());
  }

  /** Providers that could not even try are left out, unless none could. */
  private String summary() {
    if (!tried.isEmpty()) {
      String each =
          String.join("; ", tried)
              + (context.instance.network.isLocal(host)
                      && settings.get(UriSettings.PROVIDER).equals(UriSettings.AUTO)
                  ? context.drivers.localProblem().map(problem -> "; " + problem).orElse("")
                  : "");
      return onlyRefusals ? "connection refused (" + each + ")" : each;
    }
    return passedOver.isEmpty() ? "no provider is installed" : String.join("; ", passedOver);
  }

  private void onResolved(Route route) {
    anyResolved = true;
    context.withProtocol(
        target.scheme(),
        revision -> {
          if (isOver()) {
            route.close();
            return;
          }
          try {
            Session attempt =
                context.open(
                    new ConnectionInfo(
                        target.scheme(),
                        settings,
                        false,
                        route::localAddress,
                        route.remoteAddress(),
                        List.copyOf(passedOver),
                        context.drivers::providerOf,
                        Optional.empty()),
                    timeLeftNs(),
                    this);
            session = attempt;
            context.assign(attempt, revision);
            attempt.scope().onClose(route::close);
            attempt.attempt(() -> ((ManagedProtocol) revision.plugin).connect(attempt, route));
          } catch (IOException e) {
            route.close();
            abandon(e);
          }
        },
        cause -> {
          route.close();
          abandon(cause);
        });
  }

  @Override
  public void failed(IOException cause) {
    if (cause instanceof VerbsException e) {
      passOver(e);
      attempt(this::begin);
    } else {
      abandon(cause);
    }
  }

  private void passOver(VerbsException cause) {
    passedOver.add(Objects.requireNonNull(provider).name + ": " + Printable.message(cause));
    if (cause.reason() != VerbsException.Reason.UNAVAILABLE) {
      tried.add(passedOver.getLast());
      boolean refused = cause.reason() == VerbsException.Reason.REFUSED;
      anyResolved |= refused;
      onlyRefusals &= refused;
    }
  }

  @Override
  void release() {
    if (session != null) {
      session.abort(new ClosedChannelException());
    }
  }
}
