package io.proverb.plugin;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A stream whose cursors are words that both ends share, so that its data path needs no shard.
 *
 * <p>The framework moves all data by loans, <em>outside</em> the shard. One thread at a time has
 * the reading side ({@link #lendReadable}, {@link #consume}, {@link #awaitReadable}) and one the
 * writing side ({@link #lendWritable}, {@link #commit}, {@link #awaitWritable}). Any thread may
 * call {@link #available} and the {@code is}, {@code request} and {@code wake} methods at any time.
 * From outside, the plugin uses its scopes, queues and endpoint only through {@link
 * Endpoint#enter}, which {@code is} and {@code wake} methods must not call. Each side may add to
 * counters and stalls of its own. The other methods run inside the shard, and {@link #close} and
 * {@link #shutdownOutput} never overlap the writing side.
 *
 * <p>The endpoint's scope closes only once no such call is running, so release the shared memory
 * from its {@code onClose}. A failure sets what the two sides see, and then signals the endpoint,
 * which wakes their sleepers. Data and room need a signal only after a {@code request} method. The
 * framework does all spinning.
 */
public interface ConcurrentStream extends LendingStream {
  /** Whether {@link #lendReadable} would give bytes, the end or an error. A few loads. */
  boolean isReadable();

  /** Whether {@link #lendWritable} would give room or an error. A few loads. */
  @Override
  boolean isWritable();

  /**
   * Puts a platform thread to sleep until the stream is readable, the time is up or {@link
   * #wakeReader} is called. It may return early.
   *
   * @param timeoutNs {@link Long#MAX_VALUE} for no limit
   */
  void awaitReadable(long timeoutNs);

  /** As {@link #awaitReadable}, for room to write. */
  void awaitWritable(long timeoutNs);

  /** Makes the current or else the next {@link #awaitReadable} return. */
  void wakeReader();

  /** Makes the current or else the next {@link #awaitWritable} return. */
  void wakeWriter();

  /**
   * Asks for one {@link Endpoint#signalReadable} when bytes next arrive, for a sleeping selector or
   * virtual thread. The framework checks {@link #isReadable} afterwards, so this must end with a
   * full fence. Asking twice is harmless.
   */
  void requestReadableSignal();

  /** As {@link #requestReadableSignal}, for {@link Endpoint#signalWritable}. */
  void requestWritableSignal();

  @Override
  default int read(MemorySegment target, long offset, int length) throws IOException {
    var loan = new Loan();
    int count = Math.min(length, lendReadable(loan));
    if (count > 0) {
      MemorySegment.copy(loan.memory(), loan.offset(), target, offset, count);
      consume(count);
    }
    return count;
  }

  @Override
  default int write(MemorySegment source, long offset, int length) throws IOException {
    var loan = new Loan();
    int count = lendWritable(loan, length);
    if (count > 0) {
      MemorySegment.copy(source, offset, loan.memory(), loan.offset(), count);
      commit(count);
    }
    return count;
  }
}
