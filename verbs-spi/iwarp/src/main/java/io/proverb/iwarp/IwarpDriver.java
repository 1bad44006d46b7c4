package io.proverb.iwarp;

import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The provider within one reactor: its device, its connection manager, and all that is open. */
final class IwarpDriver implements Driver {
  final Reactor reactor;
  final IwarpDevice device = new IwarpDevice(this);
  final ChunkPool chunks;
  final Set<IwarpAcceptor> acceptors = new LinkedHashSet<>();
  final Set<Endpoint> endpoints = new LinkedHashSet<>();
  final Set<Linger> lingering = new LinkedHashSet<>();
  private final Settings defaults;
  private boolean closed;

  IwarpDriver(Reactor reactor, Settings defaults) {
    this.reactor = reactor;
    this.defaults = defaults;
    chunks = new ChunkPool(reactor);
  }

  @Override
  public List<Device> devices() {
    checkOpen();
    return List.of(device);
  }

  @Override
  public Acceptor listen(
      InetSocketAddress address, Settings settings, Consumer<ConnectRequest> onRequest)
      throws VerbsException {
    checkOpen();
    String failure = "cannot listen on " + Wire.describe(address) + ": ";
    if (address.isUnresolved()) {
      throw new VerbsException(Reason.UNREACHABLE, failure + "unknown host; check the name");
    }
    try {
      return new IwarpAcceptor(this, Options.of(defaults.with(settings)), address, onRequest);
    } catch (UnsupportedOperationException e) {
      throw new VerbsException(Reason.UNREACHABLE, failure + "IPv6 is off; use an IPv4 address", e);
    } catch (BindException e) {
      if (!isLocal(address.getAddress())) {
        throw new VerbsException(
            Reason.UNREACHABLE,
            failure + "no interface has that address; use one of this host's",
            e);
      }
      throw new VerbsException(
          Reason.ADDRESS_IN_USE, failure + e.getMessage() + "; choose another port", e);
    } catch (IOException e) {
      throw noSocket(e);
    }
  }

  private static boolean isLocal(InetAddress address) {
    try {
      return address.isAnyLocalAddress()
          || address.isLoopbackAddress()
          || NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException e) {
      return false;
    }
  }

  static VerbsException noSocket(IOException cause) {
    return new VerbsException(
        Reason.NO_RESOURCES,
        "cannot open a socket: "
            + cause.getMessage()
            + "; check the limit on open files (ulimit -n)",
        cause);
  }

  @Override
  public void resolve(
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed) {
    checkOpen();
    Options options = Options.of(defaults.with(settings));
    reactor.execute(
        () -> {
          if (closed) {
            return;
          }
          try {
            onResolved.accept(new Initiator(this, options, sourceFor(remote), remote));
          } catch (VerbsException e) {
            onFailed.accept(e);
          }
        });
  }

  /** Asks the routing table, by connecting a datagram socket. That sends nothing. */
  private InetAddress sourceFor(InetSocketAddress remote) throws VerbsException {
    String failure = "no route to " + Wire.describe(remote) + ": ";
    if (remote.isUnresolved()) {
      throw new VerbsException(Reason.UNREACHABLE, failure + "unknown host; check the name");
    }
    DatagramChannel probe;
    try {
      probe = reactor.selectorProvider().openDatagramChannel(Wire.familyOf(remote));
    } catch (UnsupportedOperationException e) {
      throw new VerbsException(Reason.UNREACHABLE, failure + "IPv6 is off; use an IPv4 address", e);
    } catch (IOException e) {
      throw noSocket(e);
    }
    try (probe) {
      probe.configureBlocking(false);
      return ((InetSocketAddress) probe.connect(remote).getLocalAddress()).getAddress();
    } catch (IOException e) {
      throw new VerbsException(
          Reason.UNREACHABLE, failure + e.getMessage() + "; check the address", e);
    }
  }

  boolean isClosed() {
    return closed;
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the driver is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    List.copyOf(acceptors).forEach(IwarpAcceptor::close);
    List.copyOf(endpoints).forEach(Endpoint::close);
    device.close();
    Linger.finishAll(lingering);
    lingering.clear();
    chunks.close();
  }
}
