package io.proverb.core.tcp;

import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A listening TCP socket. */
final class NioAcceptor implements Acceptor {
  private static final Logger LOG = LoggerFactory.getLogger(NioAcceptor.class);
  private static final int ACCEPT_BATCH = 16;
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final ServerSocketChannel channel;
  private final InetSocketAddress address;
  private final @Nullable TcpMarker marker;
  private final boolean programsOwn;
  private final Consumer<TcpSocket> onAccepted;
  private final Reactor.Watch watch;
  private final Timer resume;
  private boolean failing;

  NioAcceptor(
      Shard shard,
      ServerSocketChannel channel,
      InetSocketAddress address,
      @Nullable TcpMarker marker,
      boolean programsOwn,
      Consumer<TcpSocket> onAccepted)
      throws IOException {
    this.channel = channel;
    this.address = address;
    this.marker = marker;
    this.programsOwn = programsOwn;
    this.onAccepted = onAccepted;
    watch = shard.watchArrivals(channel, SelectionKey.OP_ACCEPT, _ -> acceptSome());
    resume = shard.timer(() -> watch.interest(SelectionKey.OP_ACCEPT));
  }

  private void acceptSome() {
    try {
      SocketChannel accepted;
      for (int i = 0; i < ACCEPT_BATCH && (accepted = channel.accept()) != null; i++) {
        failing = false;
        onAccepted.accept(
            new NioSocket(
                accepted, (InetSocketAddress) accepted.getRemoteAddress(), marker, programsOwn));
      }
    } catch (IOException e) {
      // Most likely out of descriptors. The socket stays ready, so going on at once would spin.
      if (!failing) {
        LOG.warn(
            "cannot accept on {}: {}; retrying", Printable.address(address), Printable.message(e));
      }
      failing = true;
      watch.interest(0);
      resume.schedule(PAUSE_NS);
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    resume.cancel();
    NioNetwork.closeQuietly(channel);
    watch.cancel();
  }
}
