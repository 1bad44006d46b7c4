package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.plugin.MessageTransport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Messages that are copied a piece at a time, with other calls in between. */
class LongMessageTest extends OnSimulation {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final byte[] MESSAGE = Frames.pattern(MIB);

  /** Has another thread make a call, which gets in line while the first fragment is posted. */
  private <T> Future<T> duringSend(Callable<T> call) {
    var task = new FutureTask<>(call);
    var started = new AtomicBoolean();
    sim.fabric()
        .tap(
            wire.andThen(
                post -> {
                  if (post.isSend() && !started.getAndSet(true)) {
                    Thread caller = Thread.ofPlatform().start(task);
                    long endNs = System.nanoTime() + PATIENCE.toNanos();
                    while (caller.getState() != Thread.State.WAITING) {
                      assertTrue(
                          System.nanoTime() - endNs < 0, "the call did not wait for the shard");
                      Thread.onSpinWait();
                    }
                  }
                }));
    return task;
  }

  @Test
  void shouldLetAnotherCallInAfterOnePiece() throws Exception {
    pair("");
    long before = other.status().counter("sends");
    Future<Long> sends = duringSend(() -> other.status().counter("sends"));

    send(other, MESSAGE);

    assertEquals(MessageTransport.PIECE_BYTES / 1340, sends.get() - before);
    assertArrayEquals(MESSAGE, receive(connection));
  }

  @Test
  void shouldFinishTheMessageWhenAnotherThreadClosesBetweenItsPieces() throws Exception {
    pair("");
    Future<?> closed =
        duringSend(
            () -> {
              other.close();
              return null;
            });

    send(other, MESSAGE);

    assertNull(closed.get());
    assertArrayEquals(MESSAGE, receive(connection));
    assertEquals(-1, connection.nextLength(SOON));
  }

  @Test
  void shouldGatherPartsThatEndInsidePieces() throws IOException {
    pair("credits=4");

    assertTrue(
        other.trySend(
            new ByteBuffer[] {
              ByteBuffer.wrap(MESSAGE, 0, 100_001),
              ByteBuffer.allocate(0),
              ByteBuffer.wrap(MESSAGE, 100_001, 7),
              ByteBuffer.wrap(MESSAGE, 100_008, MIB - 100_008)
            }));

    assertArrayEquals(MESSAGE, receive(connection));
  }

  @Test
  void shouldKeepMessagesWholeAmongSeveralSendersAndReceivers() throws Exception {
    Set<Integer> lengths = ConcurrentHashMap.newKeySet();
    try (var threads = Executors.newCachedThreadPool();
        var proverb = Proverb.open();
        var port = proverb.listenMessages("smbdirect://127.0.0.1:0?provider=shm");
        var client = proverb.connectMessages(port.uri());
        var server = port.accept(PATIENCE)) {
      List<Callable<Void>> work = new ArrayList<>();
      for (int thread = 0; thread < 3; thread++) {
        int first = MIB - 50 * thread;
        work.add(() -> sendEnds(client, first));
        work.add(() -> receiveEnds(server, lengths));
      }
      for (Future<Void> result : threads.invokeAll(work)) {
        result.get();
      }
    }
    assertEquals(150, lengths.size());
  }

  /** Each message is as much of the pattern's end as it is long, so that all differ throughout. */
  private static Void sendEnds(MessageConnection end, int longest) throws IOException {
    for (int length = longest; length > longest - 50; length--) {
      end.send(ByteBuffer.wrap(MESSAGE, MIB - length, length), PATIENCE);
    }
    return null;
  }

  private static Void receiveEnds(MessageConnection end, Set<Integer> lengths) throws IOException {
    ByteBuffer message = ByteBuffer.allocate(MIB);
    for (int i = 0; i < 50; i++) {
      int length = end.receive(message.clear(), PATIENCE);
      assertEquals(ByteBuffer.wrap(MESSAGE, MIB - length, length), message.flip());
      lengths.add(length);
    }
    return null;
  }
}
