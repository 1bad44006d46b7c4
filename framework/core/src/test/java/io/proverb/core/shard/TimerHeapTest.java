package io.proverb.core.shard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimerHeapTest {
  @Test
  void shouldFireInOrderAcrossTheWrapOfTheClockAfterAnyChanges() {
    var random = new Random(1);
    var heap = new TimerHeap();
    long info = Long.MAX_VALUE - 500;
    List<Integer> fired = new ArrayList<>();
    List<TimerHeap.Entry> entries =
        IntStream.range(0, 200).mapToObj(i -> heap.entry(() -> fired.add(i))).toList();
    Map<Integer, Integer> delays = new LinkedHashMap<>();
    for (int change = 0; change < 2000; change++) {
      int timer = random.nextInt(entries.size());
      delays.remove(timer);
      if (random.nextInt(4) == 0) {
        heap.remove(entries.get(timer));
      } else {
        delays.put(timer, random.nextInt(1000));
        heap.put(entries.get(timer), info + delays.get(timer));
      }
    }

    assertNull(heap.takeDue(info + Collections.min(delays.values()) - 1));
    for (Runnable due; (due = heap.takeDue(info + 1000)) != null; ) {
      due.run();
    }

    assertEquals(
        delays.keySet().stream().sorted(Comparator.comparing(delays::get)).toList(), fired);
  }
}
