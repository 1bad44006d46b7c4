package io.proverb.core.context;

import io.proverb.core.connection.ConnectionInfo;
import io.proverb.core.connection.Flush;
import io.proverb.core.connection.Session;
import io.proverb.core.discovery.RemoteListeners;
import io.proverb.core.registry.Registry;
import io.proverb.core.registry.Revision;
import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.status.Failure;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpProtocol;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One shard, and all that an instance keeps on it. Used from inside that shard. */
public final class ShardContext {
  /** How long a retired engine with no connections may take to say goodbye to its peers. */
  private static final long ENGINE_GRACE_NS = TimeUnit.SECONDS.toNanos(2);

  private static final long SHUTDOWN_GRACE_NS = TimeUnit.MILLISECONDS.toNanos(200);

  public final InstanceContext instance;
  public final Shard shard;
  public final ResourceTracker resources;
  public final Drivers drivers;
  public final RemoteListeners remoteListeners;
  final Set<RevisionDrain> drains = new LinkedHashSet<>();

  /** Connections that are on their way to a session: being dialled, or held for a plugin. */
  public final Set<Pending> pending = new LinkedHashSet<>();

  private final Set<Session> sessions = new LinkedHashSet<>();
  private final Map<Revision<Protocol>, ProtocolBinding> bindings = new LinkedHashMap<>();
  private final Signal somethingEnded;
  private final int number;
  private final AtomicInteger connections = new AtomicInteger();
  private boolean closed;

  /** A connection that has no session yet. */
  public interface Pending {
    /** A plugin was installed. */
    default void onInstalled() {}

    /** Gives up. */
    void abandon(IOException cause);
  }

  ShardContext(InstanceContext instance, int number) {
    this.number = number;
    this.instance = instance;
    shard = instance.platform.newShard("proverb-dispatcher-" + number);
    resources = new ResourceTracker(shard, instance.budget, instance.platform.newRandom());
    drivers = new Drivers(instance, shard);
    remoteListeners = new RemoteListeners(shard, resources, instance.network, instance.absentPeers);
    somethingEnded = new Signal(shard);
  }

  /** How many connections live here. Any thread may ask. */
  int connections() {
    return connections.get();
  }

  /** Counts a connection that is on its way here, if there is no other. For any thread. */
  boolean claimIfEmpty() {
    return connections.get() == 0 && connections.compareAndSet(0, 1);
  }

  public void requireOpen() throws SocketException {
    if (closed) {
      throw new SocketException("Proverb is closed");
    }
  }

  /** Starts a connection's handshake. */
  public Session open(ConnectionInfo info, long timeoutNs, Session.Outcome outcome)
      throws IOException {
    requireOpen();
    instance.connections.take();
    var session = new Session(shard, resources, instance.services, info, timeoutNs, outcome);
    session.metrics().attribute("shard", Integer.toString(number));
    sessions.add(session);
    connections.set(sessions.size());
    session
        .scope()
        .onClose(
            () -> {
              sessions.remove(session);
              connections.set(sessions.size());
              instance.connections.giveBack();
              somethingEnded.raise();
            });
    return session;
  }

  /** Books a session to the revision that serves it. */
  public ProtocolBinding assign(Session session, Revision<Protocol> revision) {
    ProtocolBinding binding =
        bindings.computeIfAbsent(revision, _ -> new ProtocolBinding(revision, resources));
    binding.sessions.add(session);
    session.scope().onClose(() -> binding.sessions.remove(session));
    return binding;
  }

  public TcpProtocol.Engine engineOf(ProtocolBinding binding) {
    return binding.engine(somethingEnded::raise);
  }

  /**
   * Runs {@code use} with a scheme's current revision, now or once a removed one has been replaced.
   */
  public void withProtocol(
      String scheme, Consumer<Revision<Protocol>> use, Consumer<IOException> onMissing) {
    new Hold(scheme, use, onMissing).onInstalled();
  }

  public void onInstalled() {
    List.copyOf(pending).forEach(Pending::onInstalled);
  }

