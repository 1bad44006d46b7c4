package io.proverb.shm.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class WaitingRequestsTest {
  /** A negative step removes a request, and any other adds one of that length. */
  @Property(tries = 200)
  void shouldKeepInlineDataIntactWhileItsRingWrapsAndGrows(
      @ForAll List<@IntRange(min = -300, max = 300) Integer> steps) {
    WaitingRequests backlog = new WaitingRequests();
    Queue<MemorySegment> expected = new ArrayDeque<>();
    Random random = new Random(3);
    for (int step : steps) {
      if (step >= 0) {
        byte[] bytes = new byte[step];
        random.nextBytes(bytes);
        expected.add(MemorySegment.ofArray(bytes.clone()));
        backlog.add(
            new SendRequest().send(0).addInline(MemorySegment.ofArray(bytes), 0, step), true);
        Arrays.fill(bytes, (byte) 0);
      } else if (!expected.isEmpty()) {
        SendRequest first = backlog.first();
        assertEquals(
            -1,
            expected.remove().mismatch(first.memory(0).asSlice(first.offset(0), first.length(0))));
        backlog.removeFirst();
      }
    }
    assertEquals(expected.isEmpty(), backlog.isEmpty());
  }
}
