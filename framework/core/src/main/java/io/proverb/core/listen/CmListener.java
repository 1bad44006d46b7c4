package io.proverb.core.listen;

import io.proverb.core.connection.ConnectionInfo;
import io.proverb.core.connection.Session;
import io.proverb.core.context.ShardContext;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.ManagedProtocol;
import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens through the connection manager of every provider that applies. */
final class CmListener extends ListeningPort {
  private static final Logger LOG = LoggerFactory.getLogger(CmListener.class);

  /** A free port of the first provider may be taken on a later one. */
  private static final int FREE_PORT_TRIES = 32;

  private final Map<Revision<VerbsProvider>, List<Acceptor>> acceptors = new LinkedHashMap<>();
  private final Map<String, String> passedOver = new TreeMap<>();
  private volatile int firstPort;
  private volatile boolean onePort = true;

  CmListener(Listeners listeners, ShardContext context, Target target, InetAddress host) {
    super(listeners, context, target, host);
  }

  @Override
  void bind() throws IOException {
    boolean anyPort = target.uri().port().equals(OptionalInt.of(0));
    for (int tries = 1; ; tries++) {
      Optional<VerbsException> conflict = listenOnAll();
      if (conflict.isEmpty()) {
        break;
      }
      unbind();
      firstPort = 0;
      if (!anyPort || tries == FREE_PORT_TRIES) {
        throw conflict.get();
      }
    }
    if (acceptors.isEmpty()) {
      throw new BindException(passedOver.isEmpty() ? "no provider is installed" : reasons());
    }
  }

  @Override
  void onProvidersChanged() {
    List<Revision<VerbsProvider>> wanted = wantedProviders();
    List<Revision<VerbsProvider>> unwanted =
        acceptors.keySet().stream().filter(provider -> !wanted.contains(provider)).toList();
    if (!unwanted.isEmpty()) {
      unwanted.forEach(this::stopListening);
      context.shard.poller().releaseClosedChannels(); // A replacement needs the same port.
    }
    if (!isOpen()) {
      return;
    }
    listenOnAll()
        .ifPresent(
            conflict ->
                LOG.warn(
                    "{} does not listen on a new provider: {}",
                    uri(),
                    Printable.message(conflict)));
  }

  private List<Revision<VerbsProvider>> wantedProviders() {
    List<Revision<VerbsProvider>> candidates =
        context.instance.registry.providersFor(settings().get(UriSettings.PROVIDER));
    return candidates.stream()
        .filter(provider -> !context.drivers.isOutranked(provider, candidates))
        .toList();
  }

  /**
   * Adds the acceptors that are missing, and returns a port conflict with someone else if there was
   * one.
   */
  private Optional<VerbsException> listenOnAll() {
    passedOver.clear();
    VerbsException conflict = null;
    for (Revision<VerbsProvider> provider : wantedProviders()) {
      try {
        if (!acceptors.containsKey(provider)) {
          listen(provider, settings());
        }
      } catch (VerbsException e) {
        passedOver.put(provider.name, Printable.message(e));
        // An iWARP adapter may hold the TCP port itself, and then serves the peers that software
        // iWARP would.
        // Where iwpmd has mapped it elsewhere, the port is free and there is no conflict.
        boolean ours = provider.plugin.kind() == VerbsProvider.Kind.SOFTWARE && holdsTcpPort();
        conflict = e.reason() == VerbsException.Reason.ADDRESS_IN_USE && !ours ? e : conflict;
      }
    }
    describe(
        "providers",
        acceptors.entrySet().stream()
            .flatMap(
                entry ->
                    entry.getValue().stream()
                        .map(
                            acceptor ->
                                entry.getKey().name + " port " + acceptor.address().getPort()))
            .collect(Collectors.joining(", ")));
    describe("notes", reasons());
    return Optional.ofNullable(conflict);
  }

