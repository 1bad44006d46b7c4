package io.proverb.disni;

import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.impl.NatIbvSendWR;
import com.ibm.disni.verbs.impl.NatIbvSge;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Route;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** DiSNI lists no devices, so this finds them by binding to each of the host's IPv4 addresses. */
final class DisniDriver implements Driver {
  private static final Logger LOG = LoggerFactory.getLogger(DisniDriver.class);
  private static final int BACKLOG = 1024;

  final NativeDispatcher jni;
  final Verbs verbs;
  final Reactor reactor;
  final ConnectionManager manager;
  final Owner owner = new Owner("driver");

  /** For the structs that calls to DiSNI reuse. */
  @SuppressWarnings("MustBeClosedChecker") // Closed with the driver.
  private final Arena arena = Arena.ofShared();

  final MemorySegment request = arena.allocate(NatIbvSendWR.CSIZE, Long.BYTES);
  final MemorySegment pieces =
      arena.allocate((long) ScatterList.MAX_ENTRIES * NatIbvSge.CSIZE, Long.BYTES);
  final MemorySegment reports =
      arena.allocate((long) DisniCompletionQueue.BATCH * IbvWC.CSIZE, Long.BYTES);
  private final List<DisniDevice> devices = new ArrayList<>();

  private DisniDriver(NativeDispatcher jni, Verbs verbs, Reactor reactor) throws IOException {
    this.verbs = verbs;
    this.jni = jni;
    this.reactor = reactor;
    try {
      manager = new ConnectionManager(jni, verbs, reactor, arena);
    } catch (IOException e) {
      arena.close();
      throw e;
    }
  }

