package io.proverb.shm;

import io.proverb.settings.Settings;
import io.proverb.shm.connect.ShmConnectRequest;
import io.proverb.shm.connect.ShmRoute;
import io.proverb.shm.control.AddressBook;
import io.proverb.shm.control.Claim;
import io.proverb.shm.control.ControlListener;
import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.control.DriverContext;
import io.proverb.shm.control.ShmRendezvous;
import io.proverb.shm.control.SocketNamespace;
import io.proverb.shm.queue.PeerChannels;
import io.proverb.shm.queue.ShmDevice;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import io.proverb.verbs.WakeUpBoost;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The provider as one reactor sees it. */
final class ShmDriver implements Driver {
  private static final long BUSY_RETRY_NS = 5_000_000;

  private final DriverContext context;
  private final ShmDevice device;
  private final AddressBook listeners;

  ShmDriver(Reactor reactor, Settings settings) throws VerbsException {
    SocketNamespace namespace = SocketNamespace.of(settings);
    listeners = AddressBook.ofListeners(namespace);
    context = new DriverContext(reactor, namespace, new SecureRandom().nextLong());
    try {
      device = new ShmDevice(context);
      Claim claim = namespace.claim(PeerChannels.socketName(context.id()));
      if (claim == null) {
        throw new VerbsException(
            Reason.ADDRESS_IN_USE, "the driver's random name is taken; try again");
      }
      ControlListener.onGreeting(context, claim, device.channels()::answer);
    } catch (VerbsException e) {
      context.close();
      throw e;
    }
  }

  @Override
  public List<Device> devices() {
    return List.of(device);
  }

  @Override
  public Acceptor listen(
      InetSocketAddress address, Settings settings, Consumer<ConnectRequest> onRequest)
      throws VerbsException {
    context.checkOpen();
    AddressBook.Entry entry = listeners.claim(address);
    ControlListener.Greeter greeter =
        (line, message, _) -> {
          if (!(message instanceof ControlMessage.Connect connect)) {
            throw ControlSocket.unexpected(message);
          }
          if (!AddressBook.isLocal(connect.to().getAddress())) {
            throw new VerbsException(Reason.REFUSED, "the listener no longer has that address");
          }
          ShmConnectRequest request = new ShmConnectRequest(device, line, connect);
          line.listen(request);
          onRequest.accept(request);
        };
    return ControlListener.onGreeting(context, entry.claim(), greeter).asAcceptor(entry.address());
  }

  @Override
  public void resolve(
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    context.checkOpen();
    long deadlineNs =
        context.reactor().now()
            + Math.min(TimeUnit.NANOSECONDS.convert(timeout), Long.MAX_VALUE / 2);
    context.later(() -> resolve(remote, deadlineNs, onResolved, onFailed));
  }

  private void resolve(
      InetSocketAddress remote,
      long deadlineNs,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    if (context.isClosed()) {
      return;
    }
    Route route;
    try {
      InetAddress host = AddressBook.destination(remote);
      ControlSocket line = ControlSocket.dialled(context, listeners.dial(remote));
      route =
          new ShmRoute(
              device,
              line,
              new InetSocketAddress(sourceFor(host), AddressBook.ephemeralPort()),
              new InetSocketAddress(host, remote.getPort()));
    } catch (VerbsException e) {
      if (e.reason() == Reason.TIMED_OUT && deadlineNs - context.reactor().now() > BUSY_RETRY_NS) {
        context
            .reactor()
            .timer(() -> resolve(remote, deadlineNs, onResolved, onFailed))
            .schedule(BUSY_RETRY_NS);
      } else {
        onFailed.accept(e);
      }
      return;
    }
    onResolved.accept(route);
  }

  /** The address that TCP would come from. Connecting a datagram socket sends nothing. */
  private InetAddress sourceFor(InetAddress host) {
    if (AddressBook.isLocal(host)) {
      return host;
    }
    try (DatagramChannel probe = context.reactor().selectorProvider().openDatagramChannel()) {
      probe.configureBlocking(false);
      probe.connect(new InetSocketAddress(host, 9));
      return ((InetSocketAddress) probe.getLocalAddress()).getAddress();
    } catch (IOException noRoute) {
      return new InetSocketAddress(0).getAddress();
    }
  }

  @Override
  public Optional<Rendezvous> rendezvous() {
    return Optional.of(new ShmRendezvous(context));
  }

  @Override
  public Optional<WakeUpBoost> wakeUpBoost() {
    return ShortTimeSlice.ifAllowed();
  }

  @Override
  public void close() {
    if (!context.isClosed()) {
      context.close();
    }
  }
}
