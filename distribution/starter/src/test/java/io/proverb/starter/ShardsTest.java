package io.proverb.starter;

import static io.proverb.starter.Ends.DEADLINE;
import static io.proverb.starter.Ends.await;
import static io.proverb.starter.Ends.noise;
import static io.proverb.starter.Ends.readFully;
import static io.proverb.starter.Ends.result;
import static io.proverb.starter.Ends.text;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections spread over shards, and threads and loops reach them wherever they are. */
class ShardsTest {
  @ParameterizedTest
  @EnumSource
  void shouldGiveTheFirstConnectionsToOneServiceAShardEach(Ends.Way way) throws IOException {
    try (var ends = new Ends(way, Map.of("dispatchers", "12"))) {
      Set<String> atClient = new HashSet<>();
      Set<String> atServer = new HashSet<>();
      for (int i = 0; i < 12; i++) {
        Ends.Pair<? extends Connection> pair =
            way == Ends.Way.MESSAGES ? ends.messages() : ends.streams();
        atClient.add(pair.client().status().attributes().get("shard"));
        atServer.add(pair.server().status().attributes().get("shard"));
      }
      assertTrue(atClient.size() == 12 && atServer.size() == 12, atClient + " " + atServer);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED_CURSORS", "WORK_REQUESTS"})
  void shouldSpreadFurtherConnectionsAlikeAtBothEnds(Ends.Way way) throws IOException {
    try (var ends = new Ends(way, Map.of("dispatchers", "4"))) {
      for (int i = 0; i < 4; i++) {
        ends.streams();
      }
      Set<String> used = new HashSet<>();
      for (int i = 0; i < 400 && used.size() < 4; i++) {
        Ends.Pair<ByteStream> pair = ends.streams();
        String shard = pair.client().status().attributes().get("shard");
        assertEquals(shard, pair.server().status().attributes().get("shard"));
        used.add(shard);
        pair.client().close();
        pair.server().close();
      }
      assertEquals(4, used.size(), used::toString);
    }
  }

  /** A loop that never sleeps wakes no other thread, so it must have polled each shard itself. */
  @ParameterizedTest
  @EnumSource(names = {"SHARED_CURSORS", "WORK_REQUESTS"})
  void shouldServeEveryShardFromTheLoopsOwnThread(Ends.Way way) throws Exception {
    try (var ends = new Ends(way, Map.of("dispatchers", "4"));
        EventLoop loop = ends.servers.newEventLoop()) {
      List<ByteStream> clients = new ArrayList<>();
      Set<String> shards = new HashSet<>();
      var received = new AtomicInteger();
      ByteBuffer buffer = ByteBuffer.allocate(8);
      while (shards.size() < 4) {
        Ends.Pair<ByteStream> pair = ends.streams();
        clients.add(pair.client());
        shards.add(pair.server().status().attributes().get("shard"));
        loop.register(
            pair.server(),
            () -> {
              while (assertDoesNotThrow(() -> pair.server().tryRead(buffer.clear())) > 0) {
                received.addAndGet(buffer.position());
              }
            });
      }
      int messages = 400;

      await(
          "a run of messages wakes the background threads for few of them",
          () -> {
            long before = wakeUps(ends.servers);
            for (int i = 0; i < messages; i++) {
              int expected = received.get() + 1;
              clients.get(i % clients.size()).write(text("x"));
              while (received.get() < expected) {
                assertTrue(loop.run(DEADLINE) > 0);
              }
            }
            return wakeUps(ends.servers) - before < messages / 10;
          });
    }
  }

  @Test
  void shouldLeavePacedRequestsToTheirCallers() throws Exception {
    try (var ends = new Ends(Ends.Way.MESSAGES, Map.of("dispatchers", "1", "wait", "block"))) {
      Ends.Pair<MessageConnection> pair = ends.messages();
      int requests = 20;
      var echo =
          new FutureTask<>(
              () -> {
                ByteBuffer message = ByteBuffer.allocate(8);
                while (pair.server().receive(message.clear()) > 0) {
                  LockSupport.parkNanos(1_000_000); // Until the client has fallen asleep.
                  pair.server().send(message.flip());
                }
                return null;
              });
      Thread.ofPlatform().start(echo);

      await(
          "a run of requests wakes the client's background thread for few of them",
          () -> {
            long before = wakeUps(ends.clients);
            for (int i = 0; i < requests; i++) {
              LockSupport.parkNanos(10_000_000);
              pair.client().send(text("x"));
              assertEquals(1, pair.client().receive(ByteBuffer.allocate(8), DEADLINE));
            }
            return wakeUps(ends.clients) - before < requests / 2;
          });
      pair.client().close();
      assertNull(result(echo));
    }
  }

  private static long wakeUps(Proverb instance) {
    return instance.status().getFirst().counters().get("wake-ups");
  }

  @ParameterizedTest
  @CsvSource({
    "WORK_REQUESTS,adaptive",
    "WORK_REQUESTS,block",
    "WORK_REQUESTS,backoff",
    "SHARED_CURSORS,adaptive",
    "SHARED_CURSORS,block",
    "SHARED_CURSORS,spin",
    "TCP,adaptive"
  })
  void shouldLoseNoWakeUpBetweenThreadsAndALoop(Ends.Way way, String wait) throws Exception {
    try (var ends = new Ends(way, Map.of("dispatchers", "4", "wait", wait));
        EventLoop loop = ends.servers.newEventLoop()) {
      int rounds = wait.equals("spin") ? 10 : 200;
      List<Future<?>> done = new ArrayList<>();
      ByteBuffer buffer = ByteBuffer.allocate(64);
      for (int i = 0; i < (wait.equals("spin") ? 1 : 6); i++) {
        Ends.Pair<ByteStream> pair = ends.streams();
        loop.register(
            pair.server(),
            () -> {
              while (assertDoesNotThrow(() -> pair.server().tryRead(buffer.clear())) > 0) {
                assertDoesNotThrow(() -> pair.server().write(buffer.flip()));
              }
            });
        var task =
            new FutureTask<>(
                () -> {
                  for (int round = 0; round < rounds; round++) {
                    byte[] request = noise(1 + round % 40);
                    pair.client().write(ByteBuffer.wrap(request));
                    assertArrayEquals(request, readFully(pair.client(), request.length));
                  }
                  return rounds;
                }) {
              @Override
              protected void done() {
                loop.wakeUp();
              }
            };
        (i % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(task);
        done.add(task);
      }
      while (!done.stream().allMatch(Future::isDone)) {
        loop.run(DEADLINE);
      }
      for (Future<?> client : done) {
        assertEquals(rounds, result(client));
      }
    }
  }

  @Test
  void shouldServeForeignChannelsBesideConnections() throws Exception {
    Pipe pipe = Pipe.open();
    try (var ends = new Ends(Ends.Way.SHARED_CURSORS, Map.of());
        EventLoop loop = ends.servers.newEventLoop();
        var source = pipe.source();
        var sink = pipe.sink()) {
      List<String> events = new ArrayList<>();
      Ends.Pair<ByteStream> pair = ends.streams();
      loop.register(
          pair.server(), () -> events.add(pair.server().isReadable() ? "stream" : "first"));
      loop.register(source.configureBlocking(false), SelectionKey.OP_READ, _ -> events.add("old"))
          .cancel();
      EventLoop.Registration registration =
          loop.register(source, SelectionKey.OP_READ, _ -> events.add("pipe"));
      loop.run(DEADLINE);

      Future<Integer> run =
          ends.blocked(ends.servers, Thread.ofPlatform(), () -> loop.run(DEADLINE));
      sink.write(text("x"));
      assertEquals(1, result(run));
      assertEquals(1, loop.run(Duration.ZERO), "a channel is level-triggered");
      registration.interest(0);
      run = ends.blocked(ends.servers, Thread.ofPlatform(), () -> loop.run(DEADLINE));
      pair.client().write(text("x"));
      assertEquals(1, result(run));

      assertEquals(List.of("first", "pipe", "pipe", "stream"), events);
    }
  }

  @Test
  void shouldNameADecoratorThatALoopCannotTake() throws IOException {
    try (var proverb = Proverb.open();
        EventLoop loop = proverb.newEventLoop()) {
      var decorated =
          (ByteStream)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {ByteStream.class},
                  (_, _, _) -> null);

      var refusal =
          assertThrows(IllegalArgumentException.class, () -> loop.register(decorated, () -> {}));

      assertTrue(
          refusal.getMessage().contains("register the connection or listener that it wraps"));
    }
  }

  @Test
  void shouldGatherAMessageAndShowItsReadiness() throws Exception {
    try (var ends = new Ends(Ends.Way.MESSAGES, Map.of("dispatchers", "4"))) {
      Ends.Pair<MessageConnection> pair = ends.messages();
      assertFalse(pair.server().isReadable());
      assertTrue(pair.client().isWritable());
      ByteBuffer[] parts = {text("ab"), text(""), text("cde")};

      pair.client().send(parts);
      pair.client().close();

      assertFalse(parts[2].hasRemaining());
      await("the message arrives", pair.server()::isReadable);
      assertFalse(pair.server().hasEnded());
      ByteBuffer message = ByteBuffer.allocate(16);
      pair.server().receive(message);
      assertEquals(text("abcde"), message.flip());
      await("the end arrives", pair.server()::hasEnded);
      assertNull(result(pair.client().whenClosed()));
    }
  }

  @Test
  void shouldSayHowManyBytesALingerDropped() throws Exception {
    try (var proverb = Proverb.open();
        Listener<MessageConnection> listener =
            proverb.listenMessages("smbdirect://127.0.0.1:0?provider=iwarp");
        MessageConnection client = proverb.connectMessages(listener.uri() + "&linger=1ms");
        MessageConnection deaf = listener.accept(DEADLINE)) {
      ByteBuffer message = ByteBuffer.allocate(deaf.maxReceiveSize());
      assertThrows(
          SocketTimeoutException.class,
          () -> {
            for (int i = 0; i < 100; i++) {
              client.send(message.clear(), Duration.ofMillis(200));
            }
          });

      client.close();

      Throwable loss =
          assertThrows(ExecutionException.class, () -> result(client.whenClosed())).getCause();
      assertTrue(
          loss.getMessage().matches("[1-9][0-9]* bytes .* were not delivered: linger=1ms ran out"),
          loss::toString);
    }
  }
}
