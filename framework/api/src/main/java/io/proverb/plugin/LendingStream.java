package io.proverb.plugin;

import java.io.IOException;

/**
 * A stream that lends its rings, so that files and in-place readers need no copy in between.
 *
 * <p>A loan above zero bytes is always followed by one {@link #consume} or {@link #commit}, unless
 * the endpoint ends first, with no other read or write in that direction in between. The framework
 * leaves the shard meanwhile, so completions go on, and the lent bytes must stay where they are.
 * Until the loan is back it holds back {@link #close}, {@link #shutdownOutput} and the closing of
 * the endpoint's scope, and no domain of the shard frees the lent region. So give a ring to another
 * connection only from that scope's {@code onClose}.
 */
public interface LendingStream extends StreamTransport {
  /**
   * Lends the next bytes, as far as they lie in one piece, and consumes nothing.
   *
   * @return their number, or 0 or -1 as {@link #read} does, whose exceptions it also throws
   */
  int lendReadable(Loan loan) throws IOException;

  /** Ends a loan of readable bytes, of which the first {@code count}, perhaps 0, were taken. */
  void consume(int count);

  /**
   * Lends room for up to {@code wanted} bytes in one piece, and throws as {@link #write} does.
   *
   * @return its size; after 0, signal when there is room
   */
  int lendWritable(Loan loan, int wanted) throws IOException;

  /** Ends a loan of room, and sends its first {@code count} bytes, perhaps 0. */
  void commit(int count) throws IOException;

  /** Whether a write would take a byte or fail. After false, signal when it would. */
  boolean isWritable();
}
