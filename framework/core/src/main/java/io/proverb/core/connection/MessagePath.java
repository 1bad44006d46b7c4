package io.proverb.core.connection;

import io.proverb.plugin.MessageTransport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message connection's transport, with its faults contained. Called inside the shard. */
final class MessagePath implements DataPath {
  final int maxSendSize;
  final int maxReceiveSize;
  final PieceCopier pieces;
  long sentBytes;
  long receivedBytes;

  private final Session session;
  private final BufferViews sources = new BufferViews();
  private final BufferViews targets = new BufferViews();
  private final Supplier<@Nullable BooleanSupplier> pendingCopy = this::pendingCopy;
  private @Nullable MessageTransport transport;

  private boolean receiving;
  private boolean readerTurnedAway;

  MessagePath(Session session, MessageTransport transport) {
    this.session = session;
    this.transport = transport;
    pieces = new PieceCopier(session);
    maxSendSize = transport.maxSendSize();
    maxReceiveSize = transport.maxReceiveSize();
  }

  private MessageTransport transport() {
    return Objects.requireNonNull(transport);
  }

  private @Nullable BooleanSupplier pendingCopy() {
    return transport().pendingCopy();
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
    pieces.finish(length, pendingCopy);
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
    pieces.finish(length, pendingCopy);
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
    receiving = true;
    try {
      pieces.finish(length, pendingCopy);
    } finally {
      receiving = false;
      if (readerTurnedAway) {
        readerTurnedAway = false;
        session.signalReadable();
      }
    }
    target.position(target.position() + length);
    receivedBytes += length;
  }

  @Override
  public boolean isInUse() {
    return pieces.isInUse();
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
