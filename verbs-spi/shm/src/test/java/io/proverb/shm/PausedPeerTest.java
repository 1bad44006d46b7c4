package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.shm.ring.RingReader;
import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The peer is stopped by a signal in the middle of a copy, loses its right, and is let go on. */
class PausedPeerTest {
  private static final int BYTES = ChildMain.COPY_BYTES;

  private final TestReactor reactor = new TestReactor();
  @TempDir private Path temporary;
  private Host host;
  private Child child;
  private Endpoint endpoint;

  private void start(String mode) throws IOException {
    host = new Host(reactor);
    child = new Child(temporary, mode);
    endpoint = host.connect(child.port(), BYTES);
  }

  @AfterEach
  void close() {
    child.close();
    host.close();
    reactor.close();
  }

  @Test
  void shouldKeepALateWriteOutOfAClosedWindow() throws Exception {
    start("write");
    MemoryRegion region = endpoint.domain.allocate(BYTES + 8, Access.LOCAL);
    region.memory().set(JAVA_LONG, BYTES, 42);
    MemoryWindow window = endpoint.domain.createWindow(region, 0, BYTES, Access.REMOTE_WRITE);
    pauseInCopyTo(window.address(), window.remoteKey());

    window.close();

    assertUntouchedAfterResuming(region.memory().asSlice(0, BYTES));
    assertEquals(42, region.memory().get(JAVA_LONG, BYTES));
    assertTrue(endpoint.awaitEnded().getMessage().contains("revoked"));
  }

  @Test
  void shouldKeepALateSendOutOfAFlushedReceive() throws Exception {
    start("send");
    for (int i = 0; i < Endpoint.DEPTH; i++) {
      endpoint.receive(i, 0, BYTES);
    }
    pauseInCopyTo(0, 0);

    endpoint.queuePair.disconnect();

    assertUntouchedAfterResuming(endpoint.memory());
  }

  @Test
  void shouldReuseAClosedRegionOnlyOnceThePeerIsOutOfIt() throws Exception {
    start("write");
    long address = closeRegionUnderPausedPeer();

    MemoryRegion next = endpoint.domain.allocate(BYTES, Access.LOCAL);
    assertNotEquals(address, next.address());
    assertUntouchedAfterResuming(next.memory());

    MemoryRegion reused = endpoint.domain.allocate(BYTES, Access.LOCAL);
    assertEquals(address, reused.address());
    assertZero(reused.memory());
  }

  private long closeRegionUnderPausedPeer() throws Exception {
    MemoryRegion region = endpoint.domain.allocate(BYTES, Access.REMOTE_WRITE);
    long address = region.address();
    pauseInCopyTo(address, region.remoteKey());
    region.close();
    WeakReference<?> segment = new WeakReference<>(region.memory().scope());
    region = null;
    reactor.runUntil(
        "the segment to be collected",
        () -> {
          System.gc();
          return segment.refersTo(null);
        });
    return address;
  }

  private void pauseInCopyTo(long address, int key) throws Exception {
    endpoint.memory().set(JAVA_LONG, 0, address);
    endpoint.memory().set(JAVA_INT, 8, key);
    endpoint.send(0, 0, 12);
    assertTrue(endpoint.next().succeeded());
    RingReader ring = endpoint.channel().reader();
    for (int attempt = 0; attempt < 100; attempt++) {
      reactor.runUntil("a copy", () -> ring.mark() != 0);
      child.signal("STOP");
      reactor.runUntil("the peer to stop", child::isStopped);
      if (ring.mark() != 0) {
        return;
      }
      child.signal("CONT");
    }
    throw new AssertionError("the peer never stopped inside a copy");
  }

  private void assertUntouchedAfterResuming(MemorySegment memory) throws Exception {
    memory.fill((byte) 0);
    child.signal("CONT");
    String status = child.line();
    assertTrue(Set.of("REMOTE_ACCESS", "RETRY_EXCEEDED", "FLUSHED").contains(status), status);
    assertZero(memory);
  }

  private static void assertZero(MemorySegment memory) {
    assertEquals(-1, memory.mismatch(MemorySegment.ofArray(new byte[BYTES])));
  }
}
