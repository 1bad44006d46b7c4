package io.proverb.core.instance;

import io.proverb.ByteStream;
import io.proverb.Check;
import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Metric;
import io.proverb.ProtocolInfo;
import io.proverb.ProviderInfo;
import io.proverb.Status;
import io.proverb.core.ProverbRuntime;
import io.proverb.core.connect.AsyncConnect;
import io.proverb.core.connect.BlockingConnect;
import io.proverb.core.connect.CmConnector;
import io.proverb.core.connect.Connector;
import io.proverb.core.connect.TcpConnector;
import io.proverb.core.connect.TcpHandshake;
import io.proverb.core.connection.Session;
import io.proverb.core.context.InstanceContext;
import io.proverb.core.context.InstanceSettings;
import io.proverb.core.context.Platform;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.listen.Listeners;
import io.proverb.core.poll.PollingLoop;
import io.proverb.core.registry.Registry;
import io.proverb.core.registry.Revision;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.core.uri.ProverbUri;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpMarker;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.settings.Units;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A running Proverb. */
public final class Instance implements ProverbRuntime {
  private final InstanceContext instance;
  private final Registry registry;
  private final ShardGroup shards;
  private final Listeners listeners;
  private final Diagnostics diagnostics;
  private final StatusCollector collector;
  private final StatusPublisher publisher;
  private final ReentrantLock closing = new ReentrantLock();

  /** Raised inside the first shard. */
  private final Signal protocolInstalled;

  private final AtomicBoolean used = new AtomicBoolean();
  private volatile Runnable removeExitHook = () -> {};

  private volatile boolean closed;

  /** Starts an instance with nothing installed. */
  public Instance(Settings settings, Platform platform) {
    instance = new InstanceContext(settings, platform);
    registry = instance.registry;
    shards = new ShardGroup(instance);
    listeners = new Listeners(shards);
    protocolInstalled = new Signal(shards.first().shard);
    diagnostics = new Diagnostics(instance, shards);
    collector = new StatusCollector(instance, shards);
    publisher = new StatusPublisher(shards.first(), collector);
  }

  /** Starts an instance with real threads and sockets. */
  public static Instance open(Map<String, String> settings, SelectorProvider channels) {
    Settings checked = InstanceSettings.read(settings);
    return new Instance(checked, new ThreadedPlatform(checked, channels));
  }

  @Override
  public Registration add(Protocol protocol) {
    String scheme = protocol.scheme();
    if (!scheme.matches("[a-z][a-z0-9+.-]*") || scheme.equals(UriSettings.TCP)) {
      throw new IllegalArgumentException(
          "'" + scheme + "' cannot be a plugin's scheme; it must be in lower case, and not tcp");
    }
    registry.settingsOf(
        protocol); // A plugin whose settings do not even load never gets a connection.
    Revision<Protocol> revision = registry.protocols.add(scheme, protocol);
    shards.forEach(ShardContext::onInstalled);
    shards.first().shard.run(protocolInstalled::raise);
    return new Installed<>(
        shards,
        registry.protocols,
        revision,
        () -> {},
        (context, done) -> context.retireProtocol(revision, done));
  }

  @Override
  public Registration add(VerbsProvider provider) {
    Revision<VerbsProvider> revision = registry.providers.add(provider.name(), provider);
    onProvidersChanged();
    return new Installed<>(
        shards,
        registry.providers,
        revision,
        this::onProvidersChanged,
        (context, done) -> context.retireProvider(revision, done));
  }

  @Override
  public Registration add(TcpMarker marker) {
    return new Installed<>(
        shards,
        registry.markers,
        registry.markers.add(marker.scheme(), marker),
        () -> {},
        (_, done) -> done.run());
  }

  private void onProvidersChanged() {
    if (closed) {
      return;
    }
    listeners.onProvidersChanged();
    publisher.onProvidersChanged();
  }

  @Override
  public void configure(String scheme, Map<String, String> defaults) {
    registry.configure(scheme, defaults);
  }

