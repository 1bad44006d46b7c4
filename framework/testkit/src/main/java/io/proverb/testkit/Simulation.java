package io.proverb.testkit;

import io.proverb.core.ProverbRuntime;
import io.proverb.core.context.InstanceSettings;
import io.proverb.core.instance.Instance;
import io.proverb.core.shard.Shard;
import io.proverb.plugin.Protocol;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.testkit.SimulatedFabric;
import io.proverb.verbs.testkit.SimulatedHost;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Hosts with the real pool and shard, joined by a simulated fabric and an in-memory TCP, under a
 * stepped clock. The seed decides every interleaving, so a run can be replayed.
 *
 * <p>There is one thread, the test's. A blocking call runs the whole simulation, and moves the
 * clock when nothing else can move, until the call can return.
 *
 * {@snippet :
 * try (var sim = new Simulation(42)) {
 *   var server = sim.addHost(new MyProtocol());
 *   var client = sim.addHost(new MyProtocol());
 *   var listener = server.proverb().listenStreams(server.uri("mine", 7000));
 *   var stream = client.proverb().connectStream(listener.uri());
 * }
 * }
 */
public final class Simulation implements AutoCloseable {
  private final World world;
  private final List<Host> hosts = new ArrayList<>();

  /** Makes an empty simulation. */
  public Simulation(long seed) {
    world = new World(seed);
  }

  /** Adds a host with these plugins and the simulated provider. */
  public Host addHost(Protocol... protocols) {
    return addHost(Map.of(), protocols);
  }

  /**
   * Adds a host with instance settings. Unless they say otherwise, it has one shard and no MXBean.
   */
  public Host addHost(Map<String, String> settings, Protocol... protocols) {
    int number = hosts.size() + 1;
    InetAddress address = InetAddress.ofLiteral("192.0.2." + number);
    Map<String, String> texts = new HashMap<>(Map.of("dispatchers", "1", "jmx", "false"));
    texts.putAll(settings);
    List<Shard> shards = new ArrayList<>();
    var proverb = new Instance(InstanceSettings.read(texts), world.platformFor(address, shards));
    SimulatedHost provider = world.fabric.addHost(address);
    proverb.add(provider);
    Stream.of(protocols).forEach(proverb::add);
    var host = new Host(proverb, provider, shards);
    hosts.add(host);
    return host;
  }

  /** The fabric that joins the hosts. */
  public SimulatedFabric fabric() {
    return world.fabric;
  }

  /** The simulated time in nanoseconds. */
  public long now() {
    return world.clock.getAsLong();
  }

  /** A reactor that runs with the rest, for a scripted peer that opens a driver of its own. */
  public Reactor newReactor() {
    return world.newShard();
  }

  /** Does one piece of work and leaves the clock alone. False means that nothing can move now. */
  public boolean step() {
    return world.step();
  }

  /** Steps until nothing can move, and leaves the clock alone. */
  public void runUntilIdle() {
    advance(Duration.ZERO);
  }

  /** Moves the clock, and does all the work that comes due on the way. */
  public void advance(Duration time) {
    world.run(() -> false, time.toNanos());
  }

  /**
   * Steps, and moves the clock when idle, until {@code condition} holds.
   *
   * @throws IllegalStateException if it still does not after a simulated day, or nothing can ever
   *     move again
   */
  public void runUntil(BooleanSupplier condition) {
    world.run(condition, Shard.FOREVER);
  }

  /**
   * Takes the exceptions that plugins and providers have thrown. A test that expects one must take
   * it.
   */
  public List<Throwable> takeFaults() {
    List<Throwable> taken = List.copyOf(world.faults);
    world.faults.clear();
    return taken;
  }

  /**
   * Closes every host.
   *
   * @throws AssertionError if a plugin or provider threw and the test did not take that
   */
  @Override
  public void close() {
    hosts.forEach(host -> host.proverb().close());
    if (!world.faults.isEmpty()) {
      throw new AssertionError(
          world.faults.size() + " unexpected exceptions with seed " + world.seed,
          world.faults.getFirst());
    }
  }

  /** One simulated machine. */
  public static final class Host {
    private final ProverbRuntime proverb;
    private final SimulatedHost provider;
    private final List<Shard> shards;

    private Host(ProverbRuntime proverb, SimulatedHost provider, List<Shard> shards) {
      this.proverb = proverb;
      this.provider = provider;
      this.shards = shards;
    }

    /** Its Proverb instance. */
    public ProverbRuntime proverb() {
      return proverb;
    }

    /** Its provider, through which devices are shaped and faults injected. */
    public SimulatedHost provider() {
      return provider;
    }

    /**
     * Whether something has asked to be polled. A simulation polls in any case, but a real host
     * whose application makes no calls only looks in now and then.
     */
    public boolean demandsPolling() {
      return shards.stream()
          .anyMatch(shard -> shard.get(() -> shard.hasDemands() || shard.hasBacklogs()));
    }

    /** Its IP address. */
    public InetAddress address() {
      return provider.address();
    }

    /** The URI of a port on this host. */
    public String uri(String scheme, int port) {
      return scheme + "://" + address().getHostAddress() + ":" + port;
    }
  }
}