  private boolean holdsTcpPort() {
    return acceptors.keySet().stream()
        .flatMap(provider -> context.drivers.devicesOf(provider).stream())
        .anyMatch(device -> device.linkType() == LinkType.IWARP);
  }

  private void listen(Revision<VerbsProvider> provider, Settings settings) throws VerbsException {
    Driver driver = context.drivers.of(provider);
    for (int port : target.portsOn(driver)) {
      Acceptor acceptor =
          driver.listen(
              new InetSocketAddress(host, port == 0 ? firstPort : port),
              settings,
              request -> onRequest(provider, request));
      acceptors.computeIfAbsent(provider, _ -> new ArrayList<>()).add(acceptor);
      if (firstPort == 0) {
        firstPort = acceptor.address().getPort();
      }
      onePort = onePort && firstPort == acceptor.address().getPort();
    }
  }

  private String reasons() {
    return passedOver.entrySet().stream()
        .map(entry -> entry.getKey() + ": " + entry.getValue())
        .collect(Collectors.joining("; "));
  }

  @SuppressWarnings("ReferenceEquality")
  private void onRequest(Revision<VerbsProvider> provider, ConnectRequest request) {
    Session.Outcome outcome;
    try {
      outcome = admit(request.remoteAddress());
    } catch (ConnectException e) {
      request.reject(Printable.message(e));
      return;
    }
    ShardContext home = shards.leastUsed();
    if (home == context) {
      shakeHands(context, request, outcome);
      return;
    }
    // The other shard's driver can be opened only from inside that shard.
    home.shard.execute(
        () -> {
          Optional<Driver> driver = home.drivers.ifUsable(provider);
          context.shard.execute(
              () -> {
                if (context.drivers.devicesOf(provider).isEmpty()) {
                  outcome.failed(
                      new SocketException("provider " + provider.name + " has been removed"));
                } else if (driver.isEmpty()
                    || !context.instance.registry.isCurrent(provider)
                    || !request.moveTo(driver.get(), moved -> shakeHands(home, moved, outcome))) {
                  shakeHands(context, request, outcome);
                }
              });
        });
  }

  private void shakeHands(ShardContext home, ConnectRequest request, Session.Outcome outcome) {
    Consumer<IOException> refuse =
        cause -> {
          request.reject(Printable.message(cause));
          outcome.failed(cause);
        };
    home.withProtocol(
        target.scheme(),
        revision -> {
          Settings settings = settings();
          try {
            Session session =
                home.open(
                    new ConnectionInfo(
                        target.scheme(),
                        settings,
                        true,
                        request::localAddress,
                        request.remoteAddress(),
                        List.of(),
                        home.drivers::providerOf,
                        Optional.empty()),
                    settings.get(UriSettings.CONNECT_TIMEOUT).toNanos(),
                    outcome);
            home.assign(session, revision);
            session.scope().onClose(request::close);
            session.attempt(() -> accept((ManagedProtocol) revision.plugin, session, request));
          } catch (IOException e) {
            refuse.accept(e);
          }
        },
        refuse);
  }

  /** If the plugin cannot take the request, the peer is told why. */
  private static void accept(ManagedProtocol protocol, Session session, ConnectRequest request)
      throws IOException {
    try {
      protocol.accept(session, request);
    } catch (IOException e) {
      try {
        request.reject(Printable.message(e));
      } catch (IllegalStateException answered) {
        e.addSuppressed(answered);
      }
      throw e;
    }
  }

  @Override
  public InetSocketAddress address() {
    return new InetSocketAddress(host, firstPort);
  }

  @Override
  boolean hasOnePort() {
    return onePort;
  }

  private void stopListening(Revision<VerbsProvider> provider) {
    Objects.requireNonNull(acceptors.remove(provider)).forEach(Acceptor::close);
  }

  @Override
  void unbind() {
    List.copyOf(acceptors.keySet()).forEach(this::stopListening);
  }
}
