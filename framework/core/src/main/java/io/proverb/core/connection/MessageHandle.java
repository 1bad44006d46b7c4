package io.proverb.core.connection;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.MessageConnection;
import io.proverb.Transfer;
import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.Waits;
import io.proverb.plugin.MessageTransport;
import io.proverb.verbs.Opcode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;

/** The application's handle on a message connection. */
final class MessageHandle extends Handle implements MessageConnection {
  private final MessagePath messages;
  private final DirectPlacement placement;
  private final boolean acceptsInvalidation;

  /** The best guess at the size of the next message. */
  private int lastLength;

  MessageHandle(
      Session session,
      TransportPath path,
      MessagePath messages,
      DirectPlacement placement,
      boolean acceptsInvalidation) {
    super(session, path);
    this.messages = messages;
    this.placement = placement;
    this.acceptsInvalidation = acceptsInvalidation;
  }

  @Override
  public int maxSendSize() {
    return messages.maxSendSize;
  }

  @Override
  public int maxReceiveSize() {
    return messages.maxReceiveSize;
  }

  @Override
  public boolean acceptsInvalidation() {
    return acceptsInvalidation;
  }

  @Override
  public void send(ByteBuffer message) throws IOException {
    send(message, MessageTransport.NO_TOKEN, Shard.FOREVER);
  }

  @Override
  public void send(ByteBuffer message, Duration timeout) throws IOException {
    send(message, MessageTransport.NO_TOKEN, Waits.nanos(timeout));
  }

  @Override
  public void send(ByteBuffer[] parts) throws IOException {
    send(parts, Shard.FOREVER);
  }

  private boolean send(ByteBuffer message, long token, long timeoutNs) throws IOException {
    checkLength(message.remaining());
    enterToCopy(message.remaining(), session.writable);
    try {
      onSending();
      for (long leftNs = timeoutNs; !messages.trySend(message, token); leftNs = awaitRoom(leftNs)) {
        if (leftNs == Waits.POLLED) {
          session.noteShortWrite();
          return false;
        }
      }
      return true;
    } finally {
      shard.leave();
    }
  }

  private boolean send(ByteBuffer[] parts, long timeoutNs) throws IOException {
    long length = 0;
    for (ByteBuffer part : parts) {
      length += part.remaining();
    }
    checkLength(length);
    enterToCopy(length, session.writable);
    try {
      onSending();
      for (long leftNs = timeoutNs;
          !messages.trySend(parts, (int) length);
          leftNs = awaitRoom(leftNs)) {
        if (leftNs == Waits.POLLED) {
          session.noteShortWrite();
          return false;
        }
      }
      return true;
    } finally {
      shard.leave();
    }
  }

  @Override
  public boolean trySend(ByteBuffer message) throws IOException {
    return send(message, MessageTransport.NO_TOKEN, Waits.NO_WAIT);
  }

  @Override
  public boolean trySend(ByteBuffer[] parts) throws IOException {
    return send(parts, Waits.NO_WAIT);
  }

  @Override
  public void sendAndInvalidate(ByteBuffer message, int token, Duration timeout)
      throws IOException {
    send(message, Integer.toUnsignedLong(token), Waits.nanos(timeout));
  }

  private void checkLength(long length) {
    if (length == 0 || length > messages.maxSendSize) {
      throw new IllegalArgumentException(
          "a message must have 1 to " + messages.maxSendSize + " bytes, not " + length);
    }
  }

  private void enterToCopy(long length, Signal direction) {
    if (length >= Shard.BULK_BYTES) {
      direction.strategy().onBulk();
    }
    shard.enterToCopy(length);
  }

  private void onSending() {
    shard.poller().onCall();
    session.readable.strategy().onSent();
  }

  /** Returns the time that is left. A call that may not wait polls once. */
  private long awaitRoom(long leftNs) throws InterruptedIOException {
    return Waits.awaitOrPoll(shard, session.writable, leftNs, "send");
  }

  @Override
  public boolean isWritable() {
    shard.enter();
    try {
      if (!messages.isWritable()) {
        shard.poller().assist();
      }
      boolean room = messages.isWritable();
      if (!room) {
        session.noteShortWrite();
      }
      return room;
    } finally {
      shard.leave();
    }
  }

  @Override
  public boolean isReadable() {
    return peek() != 0;
  }

  @Override
  public boolean hasEnded() {
    return peek() < 0;
  }

  private int peek() {
    shard.enter();
    try {
      return awaitMessage(Waits.NO_WAIT);
    } catch (IOException _) {
      return -1;
    } finally {
      shard.leave();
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
    enterToCopy(lastLength, session.readable);
    try {
      int length = awaitMessage(timeoutNs);
      lastLength = length;
      if (length > target.remaining()) {
        throw new IllegalArgumentException(
            "the next message has "
                + length
                + " bytes, and the buffer has room for "
                + target.remaining());
      }
      if (length > 0) {
        messages.receive(target, length);
      }
      return length;
    } finally {
      shard.leave();
    }
  }

  @Override
  public int tryReceive(ByteBuffer target) throws IOException {
    return receive(target, Waits.NO_WAIT);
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
    shard.poller().onCall();
    int length = messages.nextLength();
    if (length == 0 && timeoutNs == Waits.NO_WAIT) {
      shard.poller().assist();
      return messages.nextLength();
    }
    for (long leftNs = timeoutNs; length == 0; length = messages.nextLength()) {
      leftNs = Waits.await(shard, session.readable, leftNs, "receive");
    }
    return length;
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
}
