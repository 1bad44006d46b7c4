package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.shm.memory.SharedFile;
import io.proverb.verbs.Access;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class SharedMemoryTest extends TwoHosts {
  private static final int BYTES = 1 << 20;

  private SharedRegion region;
  private long emptyBytes;

  @BeforeEach
  void reserve() throws IOException {
    emptyBytes = heapBytes();
    region = receiver.domain.reserve(BYTES, Access.REMOTE_READ_WRITE);
  }

  @Test
  void shouldHavePagesOnlyWhereEitherEndCommitted() throws IOException {
    SharedMemory mapped = map();
    assertEquals(emptyBytes, heapBytes());
    region.commit(0, SharedFile.PAGE);
    region.memory().set(JAVA_LONG, 8, 7);
    mapped.commit(0, 4L * SharedFile.PAGE);
    assertEquals(emptyBytes + 4L * SharedFile.PAGE, heapBytes());
    assertEquals(7, mapped.memory().get(JAVA_LONG, 8));

    mapped.discard(8, BYTES - 8);
    assertEquals(emptyBytes + SharedFile.PAGE, heapBytes());
    assertEquals(0, region.memory().get(JAVA_LONG, 8));
  }

  @Test
  void shouldKeepTheBytesUntilTheOwnerAndEveryMappingHaveClosed() throws IOException {
    SharedMemory first = map();
    SharedMemory second = sender.queuePair.map(region.address() + 8, region.remoteKey(), 8);
    region.memory().set(JAVA_LONG, 8, 7);
    region.close();
    region.discard(0, BYTES);
    first.close();
    first.close();
    assertEquals(7, second.memory().get(JAVA_LONG, 0));
    assertFails(Reason.PEER_VIOLATION, this::map);

    second.close();
    second.commit(0, 8);
    assertEquals(emptyBytes, heapBytes());
  }

  @Test
  void shouldKeepTheBytesForTheOwnerWhenThePeersDriverCloses() throws IOException {
    map().memory().set(JAVA_LONG, 0, 7);
    left.close();
    assertEquals(7, region.memory().get(JAVA_LONG, 0));
    region.close();
    assertEquals(emptyBytes, heapBytes());
  }

  @Test
  void shouldOutliveTheOwnersDriver() throws VerbsException {
    SharedMemory mapped = map();
    region.memory().set(JAVA_LONG, 0, 7);
    right.close();
    reactor.runUntil("the end", () -> sender.ended != null);
    mapped.commit(0, BYTES);
    assertEquals(7, mapped.memory().get(JAVA_LONG, 0));
    mapped.close();
    assertEquals(0, mapped.memory().get(JAVA_LONG, 0));
  }

  @Test
  void shouldTakeBackAddressesThatAPeerLeftLast() throws VerbsException {
    for (int i = 0; i < 200; i++) {
      SharedRegion next = receiver.domain.reserve(1L << 30, Access.LOCAL);
      try (SharedMemory mapped = sender.queuePair.map(next.address(), next.remoteKey(), 8)) {
        assertEquals(0, mapped.memory().get(JAVA_LONG, 0));
        next.memory().set(JAVA_LONG, 0, 7);
        next.close();
      }
    }
  }

  @Test
  void shouldRefuseWhatIsNotASharedRegionOfThePeersDomainAndCarryOn() throws VerbsException {
    SharedRegion foreign = right.device.createDomain().reserve(BYTES, Access.LOCAL);
    long start = region.address();
    int key = region.remoteKey();
    List<Executable> wrong =
        List.of(
            () -> sender.queuePair.map(foreign.address(), foreign.remoteKey(), 8),
            () -> sender.queuePair.map(receiver.buffer.address(), receiver.buffer.remoteKey(), 8),
            () -> sender.queuePair.map(start, -1, 8),
            () -> sender.queuePair.map(start - 8, key, 8),
            () -> sender.queuePair.map(start + 4, key, 8),
            () -> sender.queuePair.map(start + 8, key, BYTES),
            () -> sender.queuePair.map(start, key, -1));
    wrong.forEach(call -> assertFails(Reason.PEER_VIOLATION, call));

    sender.memory().set(JAVA_LONG, 0, 7);
    sender.queuePair.post(
        new SendRequest().write(0, start, key).add(sender.buffer, 0, 8).signalled());
    assertEquals(CompletionStatus.SUCCESS, sender.next().status());
    assertEquals(7, map().memory().get(JAVA_LONG, 0));

    receiver.queuePair.disconnect();
    assertFails(Reason.DISCONNECTED, this::map);
  }

  @Test
  void shouldCheckOffsetsAndNotSleepOnAChangedWord() throws VerbsException {
    SharedMemory mapped = map();
    assertThrows(IllegalArgumentException.class, () -> mapped.commit(1, BYTES));
    assertThrows(IllegalArgumentException.class, () -> mapped.discard(-1, 1));
    assertThrows(IllegalArgumentException.class, () -> mapped.wake(2));
    assertThrows(IllegalArgumentException.class, () -> region.await(BYTES, 0, 1));
    region.memory().set(JAVA_INT, 0, -2);
    mapped.await(0, -1, Long.MAX_VALUE);
    mapped.await(0, -2, 1000);
  }

  @Test
  void shouldWakeAnotherProcessAndOutliveIt(@TempDir Path temporary) throws IOException {
    try (Child child = new Child(temporary, "share")) {
      Endpoint endpoint = right.connect(child.port(), 64);
      SharedRegion own = endpoint.domain.reserve(BYTES, Access.LOCAL);
      own.commit(0, BYTES);
      endpoint.memory().set(JAVA_LONG, 0, own.address());
      endpoint.memory().set(JAVA_INT, 8, own.remoteKey());
      endpoint.receive(1, 16, 12);
      endpoint.send(2, 0, 12);
      assertEquals(2, endpoint.next().id());
      assertEquals(1, endpoint.next().id());
      SharedMemory theirs =
          endpoint.queuePair.map(
              endpoint.memory().get(JAVA_LONG, 16), endpoint.memory().get(JAVA_INT, 24), 4096);
      own.memory().set(JAVA_INT, 0, 1);
      own.wake(0);
      assertEquals("woken", child.line());
      own.close();
      assertTrue(heapBytes() > emptyBytes + BYTES);

      child.kill();
      endpoint.awaitEnded();
      assertFalse(heapBytes() > emptyBytes + BYTES);
      assertEquals("last words", theirs.memory().getString(0));
    }
  }

  private SharedMemory map() throws VerbsException {
    return sender.queuePair.map(region.address(), region.remoteKey(), BYTES);
  }

  private long heapBytes() throws IOException {
    return 512
        * ResourceTest.blocks(Path.of("/proc/self/fd/" + right.device.heap().file().descriptor()));
  }

  private static void assertFails(Reason reason, Executable call) {
    assertEquals(reason, assertThrows(VerbsException.class, call).reason());
  }
}
