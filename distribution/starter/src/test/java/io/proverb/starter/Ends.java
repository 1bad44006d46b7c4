package io.proverb.starter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Two instances with real threads, and connections between them whose path is asserted. */
final class Ends implements AutoCloseable {
  static final Duration DEADLINE = Duration.ofSeconds(30);

  /** The ways that bytes can take. */
  enum Way {
    TCP("tcp://127.0.0.1:0", "tcp"),
    SHARED_CURSORS("smc-r://127.0.0.1:0?fallback=false&shared-cursors=true", "shm"),
    WORK_REQUESTS("smc-r://127.0.0.1:0?fallback=false&shared-cursors=false", "shm"),
    MESSAGES("smbdirect://127.0.0.1:0?provider=shm", "shm");

    final String uri;
    final String provider;

    Way(String uri, String provider) {
      this.uri = uri;
      this.provider = provider;
    }
  }

  /** Both ends of a connection. */
  record Pair<C extends Connection>(C client, C server) {}

  final Proverb clients;
  final Proverb servers;
  final Listener<Connection> listener;
  final ExecutorService threads = Executors.newCachedThreadPool();

  private final Way way;

  Ends(Way way, Map<String, String> settings) throws IOException {
    this.way = way;
    Map<String, String> all = new HashMap<>(settings);
    all.put("jmx", "false");
    clients = Proverb.open(all);
    servers = Proverb.open(all);
    listener = servers.listen(way.uri);
  }

  Pair<ByteStream> streams() throws IOException {
    ByteStream client = clients.connectStream(listener.uri());
    assertEquals(way.provider, client.path().provider());
    if (way != Way.TCP) {
      assertEquals(
          Boolean.toString(way == Way.SHARED_CURSORS),
          client.path().negotiated().get("shared-cursors"));
    }
    return new Pair<>(client, (ByteStream) listener.accept(DEADLINE));
  }

  Pair<MessageConnection> messages() throws IOException {
    MessageConnection client = clients.connectMessages(listener.uri());
    assertEquals(way.provider, client.path().provider());
    return new Pair<>(client, (MessageConnection) listener.accept(DEADLINE));
  }

  static ByteBuffer text(String text) {
    return ByteBuffer.wrap(text.getBytes(StandardCharsets.US_ASCII));
  }

  static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(length).nextBytes(bytes);
    return bytes;
  }

  static byte[] readFully(ByteStream stream, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(length);
    while (buffer.hasRemaining()) {
      assertTrue(stream.read(buffer, DEADLINE) > 0);
    }
    return buffer.array();
  }

  static <T> T result(Future<T> future) throws Exception {
    return future.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    long startNs = System.nanoTime();
    while (!condition.call()) {
      assertTrue(System.nanoTime() - startNs < DEADLINE.toNanos(), what);
      LockSupport.parkNanos(100_000);
    }
  }

  /** Runs a call that will block, and returns once it has gone to sleep. */
  <T> Future<T> blocked(Proverb instance, Thread.Builder builder, Callable<T> call)
      throws Exception {
    long before = sleeps(instance);
    var task = new FutureTask<>(call);
    builder.start(task);
    await("the call sleeps", () -> sleeps(instance) > before);
    return task;
  }

  private static long sleeps(Proverb instance) {
    return instance.status().getFirst().counters().get("sleeps");
  }

  @Override
  public void close() {
    threads.shutdownNow();
    clients.close();
    servers.close();
  }
}
