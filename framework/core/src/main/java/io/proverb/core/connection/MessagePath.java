package io.proverb.core.connection;

import io.proverb.plugin.MessageTransport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A message connection's transport, with its faults contained. Called inside the shard. */
final class MessagePath implements DataPath {
  final int maxSendSize;
  final int maxReceiveSize;
  long sentBytes;
  long receivedBytes;

  private final Session session;
  private final BufferViews sources = new BufferViews();
  private final BufferViews targets = new BufferViews();
  private @Nullable MessageTransport transport;

  /** Threads that are between the pieces of a long message. */
  private int copiers;

  private boolean receiving;
  private boolean readerTurnedAway;

  MessagePath(Session session, MessageTransport transport) {
    this.session = session;
    this.transport = transport;
    maxSendSize = transport.maxSendSize();
    maxReceiveSize = transport.maxReceiveSize();
  }

  private MessageTransport transport() {
    return Objects.requireNonNull(transport);
  }

  boolean trySend(ByteBuffer message, long token) throws IOException {
    session.requireOpen();
    MemorySegment view = sources.of(message);
    int length = message.remaining();
    try {
      if (!transport().trySend(view, BufferViews.offsetOf(message), length, token)) {
        return false;
      }
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
    copyInPieces(length);
    message.position(message.limit());
    sentBytes += length;
    return true;
  }

  boolean trySend(ByteBuffer[] parts, int length) throws IOException {
    session.requireOpen();
    for (ByteBuffer part : parts) {
      if (part.hasRemaining()) {
        part.get(part.position()); // Memory that is closed or confined is the caller's fault.
      }
    }
    try {
      if (!transport().trySend(parts, length)) {
        return false;
      }
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
    copyInPieces(length);
    for (ByteBuffer part : parts) {
      part.position(part.limit());
    }
    sentBytes += length;
    return true;
  }

  int nextLength() throws IOException {
    session.requireOpen();
    if (receiving) {
      readerTurnedAway = true;
      return 0;
    }
    try {
      return transport().nextLength();
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  void receive(ByteBuffer target, int length) throws IOException {
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    MemorySegment view = targets.of(target);
    try {
      transport().receive(view, BufferViews.offsetOf(target));
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
    if (length > MessageTransport.PIECE_BYTES) {
      receiveInPieces(length);
    }
    target.position(target.position() + length);
    receivedBytes += length;
  }

  private void receiveInPieces(int length) throws IOException {
    receiving = true;
    try {
      copyInPieces(length);
    } finally {
      receiving = false;
      if (readerTurnedAway) {
        readerTurnedAway = false;
        session.signalReadable();
      }
    }
  }

  /**
   * Does the copying that the transport has put off, and lets other callers in before each piece.
   */
  private void copyInPieces(int length) throws IOException {
    if (length <= MessageTransport.PIECE_BYTES) {
      return;
    }
    copiers++;
    try {
      BooleanSupplier piece = transport().pendingCopy();
      for (boolean more = piece != null;
          more;
          more = Objects.requireNonNull(piece).getAsBoolean()) {
        session.shard.leave();
        session.shard.enterToCopy(length);
        session.shard.poller().onCall();
        if (session.scope().isClosed()) {
          session.requireOpen();
        }
      }
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      copiers--;
      if (session.heldBack) {
        session.shard.task(session::resume).request();
      }
    }
  }

  @Override
  public boolean isInUse() {
    return copiers > 0;
  }

  boolean isWritable() {
    try {
      return !session.isOpen() || transport().isWritable();
    } catch (RuntimeException | Error fault) {
      session.scope().fault(fault);
      return true;
    }
  }

  @Override
  public long sentBytes() {
    return sentBytes;
  }

  @Override
  public long receivedBytes() {
    return receivedBytes;
  }

  @Override
  public void close() {
    transport().close();
  }

  @Override
  public void abort() {
    transport().abort();
  }

  @Override
  public long undelivered() {
    return transport().undelivered();
  }

  @Override
  public void detach() {
    transport = null;
  }
}