  @Override
  public void setDrainTimeout(Duration timeout) {
    instance.drainTimeout = InstanceSettings.DRAIN_TIMEOUT.parse(Units.formatDuration(timeout));
  }

  private Target target(String text) {
    if (closed) {
      throw new IllegalStateException("Proverb is closed");
    }
    ProverbUri uri = ProverbUri.parse(text);
    return uri.scheme().equals(UriSettings.TCP)
        ? Target.plainTcp(uri)
        : registry.targetOf(uri, protocol(uri.scheme()));
  }

  /** The protocol, after a wait if it is just being replaced. */
  private Protocol protocol(String scheme) {
    return registry
        .protocols
        .current(scheme)
        .or(
            () -> {
              Shard shard = shards.first().shard;
              shard.run(
                  () ->
                      shard.awaitUninterruptibly(
                          protocolInstalled,
                          () -> registry.protocols.current(scheme).isPresent(),
                          registry.protocols.leftSinceRemoval(
                              scheme, Registry.HOLD_NS, shard.now())));
              return registry.protocols.current(scheme);
            })
        .orElseThrow(() -> registry.unknownProtocol(scheme))
        .plugin;
  }

  @Override
  public ByteStream connectStream(String uri) throws IOException {
    Target target = target(uri);
    target.requireKind(true);
    return (ByteStream) new BlockingConnect(this::newConnector, target).connect();
  }

  @Override
  public MessageConnection connectMessages(String uri) throws IOException {
    Target target = target(uri);
    target.requireKind(false);
    return (MessageConnection) new BlockingConnect(this::newConnector, target).connect();
  }

  @Override
  public CompletableFuture<Connection> connectAsync(String uri) {
    return connectAsync(uri, this::newConnector);
  }

  @Override
  public CompletableFuture<Connection> connectAsync(String uri, SocketChannel socket) {
    if (socket.isConnected() || socket.isConnectionPending()) {
      throw new AlreadyConnectedException();
    }
    return connectAsync(
        uri,
        (target, outcome) -> {
          target.requireTcp();
          try {
            return new TcpConnector(shards, target, hostToCall(target), socket, outcome);
          } catch (UnknownHostException e) {
            NioNetwork.closeQuietly(socket);
            throw e;
          }
        });
  }

  private CompletableFuture<Connection> connectAsync(
      String uri, BlockingConnect.Factory connectors) {
    var attempt = new AsyncConnect(instance.services.outside());
    if (isBeingReplaced(ProverbUri.parse(uri).scheme())) {
      instance
          .services
          .outside()
          .execute(
              () -> {
                try {
                  attempt.start(connectors, target(uri));
                } catch (RuntimeException e) {
                  attempt.result.completeExceptionally(e);
                }
              });
    } else {
      attempt.start(connectors, target(uri));
    }
    return attempt.result;
  }

  @Override
  public SocketChannel newSocket(String scheme, StandardProtocolFamily family) throws IOException {
    return instance.network.newSocket(family, markerFor(scheme).orElse(null));
  }

  @Override
  public ServerSocketChannel newServerSocket(String scheme) throws IOException {
    return instance.network.newServerSocket(markerFor(scheme).orElse(null));
  }

  private Optional<TcpMarker> markerFor(String scheme) {
    ShardContext first = shards.first();
    return first.shard.get(
        () ->
            Optional.ofNullable(TcpHandshake.markerFor(first, scheme, registry.defaults(scheme))));
  }

  private boolean isBeingReplaced(String scheme) {
    return registry.protocols.current(scheme).isEmpty()
        && registry.protocols.leftSinceRemoval(scheme, Registry.HOLD_NS, shards.first().shard.now())
            > 0;
  }

  private Connector newConnector(Target target, Session.Outcome outcome)
      throws UnknownHostException {
    InetAddress host = hostToCall(target);
    return target.managed()
        ? new CmConnector(shards.leastUsed(), target, host, outcome)
        : new TcpConnector(shards, target, host, null, outcome);
  }

