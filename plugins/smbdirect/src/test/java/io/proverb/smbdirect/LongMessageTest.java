package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.MessageConnection;
import io.proverb.Proverb;
import io.proverb.Transfer;
import io.proverb.plugin.MessageTransport;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Opcode;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Messages and transfers that are copied a piece at a time, with other calls in between. */
class LongMessageTest extends OnSimulation {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final byte[] MESSAGE = Frames.pattern(MIB);

  /** Has another thread make a call, which gets in line while the first send or write is posted. */
  private <T> Future<T> duringSend(Callable<T> call) {
    var task = new FutureTask<>(call);
    var started = new AtomicBoolean();
    sim.fabric()
        .tap(
            wire.andThen(
                post -> {
                  if ((post.isSend() || post.opcode() == Opcode.WRITE)
                      && !started.getAndSet(true)) {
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

  private void pairOverMemory() throws IOException {
    wire.local = true;
    Simulation.Host client = sim.addHost(new SmbDirect());
    for (Simulation.Host end : List.of(host, client)) {
      end.provider().device().linkType(LinkType.MEMORY);
    }
    listen("provider=sim");
    other = client.proverb().connectMessages(host.uri("smbdirect", 445) + "?provider=sim");
    connection = listener.accept(SOON);
    sim.runUntilIdle();
  }

  private long transfersPosted() {
    return wire.takePosts().stream()
        .filter(post -> post.opcode() == Opcode.READ || post.opcode() == Opcode.WRITE)
        .count();
  }

  /** Starts to move all of {@code local}, by two descriptors that end inside pieces. */
  private Transfer start(Opcode opcode, DirectBuffer local, DirectBuffer remote)
      throws IOException {
    boolean reads = opcode == Opcode.READ;
    (reads ? remote : local).memory().copyFrom(MemorySegment.ofArray(MESSAGE));
    BufferDescriptor all =
        (reads ? remote.grantRead(0, MIB) : remote.grantWrite(0, MIB)).descriptor();
    var ranges =
        List.of(
            new BufferDescriptor(all.address(), all.token(), 100_001),
            new BufferDescriptor(all.address() + 100_001, all.token(), MIB - 100_001));
    return reads
        ? other.startRead(ranges, 0, local, 0, MIB)
        : other.startWrite(ranges, 0, local, 0, MIB);
  }

  @ParameterizedTest
  @EnumSource(names = {"READ", "WRITE"})
  void shouldCutATransferOverMemoryIntoPieces(Opcode opcode) throws IOException {
    pairOverMemory();
    try (DirectBuffer local = other.allocate(MIB);
        DirectBuffer remote = connection.allocate(MIB)) {
      start(opcode, local, remote).await(PATIENCE);

      assertEquals(2 + 15, transfersPosted());
      assertEquals(-1, local.memory().mismatch(remote.memory()));
    }
  }

  @Test
  void shouldFailATransferThatAnotherThreadAbortsAfterOnePiece() throws Exception {
    pairOverMemory();
    try (DirectBuffer local = other.allocate(MIB);
        DirectBuffer remote = connection.allocate(MIB)) {
      Future<?> aborted =
          duringSend(
              () -> {
                other.abort();
                return null;
              });

      assertThrows(IOException.class, () -> start(Opcode.WRITE, local, remote).await(PATIENCE));

      assertNull(aborted.get());
      assertEquals(1, transfersPosted());
    }
  }

  @Test
  void shouldHaveMadeAWriteOverShmWhenItsCallReturns() throws IOException {
    try (var proverb = Proverb.open();
        var port = proverb.listenMessages("smbdirect://127.0.0.1:0?provider=shm");
        var client = proverb.connectMessages(port.uri());
        var server = port.accept(PATIENCE)) {
      int size = client.maxTransferSize();
      DirectBuffer source = client.allocate(size);
      DirectBuffer target = server.allocate(size);
      source.memory().copyFrom(MemorySegment.ofArray(Frames.pattern(size)));

      Transfer write =
          client.startWrite(List.of(target.grantWrite(0, size).descriptor()), 0, source, 0, size);

      assertEquals(-1, source.memory().mismatch(target.memory()));
      write.await(PATIENCE);
    }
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
