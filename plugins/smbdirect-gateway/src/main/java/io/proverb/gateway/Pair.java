package io.proverb.gateway;

import io.proverb.ByteStream;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client and its stream to the server, with a thread for each direction. They end together. */
final class Pair {
  /**
   * How long a side may take nothing before it counts as dead. Linux's client gives up then too.
   */
  static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

  private final MessageConnection client;
  private final String name;
  private final Consumer<Pair> onEnded;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile @Nullable ByteStream server;

  Pair(MessageConnection client, Consumer<Pair> onEnded) {
    this.client = client;
    this.onEnded = onEnded;
    name =
        "client " + client.remoteAddress().getHostString() + ":" + client.remoteAddress().getPort();
  }

  void start(Proverb proverb, String toUri) {
    spawn("requests", arena -> connectAndRelay(proverb, toUri, arena));
  }

  private void connectAndRelay(Proverb proverb, String toUri, Arena arena) throws IOException {
    ByteStream stream = proverb.connectStream(toUri);
    server = stream;
    if (ended.get()) {
      stream.close();
      return;
    }
    LOG.info("{} connected by {}", name, client.path());
    var offloads = new Offloads();
    spawn("responses", own -> new ResponseRelay(stream, client, offloads, own).run());
    new RequestRelay(name, client, stream, offloads, arena).run();
  }

  private void spawn(String direction, Relay relay) {
    Thread.ofPlatform().daemon().name("proverb-gateway-" + direction).start(() -> run(relay));
  }

  private void run(Relay relay) {
    try (Arena arena = Arena.ofShared()) {
      relay.run(arena);
    } catch (IOException e) {
      if (end()) {
        LOG.warn("{} was disconnected: {}", name, Objects.requireNonNullElse(e.getMessage(), e));
      }
    } catch (RuntimeException e) {
      if (end()) {
        LOG.error("{} was disconnected by a fault in the gateway", name, e);
      }
    } finally {
      close();
    }
  }

  /** Closes both sides. Each still gets what was already relayed to it. */
  void close() {
    if (end()) {
      LOG.info("{} disconnected", name);
    }
  }

  private boolean end() {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    client.close();
    ByteStream stream = server;
    if (stream != null) {
      stream.close();
    }
    onEnded.accept(this);
    return true;
  }

  /** One direction, whose buffers are freed as it ends. */
  private interface Relay {
    void run(Arena arena) throws IOException;
  }
}
