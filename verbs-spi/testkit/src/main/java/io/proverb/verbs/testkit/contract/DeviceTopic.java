package io.proverb.verbs.testkit.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Providers, devices and memory, with no connection. */
abstract class DeviceTopic extends Topic {
  @Test
  void shouldDescribeItselfConsistently() {
    Device device = rig.device();
    DeviceLimits limits = device.limits();
    assertTrue(rig.provider.name().matches("[a-z][a-z0-9-]*"), rig.provider.name());
    assertFalse(device.name().isBlank());
    assertSame(rig.connecting.devices().getFirst(), rig.connecting.devices().getFirst());
    assertTrue(
        limits.queueDepth() > 0
            && limits.completionQueueDepth() > 0
            && limits.scatterEntries() > 0
            && limits.messageBytes() > 0
            && limits.lockedBytes() > 0,
        limits::toString);
    assertTrue(!has(Capability.INLINE_DATA) || limits.inlineBytes() > 0, limits::toString);
    assertTrue(device.ports().stream().allMatch(port -> port.number() >= 1));
    assertEquals(
        has(Capability.DIRECT_CONNECT), !device.gidsFor(contract().localAddress()).isEmpty());
  }

  @Test
  void shouldAllocateZeroedAlignedMemoryOfExactSizeEvenWhenReused() throws VerbsException {
    ProtectionDomain domain = rig.device().createDomain();
    for (int size : new int[] {1, 5000, 5000, 5000}) {
      try (MemoryRegion region = domain.allocate(size, Access.REMOTE_READ_WRITE)) {
        assertEquals(size, region.memory().byteSize());
        assertEquals(0, region.memory().address() % 4096);
        assertUntouched(region);
        fill(region, 0, size);
      }
    }
  }

  @Test
  void shouldLetAnyThreadUseMemory() throws VerbsException {
    MemoryRegion region = rig.device().createDomain().allocate(64, Access.LOCAL);
    assertArrayEquals(
        CompletableFuture.supplyAsync(() -> fill(region, 0, 64)).join(), bytes(region, 0, 64));
  }

  @Test
  void shouldKeepClosedMemoryAwayFromItsSuccessor() throws VerbsException {
    ProtectionDomain domain = rig.device().createDomain();
    MemoryRegion old = domain.allocate(4096, Access.LOCAL);
    MemorySegment stale = old.memory();
    old.close();
    MemoryRegion successor = domain.allocate(4096, Access.LOCAL);
    try {
      stale.fill((byte) 1);
    } catch (IllegalStateException _) {
      // Refusing the access is as harmless as letting it go nowhere.
    }
    assertUntouched(successor);
  }

  @Test
  void shouldGiveEveryRegionAndWindowItsOwnKey() throws VerbsException {
    ProtectionDomain domain = rig.device().createDomain();
    MemoryRegion first = domain.allocate(4096, Access.REMOTE_READ);
    MemoryRegion second = domain.allocate(4096, Access.REMOTE_READ);
    MemoryWindow window = domain.createWindow(first, 0, 64, Access.REMOTE_READ);
    assertEquals(
        3,
        IntStream.of(first.remoteKey(), second.remoteKey(), window.remoteKey()).distinct().count());
  }

  @Test
  void shouldRefuseSenselessSizes() throws VerbsException {
    ProtectionDomain domain = rig.device().createDomain();
    MemoryRegion region = domain.allocate(4096, Access.LOCAL);
    assertMisuse(() -> domain.allocate(-1, Access.LOCAL));
    assertThrows(
        RuntimeException.class, () -> domain.createWindow(region, 4000, 97, Access.REMOTE_READ));
    assertThrows(
        RuntimeException.class, () -> domain.createWindow(region, -1, 8, Access.REMOTE_READ));
  }

  @Test
  void shouldRefuseWindowOnRegionOfAnotherDomain() throws VerbsException {
    MemoryRegion region = rig.device().createDomain().allocate(4096, Access.LOCAL);
    ProtectionDomain other = rig.device().createDomain();
    assertMisuse(() -> other.createWindow(region, 0, 64, Access.REMOTE_READ));
  }

  @Test
  void shouldReportNoResourcesForImpossibleAllocationAndCarryOn() throws VerbsException {
    ProtectionDomain domain = rig.device().createDomain();
    assertFails(VerbsException.Reason.NO_RESOURCES, () -> domain.allocate(1L << 60, Access.LOCAL));
    assertUntouched(domain.allocate(64, Access.LOCAL));
  }

  @Test
  void shouldMakeEmptyCompletionQueueWithinTheLimit() throws VerbsException {
    CompletionQueue queue = rig.device().createCompletionQueue(10);
    assertTrue(queue.capacity() >= 10);
    assertEquals(0, queue.poll(Completion.batch(2)));
    int limit = rig.device().limits().completionQueueDepth();
    if (limit < Integer.MAX_VALUE) {
      assertFails(
          VerbsException.Reason.UNSUPPORTED, () -> rig.device().createCompletionQueue(limit + 1));
    }
  }

  @Test
  void shouldRefuseWhatItsCapabilitiesLeaveOut() throws VerbsException {
    End end = rig.end(rig.device());
    ProtectionDomain other = rig.device().createDomain();
    if (has(Capability.SHARED_REGIONS)) {
      assertEquals(End.BUFFER_BYTES, other.share(end.buffer, Access.LOCAL).memory().byteSize());
    } else {
      assertFails(VerbsException.Reason.UNSUPPORTED, () -> other.share(end.buffer, Access.LOCAL));
    }
    if (!has(Capability.SHARED_MEMORY)) {
      assertFails(VerbsException.Reason.UNSUPPORTED, () -> other.reserve(4096, Access.LOCAL));
    }
    if (!has(Capability.DIRECT_CONNECT)) {
      GidEntry entry =
          new GidEntry(1, 0, Gid.of(contract().localAddress()), GidEntry.Type.OTHER, 0, 1024);
      assertFails(VerbsException.Reason.UNSUPPORTED, () -> end.attach(entry));
    }
  }
}
