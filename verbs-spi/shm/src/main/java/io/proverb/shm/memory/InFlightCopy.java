package io.proverb.shm.memory;

import java.util.function.LongPredicate;

/**
 * A peer that was found in the middle of a copy.
 *
 * @param mayStillShow whether the peer may still be in the copy that a mark stood for
 * @param mark the queue pair's number above the key
 */
public record InFlightCopy(LongPredicate mayStillShow, long mark) {
  public static long mark(int number, int key) {
    return (long) number << 32 | Integer.toUnsignedLong(key);
  }

  public static int numberOf(long mark) {
    return (int) (mark >>> 32);
  }

  public int key() {
    return (int) mark;
  }

  public boolean isInside() {
    return mayStillShow.test(mark);
  }
}