  public void retireProtocol(Revision<Protocol> revision, Runnable onDone) {
    ProtocolBinding binding = bindings.get(revision);
    if (binding == null) {
      onDone.run();
      return;
    }
    binding.retireEngine();
    new RevisionDrain(
            this,
            instance.registry.protocols,
            revision.name,
            new RevisionDrain.Remains() {
              private long lastUsedNs = shard.now();

              @Override
              public boolean sweep() {
                if (!binding.sessions.isEmpty()) {
                  lastUsedNs = shard.now();
                } else if (!binding.hasEngine() || shard.now() - lastUsedNs >= ENGINE_GRACE_NS) {
                  binding.closeEngine();
                  bindings.remove(revision);
                  return true;
                }
                return false;
              }

              @Override
              public void evict(IOException cause) {
                List.copyOf(binding.sessions).forEach(session -> session.abort(cause));
              }
            },
            onDone)
        .check();
  }

  public void retireProvider(Revision<VerbsProvider> revision, Runnable onDone) {
    remoteListeners.close(revision.name::equals);
    new RevisionDrain(
            this,
            instance.registry.providers,
            revision.name,
            new RevisionDrain.Remains() {
              @Override
              public boolean sweep() {
                if (resources.uses(drivers.devicesOf(revision))) {
                  return false;
                }
                drivers.close(revision);
                return true;
              }

              @Override
              public void evict(IOException cause) {
                resources.revoke(drivers.devicesOf(revision), cause);
              }
            },
            onDone)
        .check();
  }

  /** The first step of closing: no new connections, and a close for the live ones. */
  public void startClosing() {
    closed = true;
    List.copyOf(pending)
        .forEach(waiting -> waiting.abandon(new SocketException("Proverb is closed")));
    remoteListeners.close(_ -> true);
    List.copyOf(sessions).forEach(Session::close);
    bindings.values().forEach(ProtocolBinding::retireEngine);
  }

  /** Waits for what connections have accepted to leave, as {@link Flush#await} does. */
  public void flush(long startNs) {
    Flush.await(shard, List.copyOf(sessions), startNs);
  }

  /** See {@link io.proverb.Proverb#finishForExit}. */
  public void finishForExit() {
    List.copyOf(sessions).forEach(Session::finishForExit);
  }

  /** The last step, after a {@link #flush}: peers get a moment to see the connections off. */
  public void finishClosing() {
    shard.awaitUninterruptibly(somethingEnded, sessions::isEmpty, SHUTDOWN_GRACE_NS);
    List.copyOf(sessions).forEach(Session::finish);
    shard.awaitUninterruptibly(somethingEnded, sessions::isEmpty, ENGINE_GRACE_NS);
    shard.awaitUninterruptibly(
        somethingEnded,
        () -> bindings.values().stream().noneMatch(ProtocolBinding::hasEngine),
        SHUTDOWN_GRACE_NS);
    bindings.values().forEach(ProtocolBinding::closeEngine);
    bindings.clear();
    if (!resources
        .hasPins()) { // Otherwise a thread is stuck in a file or callback with their memory.
      resources.releaseHeld();
      drivers.closeAll();
    }
    List.copyOf(drains).forEach(RevisionDrain::finish);
  }

  /** A connection that waits for its protocol's plugin to be replaced. */
  private final class Hold implements Pending {
    private final String scheme;
    private final Consumer<Revision<Protocol>> use;
    private final Consumer<IOException> onMissing;
    private final Timer timer = shard.timer(this::onInstalled);

    Hold(String scheme, Consumer<Revision<Protocol>> use, Consumer<IOException> onMissing) {
      this.scheme = scheme;
      this.use = use;
      this.onMissing = onMissing;
    }

    @Override
    public void onInstalled() {
      Optional<Revision<Protocol>> revision = instance.registry.protocols.current(scheme);
      long leftNs =
          instance.registry.protocols.leftSinceRemoval(scheme, Registry.HOLD_NS, shard.now());
      if (revision.isPresent()) {
        end();
        use.accept(revision.get());
      } else if (leftNs > 0 && !closed) {
        pending.add(this);
        timer.schedule(leftNs);
      } else {
        abandon(
            Failure.PLUGIN_REMOVED.mark(
                new ConnectException("the " + scheme + " plugin has been removed")));
      }
    }

    @Override
    public void abandon(IOException cause) {
      end();
      onMissing.accept(cause);
    }

    private void end() {
      timer.cancel();
      pending.remove(this);
    }
  }
}
