package io.proverb;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Looks at a stream's bytes where they arrived, with no copy. */
@FunctionalInterface
public interface InPlaceReader {
  /**
   * Takes some of the {@code length} bytes at {@code offset}. The memory is read-only and is lent
   * for this call alone. A faulty peer can change it at any time, so read each value once.
   *
   * <p>The bytes may stop short of what has arrived, where a ring wraps. So a reader that needs a
   * whole record copies the part that it was given, and takes it.
   *
   * @return how many bytes it took, from 0 to {@code length}; the rest stay first in line, as all
   *     do after an exception
   */
  int read(MemorySegment memory, long offset, int length) throws IOException;
}
