package io.proverb.core.discovery;

import io.proverb.core.resource.RevocableScope;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import io.proverb.core.tcp.Network;
import io.proverb.core.tcp.NioNetwork;
import io.proverb.plugin.Scope;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a listener's port of the connection manager on iWARP, whose ports are TCP's, so that it
 * cannot have the listener's own. The question goes to the UDP port of that number, and comes back
 * with the port filled in. An answer is no longer than its question, and is itself never answered.
 */
final class PortLookup {
  private static final Logger LOG = LoggerFactory.getLogger(PortLookup.class);
  private static final long MAGIC = 0x5052_5642_504F_5254L; // "PRVBPORT"
  private static final int NONCE = 8;
  private static final int PORT = 16;
  private static final int BYTES = 18;

  private final DatagramChannel channel;
  private final ByteBuffer arrived = ByteBuffer.allocate(BYTES + 1);

  private PortLookup(Scope scope, Network network) throws IOException {
    channel = network.openDatagrams();
    scope.onClose(() -> NioNetwork.closeQuietly(channel));
    channel.configureBlocking(false);
  }

  private void watch(RevocableScope scope, Shard shard, Runnable onReadable) throws IOException {
    scope.onClose(shard.watch(channel, SelectionKey.OP_READ, _ -> scope.run(onReadable))::cancel);
  }

  private @Nullable SocketAddress receive() throws IOException {
    SocketAddress sender = channel.receive(arrived.clear());
    return arrived.flip().limit() == BYTES && arrived.getLong(0) == MAGIC ? sender : null;
  }

  /** Answers with {@code port} until the scope closes. */
  static void serve(
      RevocableScope scope, Shard shard, Network network, InetSocketAddress address, int port)
      throws IOException {
    var lookup = new PortLookup(scope, network);
    lookup.channel.bind(address);
    lookup.watch(scope, shard, () -> lookup.answer(port));
  }

  private void answer(int port) {
    try {
      SocketAddress sender = receive();
      if (sender != null && arrived.getChar(PORT) == 0) {
        channel.send(arrived.putChar(PORT, (char) port), sender);
      }
    } catch (IOException e) {
      LOG.debug("cannot answer a lookup", e);
    }
  }

  /**
   * Asks until the scope closes, which the callbacks must see to.
   *
   * @param onAbsent hears why there will be no answer
   */
  static void ask(
      RevocableScope scope,
      Shard shard,
      Network network,
      InetSocketAddress listener,
      IntConsumer onPort,
      Consumer<String> onAbsent)
      throws IOException {
    var lookup = new PortLookup(scope, network);
    lookup.channel.connect(listener);
    lookup.watch(scope, shard, lookup.new Question(scope, onPort, onAbsent)::onReadable);
  }

  private final class Question {
    private final long nonce = ThreadLocalRandom.current().nextLong();
    private final IntConsumer onPort;
    private final Consumer<String> onAbsent;
    private final Timer repeat;
    private long pauseNs = TimeUnit.MILLISECONDS.toNanos(100);

    Question(Scope scope, IntConsumer onPort, Consumer<String> onAbsent) {
      this.onPort = onPort;
      this.onAbsent = onAbsent;
      repeat = scope.timer(this::send);
      repeat.schedule(0);
    }

    private void send() {
      repeat.schedule(pauseNs);
      pauseNs *= 2;
      try {
        channel.write(ByteBuffer.allocate(BYTES).putLong(0, MAGIC).putLong(NONCE, nonce));
      } catch (IOException e) {
        onFailed(e);
      }
    }

    void onReadable() {
      try {
        if (receive() != null && arrived.getLong(NONCE) == nonce && arrived.getChar(PORT) != 0) {
          onPort.accept(arrived.getChar(PORT));
        }
      } catch (IOException e) {
        onFailed(e);
      }
    }

    private void onFailed(IOException cause) {
      onAbsent.accept(
          cause instanceof PortUnreachableException
              ? "nobody has that UDP port"
              : Printable.message(cause));
    }
  }
}
