package io.proverb.plugin;

import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.util.List;
import java.util.function.Consumer;

/**
 * A provider's connection manager, between the two hosts of a {@link TcpLink}. It serves a protocol
 * whose queue pairs cannot be connected directly. No callback runs once the endpoint has ended.
 */
public interface ConnectionManager {
  /** The provider's devices. Not all of them need reach the peer. */
  List<Device> devices();

  /**
   * Listens on a free port of the TCP connection's local address, at most until the endpoint ends.
   * Anyone may call there, so the protocol must have the caller prove who it is.
   *
   * @param onRequest takes over each request, and must in time accept, reject or close it
   */
  Acceptor listen(Consumer<ConnectRequest> onRequest) throws VerbsException;

  /**
   * Finds the path to a port of the peer, and then calls one of the two callbacks.
   *
   * @param onResolved takes over the route, and must in time close it
   */
  void resolve(int port, Consumer<Route> onResolved, Consumer<VerbsException> onFailed);
}
