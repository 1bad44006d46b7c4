package io.proverb.shm;

import io.proverb.settings.Settings;
import io.proverb.shm.queue.ShmDevice;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A reactor with one driver, and shortcuts for connecting its endpoints. */
final class Host implements AutoCloseable {
  static final ConnectParameters PARAMETERS =
      new ConnectParameters(4, 4, new Retries(6, Retries.ENDLESS));

  final TestReactor reactor;
  final Driver driver;
  final ShmDevice device;

  Host(TestReactor reactor, Settings settings) throws VerbsException {
    this.reactor = reactor;
    driver = new ShmProvider().open(reactor, settings);
    device = (ShmDevice) driver.devices().getFirst();
  }

  Host(TestReactor reactor) throws VerbsException {
    this(reactor, Settings.DEFAULTS);
  }

  static Settings meetingIn(Path directory) {
    return Settings.DEFAULTS.with(Rendezvous.DIRECTORY, directory.toString());
  }

  static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  Route resolve(InetSocketAddress address) throws VerbsException {
    List<Object> outcome = new ArrayList<>();
    driver.resolve(address, Settings.DEFAULTS, TestReactor.PATIENCE, outcome::add, outcome::add);
    reactor.runUntil("a route", () -> !outcome.isEmpty());
    if (outcome.getFirst() instanceof VerbsException failure) {
      throw failure;
    }
    return (Route) outcome.getFirst();
  }

  /** Connects to a listener that another process runs. */
  Endpoint connect(int port, long bufferBytes) throws VerbsException {
    Route route = resolve(loopback(port));
    Endpoint endpoint = new Endpoint(this, bufferBytes).attach(route);
    route.connect(PARAMETERS);
    return endpoint.awaitEstablished();
  }

  @Override
  public void close() {
    driver.close();
  }
}
