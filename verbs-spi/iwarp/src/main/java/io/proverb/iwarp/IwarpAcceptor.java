package io.proverb.iwarp;

import io.proverb.verbs.Acceptor;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listening socket, and the connections whose MPA request has not arrived yet. Those are limited
 * in number and in time, so silent peers cannot use up descriptors or shut others out.
 */
final class IwarpAcceptor implements Acceptor {
  static final int MAX_PENDING = 256;

  /** How long a pending connection is safe from being dropped for a newer one. */
  static final long GRACE_NS = TimeUnit.SECONDS.toNanos(1);

  private static final Logger LOG = LoggerFactory.getLogger(IwarpAcceptor.class);
  private static final int BACKLOG = 4096;
  private static final int ACCEPTS_PER_TURN = 16;
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(50);

  private final IwarpDriver driver;
  private final Options options;
  private final Consumer<ConnectRequest> onRequest;
  private final ServerSocketChannel server;
  private final InetSocketAddress address;
  private final Reactor.Watch watch;
  private final Timer resume;
  private final LinkedHashSet<Pending> pending = new LinkedHashSet<>();

  IwarpAcceptor(
      IwarpDriver driver,
      Options options,
      InetSocketAddress wanted,
      Consumer<ConnectRequest> onRequest)
      throws IOException {
    this.driver = driver;
    this.options = options;
    this.onRequest = onRequest;
    server = driver.reactor.selectorProvider().openServerSocketChannel(Wire.familyOf(wanted));
    try {
      server.bind(wanted, BACKLOG).configureBlocking(false);
      address = (InetSocketAddress) server.getLocalAddress();
      watch = driver.reactor.watchArrivals(server, SelectionKey.OP_ACCEPT, _ -> onAcceptable());
    } catch (IOException e) {
      Wire.close(server);
      throw e;
    }
    resume = driver.reactor.timer(() -> watch.interest(SelectionKey.OP_ACCEPT));
    driver.acceptors.add(this);
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  private void onAcceptable() {
    for (int i = 0; i < ACCEPTS_PER_TURN && server.isOpen(); i++) {
      boolean full = pending.size() == MAX_PENDING;
      if (full && driver.reactor.now() - pending.getFirst().arrivedNs < GRACE_NS) {
        pause();
        return;
      }
      try {
        SocketChannel channel = server.accept();
        if (channel == null) {
          return;
        }
        if (full) {
          pending.getFirst().drop("it is the oldest of " + MAX_PENDING + " that sent no request");
        }
        new Pending(new Wire(driver.reactor, channel)).onReadable();
      } catch (IOException e) {
        LOG.debug("cannot accept on {}", Wire.describe(address), e);
        pause();
        return;
      }
    }
  }

  /** Leaves new connections in the kernel's backlog for a moment. */
  private void pause() {
    watch.interest(0);
    resume.schedule(PAUSE_NS);
  }

  @Override
  public void close() {
    if (driver.acceptors.remove(this)) {
      resume.cancel();
      watch.cancel();
      Wire.close(server);
      List.copyOf(pending).forEach(connection -> connection.drop("the listener closed"));
    }
  }

  private final class Pending {
    private final Wire wire;
    private final long arrivedNs = driver.reactor.now();
    private final MpaFrame.Decoder decoder = new MpaFrame.Decoder(MpaFrame.Kind.REQUEST);
    private final Timer deadline = driver.reactor.timer(() -> drop("no MPA request came in time"));

    Pending(Wire wire) {
      this.wire = wire;
      pending.add(this);
      deadline.schedule(options.handshakeTimeout().toNanos());
      wire.handOver(SelectionKey.OP_READ, _ -> onReadable());
    }

    void onReadable() {
      MpaFrame request;
      try {
        request = wire.receive(decoder);
      } catch (IOException e) {
        drop(e.getMessage());
        return;
      }
      if (request == null) {
        return;
      }
      forget();
      Responder responder = new Responder(driver, options, wire, request);
      if (request.has(MpaFrame.MARKERS)) {
        responder.reject("MPA markers are not supported");
      } else {
        onRequest.accept(responder);
      }
    }

    void drop(@Nullable String why) {
      LOG.debug("dropped {}: {}", wire.channel.socket().getRemoteSocketAddress(), why);
      forget();
      wire.close();
    }

    private void forget() {
      deadline.cancel();
      pending.remove(this);
    }
  }
}
