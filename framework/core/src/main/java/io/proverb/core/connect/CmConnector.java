package io.proverb.core.connect;

import io.proverb.core.connection.ConnectionInfo;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.discovery.AbsentPeers;
import io.proverb.core.discovery.SilenceWatch;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Failure;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.ManagedProtocol;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Route;
import io.proverb.verbs.Timer;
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

/**
 * Connects through the connection manager, trying each provider and port that applies in turn.
 * While another remains, a path that stays silent gets half of the time that is left, and an
 * adapter whose peer has none a second.
 */
public final class CmConnector extends Connector {
  /** An adapter that gets no answer must leave time for the next provider. */
  static final Duration RESOLVE_TIMEOUT = Duration.ofSeconds(5);

  private final List<Revision<VerbsProvider>> candidates;
  private final Timer patience;
  private final List<String> passedOver = new ArrayList<>();
  private final List<String> tried = new ArrayList<>();
  private Iterator<Integer> ports = Collections.emptyIterator();
  private @Nullable Revision<VerbsProvider> provider;
  private @Nullable Session session;
  private @Nullable SilenceWatch silence;
  private int nextProvider;

  /** Counts the paths that have ended, so that a late answer from one is known as such. */
  private int path;

  private boolean skippedAdapter;
  private boolean secondRound;
  private boolean anyResolved;
  private boolean onlyRefusals = true;
  private Failure worstFailure = Failure.REFUSED;

  public CmConnector(
      ShardContext context, Target target, InetAddress host, Session.Outcome outcome) {
    super(context, target, host, outcome);
    candidates = context.instance.registry.providersFor(settings.get(UriSettings.PROVIDER));
    patience =
        context.shard.timer(
            () -> giveWay("no answer in half of the time that connect-timeout left"));
  }

  /** Whether any provider found a path to the address, whatever came of it. */
  boolean anyResolved() {
    return anyResolved;
  }

  @Override
  void begin() throws IOException {
    while (ports.hasNext() || nextProvider < candidates.size()) {
      try {
        if (!ports.hasNext()) {
          provider = candidates.get(nextProvider++);
          if (context.drivers.isOutranked(provider, candidates)) {
            continue;
          }
          List<Integer> found = target.portsOn(context.drivers.of(provider));
          skipIfSilent(provider);
          ports = found.iterator();
        }
        resolve(context.drivers.of(Objects.requireNonNull(provider)), ports.next());
        return;
      } catch (VerbsException e) {
        passOver(e);
      }
    }
    if (!skippedAdapter || secondRound) {
      throw failure().mark(new ConnectException(summary()));
    }
    secondRound = true; // Nothing else worked, so the adapter gets its chance after all.
    nextProvider = 0;
    passedOver.clear();
    tried.clear();
    begin();
  }

  private void resolve(Driver driver, int port) {
    int own = path;
    patience.schedule(timeLeftNs() / 2);
    driver.resolve(
        new InetSocketAddress(host, port),
        settings,
        RESOLVE_TIMEOUT,
        route -> {
          if (own == path) {
            onResolved(driver, route);
          } else {
            route.close();
          }
        },
        cause -> {
          if (own == path) {
            failed(cause);
          }
        });
  }

  /** Passes over an adapter that this host did not answer before, and asks again on the side. */
  private void skipIfSilent(Revision<VerbsProvider> adapter) throws VerbsException {
    AbsentPeers peers = context.instance.absentPeers;
    InetSocketAddress whole = AbsentPeers.wholeHost(host);
    AbsentPeers.Absence absence =
        secondRound ? null : peers.find(adapter.name, whole, context.shard.now()).orElse(null);
    if (absence == null || !hasAlternative()) {
      return;
    }
    if (absence.due()) {
      new SilenceWatch(
          context.resources,
          context.drivers.of(adapter),
          host,
          settings,
          answered -> {
            if (answered) {
              peers.remove(adapter.name, whole);
            }
          });
    }
    skippedAdapter = true;
    throw new VerbsException(VerbsException.Reason.TIMED_OUT, absence.cause());
  }

  private boolean hasAlternative() {
    return ports.hasNext() || candidates.stream().skip(nextProvider).anyMatch(this::applies);
  }

  private boolean applies(Revision<VerbsProvider> candidate) {
    try {
      return !context.drivers.isOutranked(candidate, candidates)
          && !target.portsOn(context.drivers.of(candidate)).isEmpty();
    } catch (VerbsException _) {
      return false;
    }
  }

  private void onVerdict(boolean answered) {
    AbsentPeers peers = context.instance.absentPeers;
    String name = Objects.requireNonNull(provider).name;
    if (answered) {
      peers.remove(name, AbsentPeers.wholeHost(host));
    } else {
      peers.add(name, AbsentPeers.wholeHost(host), SilenceWatch.SILENT, context.shard.now());
      giveWay(SilenceWatch.SILENT);
    }
  }

  /** Leaves the path in hand for the next, if there is one. */
  private void giveWay(String why) {
    if (hasAlternative()) {
      var cause = new VerbsException(VerbsException.Reason.TIMED_OUT, why);
      if (session != null) {
        session.abort(cause);
      } else {
        failed(cause);
      }
    }
  }

  private void endPath() {
    path++;
    patience.cancel();
    if (silence != null) {
      silence.stop();
      silence = null;
    }
  }

  @Override
  void onOver() {
    endPath();
  }

  private Failure failure() {
    return tried.isEmpty() ? Failure.NO_PROVIDER : worstFailure;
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

  private void onResolved(Driver driver, Route route) {
    anyResolved = true;
    int own = path;
    LinkType link = route.device().linkType();
    if (link == LinkType.ROCE || link == LinkType.INFINIBAND) {
      silence = new SilenceWatch(context.resources, driver, host, settings, this::onVerdict);
    }
    context.withProtocol(
        target.scheme(),
        revision -> {
          if (own != path) {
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
      endPath();
      session = null;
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
      worstFailure = refused ? worstFailure : Failure.of(cause);
    }
  }

  @Override
  void release() {
    if (session != null) {
      session.abort(new ClosedChannelException());
    }
  }
}
