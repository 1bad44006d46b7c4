package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.settings.Settings;
import io.proverb.shm.memory.Heap;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.Access;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.Route;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ResourceTest extends TwoHosts {
  private static final int CONNECTIONS = Integer.getInteger("proverb.shm.connections", 1000);

  @Test
  void shouldSpendNoDescriptorOrMappingOnAConnection() throws IOException {
    Queue<ConnectRequest> requests = new ArrayDeque<>();
    Acceptor acceptor = right.driver.listen(Host.loopback(0), Settings.DEFAULTS, requests::add);
    int descriptors = descriptors();
    long mappings = mappings();
    Counter counter = new Counter();
    for (int i = 1; i <= CONNECTIONS; i++) {
      Route route = left.resolve(acceptor.address());
      counter.equip(route, sender.completions);
      route.connect(Host.PARAMETERS);
      reactor.runUntil("a request", () -> !requests.isEmpty());
      counter.equip(requests.element(), receiver.completions);
      requests.remove().accept(Host.PARAMETERS);
    }
    reactor.runUntil("every connection", () -> counter.established == 2 * CONNECTIONS);
    reactor.runUntil("the control sockets to close", () -> descriptors() <= descriptors);
    assertTrue(mappings() <= mappings);

    left.close();
    reactor.runUntil("every end", () -> counter.ended == CONNECTIONS);
  }

  @Test
  void shouldMapAPeersHeapOnceForAllDriversOfTheProcess() throws VerbsException {
    try (Host third = new Host(reactor)) {
      Endpoint other = Endpoint.pair(third, right, 64).getFirst();
      assertSame(sender.channel().peerHeap(), other.channel().peerHeap());
    }
    receiver.receive(1, 0, 4096);
    sender.send(2, 0, 4096);
    assertTrue(receiver.next().succeeded());
  }

  @Test
  void shouldKeepAStaleSegmentAwayFromLaterRegions() throws VerbsException {
    MemoryRegion closed = sender.domain.allocate(4096, Access.LOCAL);
    MemorySegment stale = closed.memory().asSlice(8);
    closed.close();
    closed = null;
    System.gc();
    MemoryRegion fresh = sender.domain.allocate(4096, Access.LOCAL);

    stale.set(JAVA_LONG, 0, -1);

    assertEquals(0, fresh.memory().get(JAVA_LONG, 8));
  }

  @Test
  void shouldSurviveUseOfASegmentLongAfterItsDriverClosed() {
    MemorySegment stale = sender.memory();
    left.close();
    left = right;
    sender = null;
    reactor.runOnce(0);
    System.gc();

    stale.set(JAVA_LONG, 0, 7);

    assertEquals(7, stale.get(JAVA_LONG, 0));
  }

  @Test
  void shouldReturnPagesAtCloseAndAddressesWhenTheyRunOut() throws IOException {
    Heap heap = left.device.heap();
    Path file = Path.of("/proc/self/fd/" + heap.file().descriptor());
    long blocks = blocks(file);
    MemoryRegion region = sender.domain.allocate(32 << 20, Access.LOCAL);
    assertTrue(blocks(file) >= blocks + (32 << 20) / 512);
    region.close();
    assertEquals(blocks, blocks(file));

    List<MemorySegment> stale = new ArrayList<>();
    for (long total = 0; total < 2 * HeapLayout.MAX_BYTES; total += 1L << 30) {
      try (SharedRegion next = sender.domain.reserve(1L << 30, Access.LOCAL)) {
        stale.add(next.memory());
      }
    }
    assertEquals(128, stale.size());
    assertEquals(1 << 20, sender.domain.allocate(1 << 20, Access.LOCAL).memory().byteSize());
  }

  @Test
  void shouldNotRepeatAKeySoon() throws VerbsException {
    Set<Integer> keys = new HashSet<>();
    for (int i = 0; i < 50_000; i++) {
      try (MemoryWindow window =
          sender.domain.createWindow(sender.buffer, 0, 1, Access.REMOTE_READ)) {
        assertTrue(keys.add(window.remoteKey()));
      }
    }
  }

  private static int descriptors() {
    return new File("/proc/self/fd").list().length;
  }

  private static long mappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:proverb"))
        .count();
  }

  static long blocks(Path link) throws IOException {
    String path = link.toString().replace("self", Long.toString(ProcessHandle.current().pid()));
    return Long.parseLong(
        new ProcessBuilder("stat", "-L", "-c", "%b", path).start().inputReader().readLine());
  }

  private static final class Counter implements QueuePairListener {
    private int established;
    private int ended;

    void equip(ConnectionId connection, CompletionQueue completions) throws VerbsException {
      ProtectionDomain domain = connection.device().createDomain();
      domain.allocate(4096, Access.LOCAL);
      connection.createQueuePair(
          domain, new QueuePairConfig(completions, new QueueCapacity(4, 4, 1, 0)), this);
    }

    @Override
    public void onEstablished(ConnectParameters peer) {
      established++;
    }

    @Override
    public void onEnded(VerbsException cause) {
      ended++;
    }
  }
}