  private InetAddress hostToCall(Target target) throws UnknownHostException {
    int port = target.uri().port().orElse(-1);
    if (port == 0) {
      throw new IllegalArgumentException(
          "cannot connect to port 0; use the port that the listener reports");
    }
    InetAddress host = target.uri().lookUpHost();
    if (host.isAnyLocalAddress()) { // A listener's own URI means this host.
      host = InetAddress.ofLiteral(host instanceof Inet4Address ? "127.0.0.1" : "::1");
    }
    onUse();
    return host;
  }

  /** What an instance that never connects or listens does without. */
  private void onUse() {
    if (!used.get() && used.compareAndSet(false, true)) {
      removeExitHook = instance.platform.atExit(this::onExit);
      publisher.start();
    }
  }

  /** Closes nothing, since other shutdown hooks may still be using their connections. */
  private void onExit() {
    instance.services.exiting().set(true);
    flush();
  }

  private void flush() {
    long startNs = shards.first().shard.now();
    shards.forEach(context -> context.flush(startNs));
  }

  @Override
  public void finishForExit() {
    shards.forEach(ShardContext::finishForExit);
    flush();
  }

  @Override
  public Listener<ByteStream> listenStreams(String uri, ServerSocketChannel socket)
      throws IOException {
    Target target = target(uri);
    target.requireTcp();
    onUse();
    try {
      InetAddress host =
          socket.getLocalAddress() instanceof InetSocketAddress bound
              ? bound.getAddress()
              : target.uri().lookUpHost();
      return listeners.listen(target, host, socket, ByteStream.class);
    } catch (IOException e) {
      NioNetwork.closeQuietly(socket);
      throw e;
    }
  }

  @Override
  public Listener<ByteStream> listenStreams(String uri) throws IOException {
    Target target = target(uri);
    target.requireKind(true);
    return listen(target, ByteStream.class);
  }

  @Override
  public Listener<MessageConnection> listenMessages(String uri) throws IOException {
    Target target = target(uri);
    target.requireKind(false);
    return listen(target, MessageConnection.class);
  }

  @Override
  public Listener<Connection> listen(String uri) throws IOException {
    return listen(target(uri), Connection.class);
  }

  private <C extends Connection> Listener<C> listen(Target target, Class<C> kind)
      throws IOException {
    InetAddress host = target.uri().lookUpHost();
    onUse();
    return listeners.listen(target, host, null, kind);
  }

  @Override
  public EventLoop newEventLoop() {
    return new PollingLoop(shards.next().shard);
  }

  @Override
  public List<ProtocolInfo> protocols() {
    return diagnostics.protocols();
  }

  @Override
  public ProtocolInfo protocolOf(String uri) {
    Target target = target(uri);
    return target.isPlainTcp()
        ? Diagnostics.PLAIN_TCP
        : diagnostics.describe(protocol(target.scheme()));
  }

  @Override
  public List<ProviderInfo> providers() {
    return diagnostics.providers();
  }

  @Override
  public List<Setting<?>> settings() {
    return InstanceSettings.ALL;
  }

  @Override
  public List<Check> check(String uri) {
    Target target = target(uri);
    Check device = diagnostics.checkDevice(target);
    return device.passed()
        ? Stream.concat(
                Stream.of(device), new BlockingConnect(this::newConnector, target).check().stream())
            .toList()
        : List.of(device);
  }

  @Override
  public List<Status> status() {
    return collector.status();
  }

  @Override
  public List<Metric> metrics() {
    return collector.metrics();
  }

  @Override
  public List<Status> status(long pid) throws IOException {
    return publisher.read(pid);
  }

  @Override
  public void publish(Supplier<List<Status>> rows) {
    collector.publish(rows);
  }

  @Override
  public void close() {
    closing.lock();
    try {
      if (!closed) {
        closed = true;
        publisher.close();
        shards.forEach(ShardContext::startClosing);
        listeners.close();
        flush();
        shards.forEach(ShardContext::finishClosing);
        shards.all.forEach(context -> context.shard.poller().stop());
        removeExitHook.run();
        instance.platform.close();
      }
    } finally {
      closing.unlock();
    }
  }
}
