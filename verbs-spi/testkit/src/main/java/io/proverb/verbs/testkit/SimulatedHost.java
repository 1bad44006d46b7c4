package io.proverb.verbs.testkit;

import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One machine on a {@link SimulatedFabric}: a provider, with faults to inject and leaks to see. */
public final class SimulatedHost implements VerbsProvider {
  final SimulatedFabric fabric;
  final Set<Resource> open = new LinkedHashSet<>();
  final PortSpace ports = new PortSpace();
  final List<SimRendezvous.Name> names = new ArrayList<>();
  Consumer<SimulatedQueuePair> onQueuePair = _ -> {};
  boolean holdingSends;
  boolean holdingReceives;
  boolean offersRendezvous;
  long lockedBytes;
  long committedBytes;
  long rnrEvents;

  private final InetAddress address;
  private final List<Fault> faults = new ArrayList<>();
  private int setupCalls;

  SimulatedHost(SimulatedFabric fabric, InetAddress address) {
    this.fabric = fabric;
    this.address = address;
  }

  @Override
  public String name() {
    return "sim";
  }

  @Override
  public Kind kind() {
    return Kind.ADAPTER;
  }

  @Override
  public Driver open(Reactor reactor, Settings settings) throws VerbsException {
    synchronized (fabric.lock) {
      enter(SetupCall.OPEN);
      return new SimDriver(this, reactor);
    }
  }

  /** The address of the first device. */
  public InetAddress address() {
    return address;
  }

  /** The first device. */
  public SimulatedDevice device() {
    return devices().getFirst();
  }

  /** All devices, in the order added. */
  public List<SimulatedDevice> devices() {
    return read(() -> fabric.devices.stream().filter(device -> device.host == this).toList());
  }

  /**
   * Adds a device with an address, and so a GID, of its own. Its {@link Device#gidsFor} also
   * answers for the host's address, as for two adapters behind one bonded interface.
   */
  public SimulatedDevice addDevice(InetAddress address) {
    synchronized (fabric.lock) {
      if (fabric.deviceAt(address) != null) {
        throw new IllegalArgumentException(
            "the fabric already has a device at "
                + address.getHostAddress()
                + "; give each its own address");
      }
      SimulatedDevice device = new SimulatedDevice(this, "sim" + devices().size(), address);
      fabric.devices.add(device);
      return device;
    }
  }

  /** Whether this host's drivers offer a {@link Rendezvous} with each other. Off by default. */
  public void offerRendezvous(boolean offer) {
    fabric.change(() -> offersRendezvous = offer);
  }

  /** As {@link SimulatedQueuePair#holdSendCompletions}, for present and future queue pairs. */
  public void holdSendCompletions(boolean hold) {
    fabric.change(() -> holdingSends = hold);
  }

  /** As {@link SimulatedQueuePair#holdReceiveCompletions}, for present and future queue pairs. */
  public void holdReceiveCompletions(boolean hold) {
    fabric.change(() -> holdingReceives = hold);
  }

  /** Shows {@code hook} each new queue pair before its maker has it, so that faults can be set. */
  public void onQueuePair(Consumer<SimulatedQueuePair> hook) {
    fabric.change(() -> onQueuePair = hook);
  }

  /** Fails the next {@code count} calls of this kind. */
  public void failNext(SetupCall call, int count) {
    fabric.change(() -> faults.add(new Fault(EnumSet.of(call), 1, count)));
  }

  /** Fails the {@code n}th call of this kind from now; 1 is the next. */
  public void failNth(SetupCall call, int n) {
    fabric.change(() -> faults.add(new Fault(EnumSet.of(call), n, 1)));
  }

  /** Fails the {@code n}th setup call of any kind from now; 1 is the next. */
  public void failNthCall(int n) {
    fabric.change(() -> faults.add(new Fault(EnumSet.allOf(SetupCall.class), n, 1)));
  }

  /** Forgets the failures of setup calls that are still to come. */
  public void clearFailures() {
    fabric.change(faults::clear);
  }

  /** The setup calls so far: the range over which to sweep {@link #failNthCall}. */
  public int setupCalls() {
    return read(() -> setupCalls);
  }

  /** The open queue pairs, oldest first. */
  public List<SimulatedQueuePair> queuePairs() {
    return opened(SimulatedQueuePair.class);
  }

  /** The open regions, oldest first. */
  public List<MemoryRegion> regions() {
    return opened(MemoryRegion.class);
  }

  /** The open windows, oldest first. One that a peer invalidated is open until it is closed. */
  public List<MemoryWindow> windows() {
    return opened(MemoryWindow.class);
  }

  /** The open protection domains, oldest first. */
  public List<ProtectionDomain> domains() {
    return opened(ProtectionDomain.class);
  }

  /**
   * Describes each open domain, region, mapping, window, queue pair, route and request. Drivers,
   * completion queues and listeners, which outlive connections, are left out.
   */
  public List<String> leaks() {
    return opened(Resource.class).stream()
        .filter(Resource::isPerConnection)
        .map(Resource::toString)
        .toList();
  }

  /** Describes everything that is open. Empty once every driver is closed. */
  public List<String> openResources() {
    return opened(Resource.class).stream().map(Resource::toString).toList();
  }

  /** The bytes in open regions. */
  public long registeredBytes() {
    return read(() -> lockedBytes);
  }

  /** The bytes in committed pages of this host's shared regions, until both ends have closed. */
  public long committedBytes() {
    return read(() -> committedBytes);
  }

  /** The sum of {@link SimulatedQueuePair#rnrEvents} over all queue pairs, closed ones included. */
  public long rnrEvents() {
    return read(() -> rnrEvents);
  }

  private <T> List<T> opened(Class<T> type) {
    return read(() -> open.stream().filter(type::isInstance).map(type::cast).toList());
  }

  private <T> T read(Supplier<T> state) {
    synchronized (fabric.lock) {
      return state.get();
    }
  }

  /** Counts a setup call, and fails it if a test asked for that. */
  void enter(SetupCall call) throws VerbsException {
    setupCalls++;
    boolean fails = false;
    for (Fault fault : faults) {
      fails |= fault.strikes(call);
    }
    if (fails) {
      throw new VerbsException(call.reason, "injected failure of " + call + " on " + this);
    }
  }

  @Override
  public String toString() {
    return "simulated host " + address.getHostAddress();
  }

  private static final class Fault {
    private final Set<SetupCall> calls;
    private final int first;
    private final int count;
    private long seen;

    Fault(Set<SetupCall> calls, int first, int count) {
      if (first < 1 || count < 0) {
        throw new IllegalArgumentException(
            "cannot fail " + count + " calls from call " + first + "; calls are numbered from 1");
      }
      this.calls = calls;
      this.first = first;
      this.count = count;
    }

    boolean strikes(SetupCall call) {
      return calls.contains(call) && ++seen >= first && seen - first < count;
    }
  }
}
