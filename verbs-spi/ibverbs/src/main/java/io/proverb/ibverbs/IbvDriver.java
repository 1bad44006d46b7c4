package io.proverb.ibverbs;

import io.proverb.linux.Native;
import io.proverb.linux.NativeChannel;
import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The devices and the connection manager's event channel, for one reactor. */
final class IbvDriver extends Resource implements Driver {
  private final Reactor reactor;
  private final long channel;
  private final Map<Long, CmId> ids = new HashMap<>();
  private final RequestWriter writer = new RequestWriter();

  /** librdmacm keeps a device open, even a removed one, while a list names it. */
  private final List<Long> deviceLists = new ArrayList<>();

  private @Nullable NativeChannel watch;

  private IbvDriver(Reactor reactor, long channel) {
    super(null, "driver");
    this.reactor = reactor;
    this.channel = channel;
  }

  static IbvDriver open(Reactor reactor) throws VerbsException {
    IbvDriver driver = null;
    try {
      driver = new IbvDriver(reactor, Call.RDMA_CREATE_EVENT_CHANNEL.create());
      driver.start();
      return driver;
    } catch (VerbsException e) {
      Objects.requireNonNull(driver).close();
      throw e;
    } catch (CallException e) {
      if (driver != null) {
        driver.close();
      }
      throw e.explain(
          "open the RDMA devices",
          VerbsException.Reason.UNAVAILABLE,
          "install the adapter's user-space driver (ibverbs-providers on Debian), and check that ibv_devinfo lists it");
    }
  }

  private void start() throws CallException, VerbsException {
    watch = Call.watch(reactor, Field.CM_CHANNEL_FD.getInt(channel), true, this::readChannel);
    findDevices();
    if (owned(IbvDevice.class).isEmpty()) {
      throw new CallException("rdma_get_devices", C.ENODEV);
    }
    Rehearsal.loadClasses();
  }

  private void findDevices() throws CallException {
    long list = Call.RDMA_GET_DEVICES.create(0);
    deviceLists.add(list);
    int known = owned(IbvDevice.class).size();
    for (long entry = list; Memory.pointerAt(entry) != 0; entry += Long.BYTES) {
      long context = Memory.pointerAt(entry);
      if (owned(IbvDevice.class).stream().noneMatch(device -> device.context() == context)) {
        IbvDevice.open(this, context);
      }
    }
    if (owned(IbvDevice.class).size() == known) {
      Call.RDMA_FREE_DEVICES.quick(deviceLists.removeLast(), 0, 0);
    }
  }

  private @Nullable IbvDevice knownDevice(long id) {
    for (IbvDevice device : owned(IbvDevice.class)) {
      if (device.context() == Field.CM_ID_VERBS.get(id)
          && device.hasPort(Field.CM_ID_PORT.getInt(id))) {
        return device;
      }
    }
    return null;
  }

  /** The device that the connection manager chose for an id. It may have been added just now. */
  IbvDevice deviceOf(long id) throws CallException {

    if (knownDevice(id) == null) {
      findDevices();
    }
    IbvDevice device = knownDevice(id);
    if (device == null) {
      throw new CallException("rdma_get_devices", C.ENODEV);
    }
    return device;
  }

  @Override
  public List<Device> devices() {
    checkOpen();
    List<IbvDevice> devices = owned(IbvDevice.class);
    devices.removeIf(IbvDevice::isRemoved);
    return List.copyOf(devices);
  }

  @Override
  public Acceptor listen(
      InetSocketAddress address, Settings settings, Consumer<ConnectRequest> onRequest)
      throws VerbsException {
    checkOpen();
    return IbvAcceptor.listen(this, address, settings, onRequest);
  }

  @Override
  public void resolve(
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    checkOpen();
    try {
      Resolver.start(this, remote, settings, timeout, onResolved, onFailed);
    } catch (VerbsException e) {
      later(this, () -> onFailed.accept(e));
    }
  }

  /** Runs a callback in the reactor, unless {@code subject} is closed by then. */
  void later(Resource subject, Runnable callback) {
    reactor.execute(
        () -> {
          if (!subject.isClosed()) {
            callback.run();
          }
        });
  }

  private void readChannel() {
    while (!isClosed()) {
      CmEvent event = CmEvent.read(channel);
      if (event == null) {
        return;
      }
      boolean isRequest = event.type() == C.RDMA_CM_EVENT_CONNECT_REQUEST;
      CmId id = ids.get(isRequest ? event.listenId() : event.id());
      if (id != null) {
        id.onEvent(event);
      } else if (isRequest) {
        Call.RDMA_DESTROY_ID.release(event.id());
      }
    }
  }

  Reactor reactor() {
    return reactor;
  }

  long channel() {
    return channel;
  }

  Map<Long, CmId> ids() {
    return ids;
  }

  RequestWriter writer() {
    return writer;
  }

  @Override
  void release() {
    if (watch != null) {
      watch.close();
    }
    boolean lostDevice = owned(IbvDevice.class).stream().anyMatch(IbvDevice::isRemoved);
    closeOwned(Connection.class);
    closeOwned(Resource.class);
    writer.close();
    Call.RDMA_DESTROY_EVENT_CHANNEL.quick(channel, 0, 0);
    deviceLists.forEach(list -> Call.RDMA_FREE_DEVICES.quick(list, 0, 0));
    if (lostDevice) { // the kernel waits for librdmacm to close it, which it does at its next look
      long list = Native.call(Call.RDMA_GET_DEVICES.address(), 0).value();
      if (list != 0) {
        Call.RDMA_FREE_DEVICES.quick(list, 0, 0);
      }
    }
  }
}
