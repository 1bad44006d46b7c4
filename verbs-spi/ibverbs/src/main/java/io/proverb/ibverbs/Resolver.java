package io.proverb.ibverbs;

import io.proverb.settings.Settings;
import io.proverb.verbs.Route;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Finds the device for an address, and then the route to it. */
final class Resolver extends Resource {
  private final IbvDriver driver;
  private final CmId id;
  private final String target;
  private final int timeoutMs;
  private final Timer deadline;
  private final Consumer<Route> onResolved;
  private final Consumer<VerbsException> onFailed;
  private boolean handedOver;

  private Resolver(
      IbvDriver driver,
      CmId id,
      String target,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    super(driver, "resolver");
    this.driver = driver;
    this.id = id;
    this.target = target;
    this.onResolved = onResolved;
    this.onFailed = onFailed;
    timeoutMs = Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 1, Integer.MAX_VALUE);
    deadline = driver.reactor().timer(this::onDeadline);
    deadline.schedule(TimeUnit.MILLISECONDS.toNanos(timeoutMs));
    id.handleWith(this::onEvent);
  }

  static void start(
      IbvDriver driver,
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed)
      throws VerbsException {
    SocketAddresses.checkOnAdapter(remote);
    String target = SocketAddresses.describe(remote);
    Resolver resolver = null;
    try (Arena arena = Arena.ofConfined()) {
      resolver =
          new Resolver(
              driver, CmId.create(driver, settings), target, timeout, onResolved, onFailed);
      // The kernel can miss a quick ARP answer, and then looks again only when its time is up.
      int kernelMs = Math.ceilDiv(resolver.timeoutMs, 2);
      Call.RDMA_RESOLVE_ADDR.run(
          resolver.id.pointer(), 0, SocketAddresses.toNative(arena, remote), kernelMs);
    } catch (CallException e) {
      if (resolver != null) {
        resolver.close();
      }
      throw e.explain("find an RDMA device for " + target);
    }
  }

  private void onEvent(CmEvent event) {
    try {
      switch (event.type()) {
        case C.RDMA_CM_EVENT_ADDR_RESOLVED -> Call.RDMA_RESOLVE_ROUTE.run(id.pointer(), timeoutMs);
        case C.RDMA_CM_EVENT_ROUTE_RESOLVED -> handOver(driver.deviceOf(id.pointer()));
        case C.RDMA_CM_EVENT_ADDR_ERROR ->
            fail(
                VerbsException.Reason.UNREACHABLE,
                "no RDMA device reaches %s (%s); check that it answers ping through an interface that 'rdma link' lists"
                    .formatted(target, event.cause()));
        case C.RDMA_CM_EVENT_ROUTE_ERROR, C.RDMA_CM_EVENT_DEVICE_REMOVAL ->
            fail(
                VerbsException.Reason.UNREACHABLE,
                "the fabric has no route to %s (%s); check the port and, on InfiniBand, the subnet manager"
                    .formatted(target, event.cause()));
        default -> {}
      }
    } catch (CallException e) {
      close();
      onFailed.accept(e.explain("find a route to " + target));
    }
  }

  private void handOver(IbvDevice device) {
    handedOver = true;
    close();
    onResolved.accept(new IbvRoute(device, id));
  }

  private void onDeadline() {
    fail(
        VerbsException.Reason.TIMED_OUT,
        "found no route to %s in %d ms; check that it answers ping".formatted(target, timeoutMs));
  }

  private void fail(VerbsException.Reason reason, String message) {
    close();
    onFailed.accept(new VerbsException(reason, message));
  }

  @Override
  void release() {
    deadline.cancel();
    if (!handedOver) {
      id.destroy();
    }
  }
}
