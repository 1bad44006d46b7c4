package io.proverb.core.connect;

import io.proverb.core.discovery.CmChoice;
import io.proverb.core.resource.RevocableScope;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.plugin.ConnectionManager;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;

/** A connection manager between the hosts of one TCP connection, for as long as its scope lasts. */
record ScopedManager(RevocableScope scope, CmChoice choice, TcpSocket socket)
    implements ConnectionManager {
  @Override
  public List<Device> devices() {
    return choice.driver().devices();
  }

  @Override
  public Acceptor listen(Consumer<ConnectRequest> onRequest) throws VerbsException {
    var address = new InetSocketAddress(socket.localAddress().getAddress(), 0);
    Acceptor acceptor =
        choice.driver().listen(address, choice.settings(), request -> handOver(request, onRequest));
    scope.onClose(acceptor::close);
    return acceptor;
  }

  @Override
  public void resolve(int port, Consumer<Route> onResolved, Consumer<VerbsException> onFailed) {
    choice
        .driver()
        .resolve(
            new InetSocketAddress(socket.remoteAddress().getAddress(), port),
            choice.settings(),
            CmConnector.RESOLVE_TIMEOUT,
            route -> handOver(route, onResolved),
            failure -> scope.run(() -> onFailed.accept(failure)));
  }

  private <C extends ConnectionId> void handOver(C connection, Consumer<C> receiver) {
    if (scope.isClosed()) {
      connection.close();
    } else {
      scope.run(() -> receiver.accept(connection));
    }
  }
}
