package io.proverb.verbs;

import io.proverb.settings.Settings;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One provider's devices and connection manager, as seen from one reactor. */
public interface Driver extends AutoCloseable {
  /** The devices. The same device is always the same object. */
  List<Device> devices();

  /**
   * Listens for connection requests. Port 0 picks a free port.
   *
   * @param onRequest takes over each request, and must in time accept, reject or close it
   * @throws VerbsException {@code ADDRESS_IN_USE}, or {@code UNREACHABLE} if no device has the
   *     address
   */
  Acceptor listen(InetSocketAddress address, Settings settings, Consumer<ConnectRequest> onRequest)
      throws VerbsException;

  /**
   * Finds the device and path to {@code remote}, then calls one of the two callbacks within the
   * timeout. A provider that can already tell that nobody listens fails here.
   *
   * @param onResolved takes over the route, and must in time close it
   */
  void resolve(
      InetSocketAddress remote,
      Settings settings,
      Duration timeout,
      Consumer<Route> onResolved,
      Consumer<VerbsException> onFailed);

  /** How processes on this host find each other, if this provider offers that. */
  default Optional<Rendezvous> rendezvous() {
    return Optional.empty();
  }

  /**
   * What this provider can ask of the system's scheduler, for any connection's threads. All drivers
   * of a provider give the same object.
   */
  default Optional<WakeUpBoost> wakeUpBoost() {
    return Optional.empty();
  }

  /** Closes the driver and everything made from it that is still open. */
  @Override
  void close();
}
