package io.proverb.core.connection;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.MessageConnection;
import io.proverb.Transfer;
import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.plugin.MessageTransport;
import io.proverb.verbs.Opcode;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** The application's handle on a message connection. */
final class MessageHandle extends Handle implements MessageConnection {
  private static final long NO_WAIT = -1;

  private final DirectPlacement placement;
  private final int maxSendSize;
  private final int maxReceiveSize;

  MessageHandle(
      Session session, TransportPath path, MessageTransport transport, DirectPlacement placement) {
    super(session, path);
    this.placement = placement;
    maxSendSize = transport.maxSendSize();
    maxReceiveSize = transport.maxReceiveSize();
  }

  @Override
  public int maxSendSize() {
    return maxSendSize;
  }

  @Override
  public int maxReceiveSize() {
    return maxReceiveSize;
  }

  @Override
  public void send(ByteBuffer message) throws IOException {
    send(message, MessageTransport.NO_TOKEN, Shard.FOREVER);
  }

  @Override
  public void send(ByteBuffer message, Duration timeout) throws IOException {
    send(message, MessageTransport.NO_TOKEN, Waits.nanos(timeout));
  }

  private boolean send(ByteBuffer message, long token, long timeoutNs) throws IOException {
    if (!message.hasRemaining() || message.remaining() > maxSendSize) {
      throw new IllegalArgumentException(
          "a message must have 1 to " + maxSendSize + " bytes, not " + message.remaining());
    }
    shard.enter();
    try {
      if (timeoutNs != NO_WAIT) {
        session.onBlockingCall(false);
      }
      for (long leftNs = timeoutNs; !sendOnce(message, token); ) {
        if (timeoutNs == NO_WAIT) {
          return sendAfterPolling(message, token);
        }
        leftNs = session.await(session.writable, leftNs, "send");
      }
      return true;
    } finally {
      shard.leave();
    }
  }

  @Override
  public boolean trySend(ByteBuffer message) throws IOException {
    return send(message, MessageTransport.NO_TOKEN, NO_WAIT);
  }

  @Override
  public void sendAndInvalidate(ByteBuffer message, int token, Duration timeout)
      throws IOException {
    send(message, Integer.toUnsignedLong(token), Waits.nanos(timeout));
  }

  private boolean sendAfterPolling(ByteBuffer message, long token) throws IOException {
    session.assist();
    boolean sent = sendOnce(message, token);
    if (!sent) {
      session.noteShortWrite();
    }
    return sent;
  }

  private boolean sendOnce(ByteBuffer message, long token) throws IOException {
    MessageTransport transport = transport();
    MemorySegment view = sources.of(message);
    session.readable.onSent();
    try {
      boolean sent =
          transport.trySend(view, BufferViews.offsetOf(message), message.remaining(), token);
      if (sent) {
        message.position(message.limit());
      }
      return sent;
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    }
  }

  @Override
  public int receive(ByteBuffer target) throws IOException {
    return receive(target, Shard.FOREVER);
  }

  @Override
  public int receive(ByteBuffer target, Duration timeout) throws IOException {
    return receive(target, Waits.nanos(timeout));
  }

  private int receive(ByteBuffer target, long timeoutNs) throws IOException {
    shard.enter();
    try {
      int length = awaitMessage(timeoutNs);
      if (length > target.remaining()) {
        throw new IllegalArgumentException(
            "the next message has "
                + length
                + " bytes, and the buffer has room for "
                + target.remaining());
      }
      if (length > 0) {
        take(target, length);
      }
      return length;
    } finally {
      shard.leave();
    }
  }

  @Override
  public int tryReceive(ByteBuffer target) throws IOException {
    return receive(target, NO_WAIT);
  }

  @Override
  public int nextLength(Duration timeout) throws IOException {
    long timeoutNs = Waits.nanos(timeout);
    shard.enter();
    try {
      return awaitMessage(timeoutNs);
    } finally {
      shard.leave();
    }
  }

  private int awaitMessage(long timeoutNs) throws IOException {
    if (timeoutNs != NO_WAIT) {
      session.onBlockingCall(true);
    }
    int length = peek();
    if (length == 0 && timeoutNs == NO_WAIT) {
      session.assist();
      return peek();
    }
    for (long leftNs = timeoutNs; length == 0; length = peek()) {
      leftNs = session.await(session.readable, leftNs, "receive");
    }
    return length;
  }

  private int peek() throws IOException {
    try {
      return transport().nextLength();
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    }
  }

  private void take(ByteBuffer target, int length) throws IOException {
    MemorySegment view = targets.writable(target);
    try {
      transport().receive(view, BufferViews.offsetOf(target));
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    }
    target.position(target.position() + length);
  }

  @Override
  public int maxTransferSize() {
    return placement.maxTransferSize();
  }

  @Override
  public DirectBuffer allocate(long size) throws IOException {
    return placement.allocate(size);
  }

  @Override
  public Transfer startRead(
      List<BufferDescriptor> remote,
      long remoteOffset,
      DirectBuffer target,
      long offset,
      int length)
      throws IOException {
    return placement.start(
        Opcode.READ, DescriptorRanges.select(remote, remoteOffset, length), target, offset, length);
  }

  @Override
  public Transfer startWrite(
      List<BufferDescriptor> remote,
      long remoteOffset,
      DirectBuffer source,
      long offset,
      int length)
      throws IOException {
    return placement.start(
        Opcode.WRITE,
        DescriptorRanges.select(remote, remoteOffset, length),
        source,
        offset,
        length);
  }

  private MessageTransport transport() throws IOException {
    return (MessageTransport) session.transport();
  }
}
