package io.proverb.core.shard;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Timers by deadline, as a binary heap whose entries know their place. Equal deadlines fire in the
 * order scheduled.
 */
final class TimerHeap {
  private final List<Entry> heap = new ArrayList<>();
  private long scheduled;

  static final class Entry {
    private final Runnable action;
    private long deadlineNs;
    private long order;
    private int index = -1;

    private Entry(Runnable action) {
      this.action = action;
    }

    boolean isQueued() {
      return index >= 0;
    }

    private boolean isBefore(Entry other) {
      return deadlineNs == other.deadlineNs
          ? order < other.order
          : deadlineNs - other.deadlineNs < 0;
    }
  }

  Entry entry(Runnable action) {
    return new Entry(action);
  }

  void put(Entry entry, long deadlineNs) {
    entry.deadlineNs = deadlineNs;
    entry.order = scheduled++;
    if (!entry.isQueued()) {
      entry.index = heap.size();
      heap.add(entry);
    }
    settle(entry, entry.index);
  }

  void remove(Entry entry) {
    if (entry.isQueued()) {
      int hole = entry.index;
      Entry last = heap.removeLast();
      entry.index = -1;
      if (hole < heap.size()) {
        settle(last, hole);
      }
    }
  }

  @Nullable Runnable takeDue(long nowNs) {
    if (untilNext(nowNs) > 0) {
      return null;
    }
    Entry due = heap.getFirst();
    remove(due);
    return due.action;
  }

  long untilNext(long nowNs) {
    return heap.isEmpty() ? Shard.FOREVER : Math.max(0, heap.getFirst().deadlineNs - nowNs);
  }

  /** Moves {@code entry} from {@code start}, up or down, to where it belongs. */
  private void settle(Entry entry, int start) {
    int at = start;
    while (at > 0 && entry.isBefore(heap.get((at - 1) / 2))) {
      place(heap.get((at - 1) / 2), at);
      at = (at - 1) / 2;
    }
    for (int child; (child = 2 * at + 1) < heap.size(); at = child) {
      if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
        child++;
      }
      if (!heap.get(child).isBefore(entry)) {
        break;
      }
      place(heap.get(child), at);
    }
    place(entry, at);
  }

  private void place(Entry entry, int index) {
    heap.set(index, entry);
    entry.index = index;
  }
}
