package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Listener;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Answers perf clients, each on a platform thread of its own. */
final class PerfServer {
  private static final int TCP_WAIT_MS = 30_000;

  private final Wire wire;
  private final InetAddress address;
  private final ByteBuffer control = ByteBuffer.allocateDirect(PerfBatch.CONTROL_BYTES);
  private final ByteBuffer payload = PerfBatch.newBuffer();

  private PerfServer(Wire wire, InetAddress address) {
    this.wire = wire;
    this.address = address;
  }

  /** Serves until the process ends. */
  static void serve(Listener<Connection> listener) throws IOException {
    while (true) {
      Connection client = listener.accept();
      inBackground(
          client,
          () -> new PerfServer(Wire.of(client), client.localAddress().getAddress()).answerAll());
    }
  }

  private interface Session {
    void run() throws IOException;
  }

  private static void inBackground(Closeable resource, Session session) {
    Runnable task =
        () -> {
          try (resource) {
            session.run();
          } catch (IOException e) {
            System.err.println("a client broke off: " + Text.describe(e));
          }
        };
    Thread.ofPlatform().daemon().name("proverb-perf").start(task);
  }

  private void answerAll() throws IOException {
    while (wire.read(control.clear()) >= 0) {
      wire.readFully(control);
      PerfBatch batch = PerfBatch.of(control.getLong(0));
      long count = control.getLong(Long.BYTES);
      long before = PerfBatch.allocatedBytes();
      long answer =
          switch (batch) {
            case ROUND_TRIPS -> echo(batch.messageBytes(), count);
            case BULK, SMALL -> consume(batch.messageBytes() * count);
            case OPEN_TCP -> openTcp();
          };
      wire.write(
          control.clear().putLong(answer).putLong(PerfBatch.allocatedBytes() - before).flip());
    }
  }

  private long echo(int length, long count) throws IOException {
    for (long i = 0; i < count; i++) {
      wire.readFully(payload.clear().limit(length));
      wire.write(payload.flip());
    }
    return count;
  }

  /** A stream may bring many messages in one read, which is how TCP does best. */
  private long consume(long bytes) throws IOException {
    long sum = 0;
    for (long left = bytes; left > 0; left -= payload.limit()) {
      wire.readFully(payload.clear().limit((int) Math.min(left, payload.capacity())));
      sum += PerfBatch.sum(payload, payload.limit());
    }
    return sum;
  }

  private long openTcp() throws IOException {
    var listener = ServerSocketChannel.open().bind(new InetSocketAddress(address, 0));
    int port = listener.socket().getLocalPort();
    inBackground(
        listener,
        () -> {
          try (SocketChannel socket = listener.accept()) {
            listener.close();
            new PerfServer(Wire.of(socket), address).answerAll();
          }
        });
    CompletableFuture.delayedExecutor(TCP_WAIT_MS, TimeUnit.MILLISECONDS)
        .execute(() -> inBackground(listener, () -> {}));
    return port;
  }
}
