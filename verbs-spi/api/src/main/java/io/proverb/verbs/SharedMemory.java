package io.proverb.verbs;

import java.lang.foreign.MemorySegment;

/**
 * Memory that both ends of a connection load from and store to directly: a {@link SharedRegion} at
 * its owner, or the result of {@link QueuePair#map} at the peer. The other end may change any byte
 * at any time, so read each value once and check it.
 *
 * <p>Only {@link #close} belongs to the reactor. Any thread may call the other methods at any time,
 * with no lock. Offsets count from the start of {@link #memory}, and one outside it is an {@code
 * IllegalArgumentException}.
 *
 * <p>The bytes stay as they are, and have no other use, until <em>both</em> ends have closed or
 * died. So what an end stored can still be read after it was killed. An end must not store to the
 * memory after its own close.
 */
public interface SharedMemory extends AutoCloseable {
  /** The memory. It reads as zeros until it is written. */
  MemorySegment memory();

  /**
   * Gives pages to a range, for both ends, so that using it can never fault. Bytes that it has
   * already are kept. Either end may do this, and one must before the range is first used: a page
   * that is touched without it is still supplied, but a shortage then cannot be reported. It costs
   * a system call, and no descriptor or mapping. Does nothing after close.
   *
   * @throws VerbsException {@code NO_RESOURCES}
   */
  void commit(long offset, long length) throws VerbsException;

  /**
   * Zeroes a range for both ends, and returns its whole pages to the system. They need {@link
   * #commit} before their next use. Does nothing after close.
   */
  void discard(long offset, long length);

  /**
   * Sleeps until {@link #wake} or the timeout, unless the 32-bit word at {@code offset} differs
   * from {@code expected}. Comparing and falling asleep are one atomic step. It may return early,
   * and allocates nothing after a thread's first call.
   *
   * <p>Neither an interrupt, a close nor the peer's death ends the sleep: whoever learns of those
   * changes the word and wakes it. A virtual thread would block its carrier.
   *
   * @param offset a multiple of 4
   * @param expected in native byte order. Avoid 0, which is what the word becomes when the memory
   *     is freed under a thread that is just about to sleep
   * @param timeoutNs the longest sleep, or {@link Long#MAX_VALUE} for no limit
   */
  void await(long offset, int expected, long timeoutNs);

  /** Wakes all threads, at either end, that sleep on the word at {@code offset}. */
  void wake(long offset);

  /** Gives up this end's use of the memory. Wake this end's sleepers first. */
  @Override
  void close();
}