  static DisniDriver open(NativeDispatcher jni, Reactor reactor) throws VerbsException {
    Verbs verbs = new Verbs();
    List<InetAddress> addresses;
    DisniDriver driver;
    try {
      addresses =
          NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses).toList();
      driver = new DisniDriver(jni, verbs, reactor);
    } catch (IOException e) {
      throw Library.failure(
          VerbsException.Reason.UNAVAILABLE,
          "find an RDMA device",
          e,
          "check that 'rdma link' lists one, and that /dev/infiniband/rdma_cm exists");
    }
    for (InetAddress address : addresses) {
      try {
        driver.deviceAt(address);
      } catch (IOException e) {
        LOG.debug("no RDMA device has {}: {}", address, e.getMessage());
      }
    }
    if (driver.devices.isEmpty()) {
      driver.close();
      throw Library.unavailable(
          "no RDMA device has an IPv4 address; give its interface one, or use provider=ibverbs");
    }
    return driver;
  }

  /** The bound id stays with a new device, and keeps it open. */
  private DisniDevice deviceAt(InetAddress address) throws IOException {
    long id = manager.bind(new InetSocketAddress(address, 0));
    boolean kept = false;
    try {
      long context = jni._getContext(id);
      if (context == -1) {
        throw new IOException("no device");
      }
      DisniDevice device = knownDevice(id);
      if (device == null) {
        device = new DisniDevice(this, context, id);
        devices.add(device);
        kept = true;
      }
      return device;
    } finally {
      if (!kept) {
        manager.destroy(id);
      }
    }
  }

  private @Nullable DisniDevice knownDevice(long id) throws IOException {
    long context = jni._getContext(id);
    int port = verbs.portOf(id);
    return devices.stream()
        .filter(device -> device.context == context && device.hasPort(port))
        .findAny()
        .orElse(null);
  }

  private DisniDevice deviceOf(long id) throws IOException {
    DisniDevice known = knownDevice(id);
    return known != null ? known : deviceAt(manager.localAddress(id).getAddress());
  }

  @Override
  public List<Device> devices() {
    owner.checkOpen();
    return List.copyOf(devices);
  }

  @Override
  public Acceptor listen(
      InetSocketAddress address, Settings settings, Consumer<ConnectRequest> onRequest)
      throws VerbsException {
    owner.checkOpen();
    Listener listener = null;
    try {
      listener = new Listener(manager.bind(address), onRequest);
      jni._listen(listener.id, BACKLOG);
      return listener;
    } catch (VerbsException e) {
      throw e;
    } catch (IOException e) {
      if (listener != null) {
        listener.close();
      }
      boolean taken = String.valueOf(e.getMessage()).contains("in use");
      throw Library.failure(
          taken ? VerbsException.Reason.ADDRESS_IN_USE : VerbsException.Reason.UNREACHABLE,
          "listen on " + describe(address),
          e,
          taken ? "choose another port" : "use the address of an adapter's interface");
    }
  }

  @Override
  public void resolve(
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    owner.checkOpen();
    int timeoutMs = Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 1, Integer.MAX_VALUE);
    try {
      // The kernel can miss a quick ARP answer, and then looks again only when its time is up.
      long id = manager.resolve(remote, Math.ceilDiv(timeoutMs, 2));
      new Resolution(id, remote, timeoutMs, onResolved, onFailed).start();
    } catch (IOException e) {
      VerbsException failure =
          e instanceof VerbsException explained ? explained : unreachable(remote, e);
      reactor.execute(
          () -> {
            if (!owner.isClosed()) {
              onFailed.accept(failure);
            }
          });
    }
  }

  private static VerbsException unreachable(InetSocketAddress remote, IOException cause) {
    return Library.failure(
        VerbsException.Reason.UNREACHABLE,
        "reach " + describe(remote),
        cause,
        "check that it answers ping through an interface that 'rdma link' lists");
  }

  static String describe(InetSocketAddress address) {
    return address.getHostString() + ":" + address.getPort();
  }

  @Override
  public void close() {
    if (owner.close()) {
      devices.forEach(DisniDevice::close);
      manager.close();
      arena.close();
    }
  }

  private final class Listener implements Acceptor {
    private final long id;
    private final InetSocketAddress address;
    private final Consumer<ConnectRequest> onRequest;

    Listener(long id, Consumer<ConnectRequest> onRequest) {
      this.id = id;
      this.onRequest = onRequest;
      address = manager.localAddress(id);
      manager.handle(id, this::onEvent);
      owner.adopt(this, this::close);
    }

    private void onEvent(EventType type, long request) {
      if (type != EventType.RDMA_CM_EVENT_CONNECT_REQUEST) {
        LOG.warn("the listener on {} got {}", describe(address), type);
        return;
      }
      try {
        onRequest.accept(new DisniConnection.Incoming(deviceOf(request), request));
      } catch (IOException e) {
        LOG.warn("refused a connection on an unknown device: {}", e.getMessage());
        manager.destroy(request);
      }
    }

    @Override
    public InetSocketAddress address() {
      return address;
    }

    @Override
    public void close() {
      if (owner.drop(this)) {
        manager.destroy(id);
      }
    }
  }

  private final class Resolution {
    private final long id;
    private final InetSocketAddress remote;
    private final int timeoutMs;
    private final Consumer<Route> onResolved;
    private final Consumer<VerbsException> onFailed;
    private final Timer deadline = reactor.timer(() -> fail(new IOException("no answer in time")));

    Resolution(
        long id,
        InetSocketAddress remote,
        int timeoutMs,
        Consumer<Route> onResolved,
        Consumer<VerbsException> onFailed) {
      this.id = id;
      this.remote = remote;
      this.timeoutMs = timeoutMs;
      this.onResolved = onResolved;
      this.onFailed = onFailed;
    }

    void start() {
      owner.adopt(this, this::abandon);
      manager.handle(id, (type, _) -> onEvent(type));
      deadline.schedule(TimeUnit.MILLISECONDS.toNanos(timeoutMs));
    }

    private void onEvent(EventType type) {
      try {
        switch (type) {
          case RDMA_CM_EVENT_ADDR_RESOLVED -> jni._resolveRoute(id, timeoutMs);
          case RDMA_CM_EVENT_ROUTE_RESOLVED -> {
            DisniDevice device = deviceOf(id);
            deadline.cancel();
            owner.drop(this);
            onResolved.accept(new DisniConnection.Outgoing(device, id));
          }
          default -> fail(new IOException(type.name()));
        }
      } catch (IOException e) {
        fail(e);
      }
    }

    private void fail(IOException cause) {
      abandon();
      onFailed.accept(unreachable(remote, cause));
    }

    private void abandon() {
      deadline.cancel();
      owner.drop(this);
      manager.destroy(id);
    }
  }
}
