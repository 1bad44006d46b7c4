package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.ring.Ring;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RingTest extends TwoHosts {
  @Test
  void shouldNeverMistakeOldPayloadForAnEntry() {
    Random random = new Random(1);
    for (int message = 0; message < 8 * Ring.LINES; message++) {

      long decoy = Ring.header(Ring.INLINE, receiver.queuePair.number(), 4096);
      for (int i = 0; i < 80; i++) {
        sender.memory().setAtIndex(JAVA_LONG, i, decoy);
      }
      int length = random.nextInt(640);
      receiver.receive(message, 0, 640);
      sender.send(message, 0, length);
      assertTrue(sender.poll().succeeded());
      assertEquals(length, receiver.poll().length());
      assertEquals(
          -1, MemorySegment.mismatch(sender.memory(), 0, length, receiver.memory(), 0, length));
      assertNull(receiver.poll());
    }
    assertNull(receiver.ended);
  }

  @Test
  void shouldCompleteSendsPastAFullRingInOrder() {
    int count = 6000;
    sendNumbers(count);

    for (int i = 0; i < count; i++) {
      assertReceives(i);
    }
    assertNull(receiver.poll());
  }

  @Test
  void shouldDeliverSendsPastAFullRingAfterTheSenderHasGone() {
    int count = 6000;
    sendNumbers(count);
    left.close();

    receiver.awaitEnded();
    for (int i = 0; i < count; i++) {
      assertReceives(i);
    }
    assertEquals(CompletionStatus.FLUSHED, receiver.next().status());
  }

  private void sendNumbers(int count) {
    for (int i = 0; i <= count; i++) {
      receiver.receive(i, 128L * i, 128);
    }
    for (int i = 0; i < count; i++) {
      sender.memory().set(JAVA_LONG, 0, i);
      sender.send(i, 0, 8 + i % 100);
      assertTrue(sender.poll().succeeded());
    }
  }

  private void assertReceives(int number) {
    assertEquals(8 + number % 100, receiver.next().length());
    assertEquals(number, receiver.memory().get(JAVA_LONG, 128L * number));
  }

  @Test
  void shouldHoldInlineSendsInOrderWhileTheRingOfAnOlderPeerIsFull() throws VerbsException {
    Raw.putLong(right.device.heap().address() + HeapLayout.FEATURES, 0);
    List<Endpoint> pair = Endpoint.pair(left, right, BUFFER_BYTES);
    sender = pair.getFirst();
    receiver = pair.getLast();
    int count = 2000;
    for (int i = 0; i < count; i++) {
      receiver.receive(i, 512L * i, 512);
    }
    MemorySegment scratch = MemorySegment.ofArray(new long[60]);
    for (int i = 0; i < count; i++) {
      scratch.fill((byte) i);
      sender.queuePair.post(
          new SendRequest().send(i).addInline(scratch, 0, 300 + i % 180).signalled());
    }
    int completed = 0;
    while (sender.poll() != null) {
      completed++;
    }
    assertTrue(completed > 0 && completed < count, "completed " + completed);

    for (int i = completed; i < count; i++) {
      assertEquals(i, sender.next().id());
    }
    for (int i = 0; i < count; i++) {
      int length = receiver.next().length();
      assertEquals(300 + i % 180, length);
      assertEquals(
          -1,
          scratch
              .fill((byte) i)
              .asSlice(0, length)
              .mismatch(receiver.memory().asSlice(512L * i, length)));
    }
  }

  @Test
  void shouldFindACompletionBehindEntriesForAnotherQueue() throws VerbsException {
    List<Endpoint> other = Endpoint.pair(left, right, 64);
    for (int i = 0; i < 10; i++) {
      other.getLast().receive(i, 0, 64);
      other.getFirst().send(i, 0, 64);
    }
    receiver.receive(77, 0, 64);
    sender.send(0, 0, 64);

    assertEquals(77, receiver.poll().id());
  }

  @Test
  void shouldConnectTwoQueuePairsOfOneDriver() throws VerbsException {
    List<Endpoint> pair = Endpoint.pair(left, left, 4096);
    pair.getFirst().memory().setString(0, "self");
    pair.getLast().receive(1, 0, 4096);
    pair.getFirst().send(2, 0, 4096);

    assertEquals(4096, pair.getLast().next().length());
    assertEquals("self", pair.getLast().memory().getString(0));
  }

  @Test
  void shouldDeliverCompletedSendsAfterTheSendersDriverHasClosed() {
    receiver.receive(1, 0, 64);
    sender.send(2, 0, 64);
    left.close();

    assertEquals(VerbsException.Reason.DISCONNECTED, receiver.awaitEnded().reason());
    assertEquals(CompletionStatus.SUCCESS, receiver.next().status());
  }

  @Test
  void shouldAllocateNothingInSteadyTraffic() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    SendRequest request = new SendRequest();
    MemorySegment heap = MemorySegment.ofArray(new byte[2048]);
    long least = Long.MAX_VALUE;
    // Linking and compiling allocate now and then, so one clean round is what counts.
    for (int round = 0; round < 50 && least > 0; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 2000; i++) {
        exchange(request, heap, i);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertEquals(0, least);
  }

  /** A write, a read, and a send that is small or large, held or not, and may ring the doorbell. */
  private void exchange(SendRequest request, MemorySegment heap, int i) {
    long address = receiver.buffer.address();
    int key = receiver.buffer.remoteKey();
    boolean held = i % 3 == 0;
    if (i % 5 == 0) {
      receiver.completions.arm(Thread::onSpinWait);
    }
    sender.queuePair.post(request.write(0, address, key).addInline(heap, 0, 2048));
    sender.queuePair.post(request.read(0, address, key).add(sender.buffer, 0, 2048));
    if (!held) {
      receiver.receive(i, 0, 2048);
    }
    sender.queuePair.post(request.send(i).addInline(heap, 0, i % 2 == 0 ? 64 : 2048).signalled());
    if (held) {
      receiver.receive(i, 0, 2048);
    }
    assertTrue(sender.poll().succeeded() && receiver.poll().succeeded());
  }
}
