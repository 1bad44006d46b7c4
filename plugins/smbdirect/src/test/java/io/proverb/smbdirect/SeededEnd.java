package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.MessageConnection;
import io.proverb.Transfer;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** One application of a {@link SeededRun}, which remembers what it has sent. */
final class SeededEnd {
  static final int LONGEST = 128 * 1024;
  private static final byte[] BYTES = Frames.pattern(2 * LONGEST);
  private static final int BLOCK = 64;
  private static final int BLOCKS = 32;
  private static final int AREA = BLOCK * BLOCKS;
  private static final ByteBuffer INCOMING = ByteBuffer.allocate(LONGEST + 1);

  private record Sent(int offset, int length, int writesBefore) {}

  private interface Attempt {
    boolean succeeds() throws IOException;
  }

  final Simulation.Host host;

  /** Whether it reads nothing until the run is over. */
  final boolean deaf;

  MessageConnection connection;

  private final SplittableRandom random;
  private final PoolSpy spy = new PoolSpy(new SmbDirect());
  private final Deque<Sent> undelivered = new ArrayDeque<>();
  private final List<Transfer> reads = new ArrayList<>();
  private final List<Transfer> writes = new ArrayList<>();
  private final Map<String, Integer> signalsAtRefusal = new HashMap<>();
  private SimulatedQueuePair queuePair;

  /** Three areas: the start of {@link #BYTES}, what the peer writes, and what this end reads. */
  private DirectBuffer memory;

  private BufferDescriptor readable;
  private BufferDescriptor writable;

  SeededEnd(Simulation sim, SplittableRandom random) {
    this.random = random;
    deaf = random.nextInt(4) == 0;
    host = sim.addHost(spy);
    host.provider().onQueuePair(made -> queuePair = made);
  }

  void openMemory() throws IOException {
    memory = connection.allocate(3 * AREA);
    MemorySegment.copy(MemorySegment.ofArray(BYTES), 0, memory.memory(), 0, AREA);
    readable = memory.grantRead(0, AREA).descriptor();
    writable = memory.grantWrite(AREA, AREA).descriptor();
  }

  void trySend() throws IOException {
    int fragment = Integer.parseInt(connection.path().negotiated().get("max-send-size")) - 24;
    int length =
        switch (random.nextInt(6)) {
          case 0 -> Math.max(1, fragment * (1 + random.nextInt(3)) + random.nextInt(-1, 2));
          case 1 -> 1 + random.nextInt(Math.min(LONGEST, 100 * fragment));
          default -> 1 + random.nextInt(2 * fragment);
        };
    trySend(length);
  }

  void trySend(int length) throws IOException {
    int offset = random.nextInt(LONGEST);
    if (attempt(
        "signalWritable", () -> connection.trySend(ByteBuffer.wrap(BYTES, offset, length)))) {
      undelivered.add(new Sent(offset, length, writes.size()));
    }
  }

  /** What arrives is the next message that the peer sent, and follows the writes before it. */
  boolean tryReceive(SeededEnd peer) throws IOException {
    if (!attempt("signalReadable", () -> connection.tryReceive(INCOMING.clear()) > 0)) {
      return false;
    }
    Sent sent = peer.undelivered.remove();
    assertEquals(ByteBuffer.wrap(BYTES, sent.offset(), sent.length()), INCOMING.flip());
    assertHolds(AREA, sent.writesBefore());
    return true;
  }

  /** What was refused succeeds only after its signal, for which a blocked caller would wait. */
  private boolean attempt(String signal, Attempt attempt) throws IOException {
    int before = spy.calls(signal);
    if (!attempt.succeeds()) {
      signalsAtRefusal.put(signal, before);
      return false;
    }
    assertNotEquals(
        signalsAtRefusal.remove(signal), (Integer) spy.calls(signal), signal + " was lost");
    return true;
  }

  private void assertHolds(int area, int blocks) {
    MemorySegment expected = MemorySegment.ofArray(BYTES).asSlice(0, blocks * BLOCK);
    assertEquals(-1, expected.mismatch(memory.memory().asSlice(area, blocks * BLOCK)));
  }

  void startTransfer(SeededEnd peer) throws IOException {
    if (random.nextBoolean() && writes.size() < BLOCKS) {
      int offset = writes.size() * BLOCK;
      writes.add(connection.startWrite(split(peer.writable), offset, memory, offset, BLOCK));
    } else if (reads.size() < BLOCKS) {
      int offset = reads.size() * BLOCK;
      reads.add(
          connection.startRead(split(peer.readable), offset, memory, 2 * AREA + offset, BLOCK));
    }
  }

  private List<BufferDescriptor> split(BufferDescriptor whole) {
    List<BufferDescriptor> pieces = new ArrayList<>();
    for (int done = 0, length; done < AREA; done += length) {
      length = Math.min(AREA - done, 1 + random.nextInt(BLOCK));
      pieces.add(new BufferDescriptor(whole.address() + done, whole.token(), length));
    }
    return pieces;
  }

  /** With the fabric at rest, a message that is still under way must be waiting for this reader. */
  void checkProgress(SeededEnd peer) {
    if (!isClosed() && !peer.undelivered.isEmpty() && peer.hasRoomForKeepalives()) {
      assertThrows(
          IllegalArgumentException.class,
          () -> connection.tryReceive(ByteBuffer.allocate(0)),
          "a message is stuck");
    }
  }

  /** A slot is taken for each request on the send queue, which may also hold negotiation's. */
  void checkSlots() {
    if (queuePair.isFailed()) {
      return;
    }
    int unslotted = queuePair.outstandingSends() - spy.taken("send");
    assertTrue(unslotted == 0 || unslotted == 1, "a send slot was lost, or freed too soon");
    assertTrue(spy.taken("receive") >= queuePair.postedReceives(), "a posted buffer is free");
  }

  void checkTransfers(boolean mayHaveFailed, boolean local) throws IOException {
    if (!mayHaveFailed) {
      assertTrue(transfersAreDone(), "a transfer is stuck");
      for (Transfer transfer : Stream.concat(reads.stream(), writes.stream()).toList()) {
        transfer.await();
      }
      assertHolds(2 * AREA, reads.size());
      if (!queuePair.isFailed()) {
        assertTrue(local || spy.taken("send") == 0, "a send slot was lost");
        assertEquals(queuePair.postedReceives(), spy.taken("receive"), "a buffer was lost");
      }
    }
  }

  boolean transfersAreDone() {
    return Stream.concat(reads.stream(), writes.stream()).allMatch(Transfer::isDone);
  }

  /** Whether it is open, and not so far behind with reading that it may stop sending. */
  boolean hasRoomForKeepalives() {
    return !isClosed()
        && connection.status().counters().getOrDefault("unread-bytes", 0L) < LONGEST * 3 / 2;
  }

  int undelivered() {
    return undelivered.size();
  }

  boolean isClosed() {
    return connection != null && !connection.isOpen();
  }

  void close() {
    if (connection != null) {
      connection.close();
    }
  }
}
