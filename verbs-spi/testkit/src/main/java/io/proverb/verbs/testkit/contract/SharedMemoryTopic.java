package io.proverb.verbs.testkit.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Regions that a peer maps. The server owns the region, and the client maps it. */
@SuppressWarnings("NullAway.Init")
abstract class SharedMemoryTopic extends Topic {
  private static final int PAGE = 4096;
  private static final int SIZE = 16 * PAGE;

  private SharedRegion region;

  @BeforeEach
  final void reserve() throws VerbsException {
    require(Capability.SHARED_MEMORY);
    connect();
    client.sendTo(server);
    region = server.domain.reserve(SIZE, Access.REMOTE_WRITE);
  }

  private SharedMemory map(long offset, long length) throws VerbsException {
    return client.queuePair().map(region.address() + offset, region.remoteKey(), length);
  }

  @Test
  void shouldShowEachEndTheStoresOfTheOther() throws VerbsException {
    SharedMemory mapped = map(PAGE + 8, 64);
    mapped.commit(0, 64);
    assertEquals(SIZE, region.memory().byteSize());
    assertEquals(0, region.memory().address() % PAGE);
    assertEquals(64, mapped.memory().byteSize());
    assertEquals(0, mapped.memory().get(JAVA_LONG, 0));

    mapped.memory().set(JAVA_LONG, 0, 11);
    region.memory().set(JAVA_LONG, PAGE + 16, 12);
    region.commit(0, SIZE);

    assertEquals(11, region.memory().get(JAVA_LONG, PAGE + 8));
    assertEquals(12, mapped.memory().get(JAVA_LONG, 8));
  }

  @Test
  void shouldTakeRdmaWritesAndSourceSends() throws VerbsException {
    region.commit(0, PAGE);
    byte[] written = fill(client.buffer, 0, 100);
    client.run(
        new SendRequest()
            .write(1, region.address(), region.remoteKey())
            .add(client.buffer, 0, 100));
    client.sendTo(server);
    client.receive(2, 200, 100);
    server.run(new SendRequest().send(3).add(region, 0, 100));
    client.awaitSuccess(2);

    assertArrayEquals(written, bytes(client.buffer, 200, 100));
  }

  @Test
  void shouldZeroExactlyTheDiscardedRangeForBothEnds() throws VerbsException {
    SharedMemory mapped = map(0, SIZE);
    region.commit(0, SIZE);
    byte[] expected = fill(region, 0, SIZE);

    mapped.discard(100, 3 * PAGE);
    mapped.commit(0, SIZE);

    Arrays.fill(expected, 100, 100 + 3 * PAGE, (byte) 0);
    assertArrayEquals(expected, bytes(region, 0, SIZE));
  }

  @Test
  void shouldKeepBytesForMappingThatOutlivesTheirOwner() throws VerbsException {
    SharedMemory mapped = map(0, SIZE);
    region.commit(0, SIZE);
    byte[] stored = fill(region, 0, SIZE);

    region.close();
    region.discard(0, SIZE);
    SharedRegion successor = server.domain.reserve(SIZE, Access.LOCAL);
    successor.commit(0, SIZE);
    assertUntouched(successor);
    successor.memory().fill((byte) 1);
    server.expectSilence();
    rig.listening.close();
    client.close();
    client.domain.close();

    assertArrayEquals(stored, mapped.memory().toArray(JAVA_BYTE));
  }

  @Test
  void shouldRefuseToMapWhatWasNotSharedAndCarryOn() throws VerbsException {
    SharedRegion foreign = server.device.createDomain().reserve(SIZE, Access.REMOTE_WRITE);
    MemoryRegion plain = server.domain.allocate(SIZE, Access.REMOTE_READ_WRITE);
    for (MemoryRegion other : List.of(foreign, plain)) {
      assertViolation(() -> client.queuePair().map(other.address(), other.remoteKey(), 8));
    }
    assertViolation(() -> map(-8, 16));
    assertViolation(() -> map(SIZE - 8, 16));
    assertViolation(() -> map(8, Long.MAX_VALUE));
    region.close();
    assertViolation(() -> map(0, 8));

    client.sendTo(server);
  }

  @Test
  void shouldRefuseToMapOnceDisconnected() {
    server.queuePair().disconnect();
    client.awaitEnded();

    assertFails(VerbsException.Reason.DISCONNECTED, () -> map(0, 8));
  }

  @Test
  void shouldRefuseOffsetsOutsideTheMemory() throws VerbsException {
    for (SharedMemory memory : List.of(map(0, SIZE), region)) {
      assertThrows(IllegalArgumentException.class, () -> memory.commit(SIZE - 1, 2));
      assertThrows(IllegalArgumentException.class, () -> memory.discard(-1, 2));
      assertThrows(IllegalArgumentException.class, () -> memory.await(SIZE, 1, 0));
      assertThrows(IllegalArgumentException.class, () -> memory.wake(SIZE));
    }
  }

  @Test
  void shouldSleepOnlyWhileTheWordIsAsExpectedAndNoLongerThanAsked() throws VerbsException {
    region.commit(0, PAGE);
    assertTimeoutPreemptively(
        TestReactor.PATIENCE,
        () -> {
          region.await(4, 1, Long.MAX_VALUE);
          region.await(4, 0, 1_000_000);
        });
  }

  @Test
  void shouldWakeEverySleeperFromTheOtherEnd() throws VerbsException {
    SharedMemory mapped = map(PAGE, 64);
    region.commit(PAGE, 64);
    Runnable sleep =
        () -> {
          while (mapped.memory().get(JAVA_INT, 4) == 0) {
            mapped.await(4, 0, Long.MAX_VALUE);
          }
        };
    List<Thread> sleepers =
        List.of(
            Thread.ofPlatform().daemon().start(sleep), Thread.ofPlatform().daemon().start(sleep));
    rig.linger();

    region.memory().set(JAVA_INT, PAGE + 4, 1);
    region.wake(PAGE + 4);

    rig.await("the sleepers to wake", () -> sleepers.stream().noneMatch(Thread::isAlive));
  }

  private static void assertViolation(Executable call) {
    assertFails(VerbsException.Reason.PEER_VIOLATION, call);
  }
}
