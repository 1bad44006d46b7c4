package io.proverb.plugin;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A transport of whole messages. The framework has checked every length against the limits. */
public non-sealed interface MessageTransport extends Transport {
  /** In place of a token: invalidate nothing. */
  long NO_TOKEN = -1;

  /** A longer message may be copied in pieces; see {@link #pendingCopy}. */
  int PIECE_BYTES = 64 << 10;

  /** The longest message that the peer takes. */
  int maxSendSize();

  /** The longest message that the peer may send. */
  int maxReceiveSize();

  /**
   * Takes a whole message, copying what cannot leave at once, or takes none of it. After false,
   * signal when there is room.
   *
   * @param token the peer's key to invalidate, as an unsigned number, or {@link #NO_TOKEN}
   */
  boolean trySend(MemorySegment source, long offset, int length, long token) throws IOException;

  /**
   * As {@link #trySend(MemorySegment, long, int, long)}, for a message in parts, whose positions it
   * leaves alone.
   *
   * @param length the sum of their remaining bytes
   */
  default boolean trySend(ByteBuffer[] parts, int length) throws IOException {
    ByteBuffer whole = ByteBuffer.allocate(length);
    for (ByteBuffer part : parts) {
      whole.put(part.duplicate());
    }
    return trySend(MemorySegment.ofArray(whole.array()), 0, length, NO_TOKEN);
  }

  /** Whether a send of one byte would be taken or fail. After false, signal when it would. */
  default boolean isWritable() {
    return true;
  }

  /**
   * The length of the next whole message: 0 if there is none yet, -1 if the peer has disconnected.
   */
  int nextLength() throws IOException;

  /** Copies out and removes the message that {@link #nextLength} has just reported. */
  void receive(MemorySegment target, long offset);

  /**
   * Asked straight after a message of more than {@link #PIECE_BYTES} was taken or received, which
   * may have left the copying for later. The same thread then calls the result, which copies one
   * piece, until it returns false. Other calls and events come between the pieces, but no receive
   * during a receive, and no close. Refuse sends during a send.
   *
   * @return null if the message has been copied
   */
  default @Nullable BooleanSupplier pendingCopy() {
    return null;
  }

  /** The connection's direct placement, if the protocol has it. Asked once. */
  default Optional<Placement> placement() {
    return Optional.empty();
  }
}
