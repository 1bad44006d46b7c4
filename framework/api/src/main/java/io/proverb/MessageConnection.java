package io.proverb;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/**
 * Whole messages in order, and direct placement: reading and writing memory that the peer granted.
 * A message is a buffer's remaining bytes, from one to {@link #maxSendSize}.
 */
public non-sealed interface MessageConnection extends Connection {
  /** The longest message that the peer takes. */
  int maxSendSize();

  /** The longest message that the peer may send. */
  int maxReceiveSize();

  /** Sends a message, waiting for room. The buffer is free for reuse on return. */
  void send(ByteBuffer message) throws IOException;

  /**
   * As {@link #send(ByteBuffer)}. After a timeout or an interrupt, none of the message was sent.
   */
  void send(ByteBuffer message, Duration timeout) throws IOException;

  /** Sends a whole message if there is room now, and otherwise none of it. */
  boolean trySend(ByteBuffer message) throws IOException;

  /** As {@link #send(ByteBuffer)}, for one message made of the parts' remaining bytes. */
  default void send(ByteBuffer[] parts) throws IOException {
    send(Defaults.join(parts));
    Defaults.consume(parts);
  }

  /**
   * Whether the peer may revoke this end's grants with {@link #sendAndInvalidate}. If not, that
   * would end the connection, so do not ask the peer for it.
   */
  default boolean acceptsInvalidation() {
    return false;
  }

  /** As {@link #trySend(ByteBuffer)}, for one message made of the parts' remaining bytes. */
  default boolean trySend(ByteBuffer[] parts) throws IOException {
    boolean sent = trySend(Defaults.join(parts));
    if (sent) {
      Defaults.consume(parts);
    }
    return sent;
  }

  /**
   * Sends a message that also revokes one of the peer's grants. Where the provider cannot do that,
   * it is an ordinary message and the peer revokes the grant itself.
   */
  void sendAndInvalidate(ByteBuffer message, int token, Duration timeout) throws IOException;

  /**
   * Waits for a message and copies it to {@code target}.
   *
   * @return its length, or -1 once the peer has disconnected and every whole message was received
   * @throws IllegalArgumentException if it does not fit; the message stays first in line
   */
  int receive(ByteBuffer target) throws IOException;

  /** As {@link #receive(ByteBuffer)}, or fails with {@link SocketTimeoutException}. */
  int receive(ByteBuffer target, Duration timeout) throws IOException;

  /** As {@link #receive(ByteBuffer)}, but returns 0 in place of waiting. */
  int tryReceive(ByteBuffer target) throws IOException;

  /**
   * Waits for a message and returns its length without taking it, or -1 as {@code receive} does.
   */
  int nextLength(Duration timeout) throws IOException;

  /**
   * The most bytes that one RDMA read or write moves, or 0 if the protocol has no direct placement.
   */
  int maxTransferSize();

  /** Allocates zeroed, registered memory, which lives until it or this connection is closed. */
  DirectBuffer allocate(long size) throws IOException;

  /**
   * Starts an RDMA read of the peer's memory. The descriptors form one buffer in list order, and
   * {@code remoteOffset} counts from its start.
   *
   * @throws IllegalArgumentException if the range is outside either buffer, or above {@link
   *     #maxTransferSize}
   */
  Transfer startRead(
      List<BufferDescriptor> remote,
      long remoteOffset,
      DirectBuffer target,
      long offset,
      int length)
      throws IOException;

  /**
   * Starts an RDMA write to the peer's memory, with the arguments of {@link #startRead}. A message
   * that is sent afterwards arrives after the data.
   */
  Transfer startWrite(
      List<BufferDescriptor> remote,
      long remoteOffset,
      DirectBuffer source,
      long offset,
      int length)
      throws IOException;
}
