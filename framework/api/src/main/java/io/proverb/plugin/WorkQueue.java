package io.proverb.plugin;

import io.proverb.verbs.DirectPath;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;

/**
 * A queue pair whose completions the dispatcher routes to its handler. Its completion queue has
 * room for every entry of both queues. The rules of {@link QueuePair} apply.
 */
public interface WorkQueue extends AutoCloseable {
  /** The largest tag. */
  int MAX_TAG = (1 << 24) - 1;

  /** The id to post a request under. Its completion brings {@code tag} back to the handler. */
  long requestId(int tag);

  /** The number by which a peer names this queue pair. */
  int number();

  /** The lower of what was wanted and what the device granted. Size every table from this. */
  QueueCapacity capacity();

  /** Connects a queue that no connection manager connects. */
  void connect(DirectPath path) throws VerbsException;

  /** Posts a chain of requests. */
  void post(SendRequest first);

  /** Posts a chain of receives. */
  void post(ReceiveRequest first);

  /**
   * Maps a region of the peer's, as {@link QueuePair#map} does. The mapping belongs to {@code
   * owner}, whose closing closes it, if the plugin has not.
   */
  default SharedMemory map(Scope owner, long address, int remoteKey, long length)
      throws VerbsException {
    throw new VerbsException(VerbsException.Reason.UNSUPPORTED, "this queue cannot map memory");
  }

  /**
   * Has the completions that are waiting handled as a {@link Task}, and the shard polled without a
   * pause until this queue's next one. Call it whenever accepted data waits for a completion, since
   * the thread that wrote it may never come back.
   */
  void pollSoon();

  /**
   * Says whether accepted data waits for the peer to make room. While it does the shard stays
   * polled, though a writer that calls back to back is left to do that, for up to a millisecond at
   * a time.
   */
  default void setBacklog(boolean waiting) {
    if (waiting) {
      pollSoon();
    }
  }

  /** Fails the queue pair, so that every outstanding request completes. */
  void disconnect();

  /** Destroys the queue pair and its managed connection. The handler hears nothing more. */
  @Override
  void close();
}
