package io.proverb.shm.memory;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The free ranges of a heap. Hands out the lowest that fits, which keeps page tables small. */
final class Extents {
  static final long NONE = -1;

  private final TreeMap<Long, Long> lengthByOffset = new TreeMap<>();

  /** The offset of a range that is now in use, or {@link #NONE}. */
  long take(long length) {
    var ranges = lengthByOffset.entrySet().iterator();
    while (ranges.hasNext()) {
      Map.Entry<Long, Long> range = ranges.next();
      long offset = range.getKey();
      long found = range.getValue();
      if (found >= length) {
        ranges.remove();
        if (found > length) {
          lengthByOffset.put(offset + length, found - length);
        }
        return offset;
      }
    }
    return NONE;
  }

  void give(long offset, long length) {
    Long after = lengthByOffset.remove(offset + length);
    long end = offset + length + (after == null ? 0 : after);
    Map.Entry<Long, Long> before = lengthByOffset.lowerEntry(offset);
    boolean joins = before != null && before.getKey() + before.getValue() == offset;
    long start = joins ? Objects.requireNonNull(before).getKey() : offset;
    lengthByOffset.put(start, end - start);
  }
}
