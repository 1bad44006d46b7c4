package io.proverb.shm.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Shared memory by address. One constant segment spans everything, so an access compiles to a plain
 * load or store. Callers check any offset that came from a peer, and never use an address after its
 * mapping was closed.
 */
public final class Raw {
  @SuppressWarnings("restricted")
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final VarHandle LONG = JAVA_LONG.varHandle();
  // Plain accesses do without the alignment check.
  private static final VarHandle INT = JAVA_INT.withByteAlignment(1).varHandle();

  private static final VarHandle PLAIN_LONG = JAVA_LONG.withByteAlignment(1).varHandle();

  private Raw() {}

  public static long getLong(long address) {
    return (long) PLAIN_LONG.get(ALL, address);
  }

  public static void putLong(long address, long value) {
    PLAIN_LONG.set(ALL, address, value);
  }

  public static int getInt(long address) {
    return (int) INT.get(ALL, address);
  }

  public static void putInt(long address, int value) {
    INT.set(ALL, address, value);
  }

  public static long acquire(long address) {
    return (long) LONG.getAcquire(ALL, address);
  }

  public static void release(long address, long value) {
    LONG.setRelease(ALL, address, value);
  }

  public static long swap(long address, long value) {
    return (long) LONG.getAndSet(ALL, address, value);
  }

  public static boolean compareAndSet(long address, long expected, long value) {
    return LONG.compareAndSet(ALL, address, expected, value);
  }

  /** Writes to a word without changing it, even while other threads use it. */
  static void touch(long address) {
    var _ = (long) LONG.getAndAdd(ALL, address, 0L);
  }

  /** Whether {@code length} bytes at {@code offset} lie within {@code size}, for any inputs. */
  public static boolean within(long offset, long length, long size) {
    return (offset | length | size) >= 0 && length <= size - offset;
  }
}
