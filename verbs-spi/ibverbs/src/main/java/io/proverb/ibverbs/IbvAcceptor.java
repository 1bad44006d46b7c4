package io.proverb.ibverbs;

import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listening id. */
final class IbvAcceptor extends Resource implements Acceptor {
  private static final Logger LOG = LoggerFactory.getLogger(IbvAcceptor.class);
  private static final int BACKLOG = 1024;

  private final IbvDriver driver;
  private final CmId id;
  private final InetSocketAddress address;
  private final Consumer<ConnectRequest> onRequest;

  private IbvAcceptor(IbvDriver driver, CmId id, Consumer<ConnectRequest> onRequest) {
    super(driver, "acceptor");
    this.driver = driver;
    this.id = id;
    this.onRequest = onRequest;
    address = id.localAddress();
    id.handleWith(this::onEvent);
  }

  static IbvAcceptor listen(
      IbvDriver driver,
      InetSocketAddress address,
      Settings settings,
      Consumer<ConnectRequest> onRequest)
      throws VerbsException {
    SocketAddresses.checkOnAdapter(address);
    CmId id = null;
    try (Arena arena = Arena.ofConfined()) {
      id = CmId.create(driver, settings);
      Call.RDMA_BIND_ADDR.run(id.pointer(), SocketAddresses.toNative(arena, address));
      Call.RDMA_LISTEN.run(id.pointer(), BACKLOG);
      return new IbvAcceptor(driver, id, onRequest);
    } catch (CallException e) {
      if (id != null) {
        id.destroy();
      }
      throw e.explain("listen on " + SocketAddresses.describe(address));
    }
  }

  private void onEvent(CmEvent event) {
    if (event.type() == C.RDMA_CM_EVENT_CONNECT_REQUEST) {
      IbvRequest.deliver(driver, event.id(), event.peer(), onRequest);
    } else if (event.type() == C.RDMA_CM_EVENT_DEVICE_REMOVAL) {
      LOG.warn(
          "no longer listening on {}: its device was removed", SocketAddresses.describe(address));
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  void release() {
    id.destroy();
  }
}
