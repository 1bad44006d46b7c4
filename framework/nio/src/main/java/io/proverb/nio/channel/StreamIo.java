package io.proverb.nio.channel;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import io.proverb.ByteStream;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A Proverb stream, with the manners of the JDK's socket channel. */
final class StreamIo implements ChannelIo {
  private final SocketChannel owner;
  private final ByteStream stream;
  private final GivenOptions options;
  private volatile boolean outputShut;

  StreamIo(SocketChannel owner, ByteStream stream, GivenOptions options) {
    this.owner = owner;
    this.stream = stream;
    this.options = options;
  }

  int readyOps(int interest) {
    int ready = (interest & OP_READ) != 0 && stream.isReadable() ? OP_READ : 0;
    return (interest & OP_WRITE) != 0 && (outputShut || stream.isWritable())
        ? ready | OP_WRITE
        : ready;
  }

  /** Starts a call, and says whether it may wait. */
  private boolean begin() throws IOException {
    if (!owner.isOpen()) {
      throw new ClosedChannelException();
    }
    boolean blocking = owner.isBlocking();
    if (blocking) {
      Interrupts.check(owner);
    }
    return blocking;
  }

  private IOException writeFailure(IOException failure) throws IOException {
    IOException translated = Interrupts.translate(owner, failure);
    return outputShut && owner.isOpen() ? new AsynchronousCloseException() : translated;
  }

  private static void requireWritable(ByteBuffer target) {
    if (target.isReadOnly()) {
      throw new IllegalArgumentException("Read-only buffer");
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    boolean blocking = begin();
    requireWritable(target);
    try {
      return blocking ? stream.read(target) : stream.tryRead(target);
    } catch (IOException e) {
      throw Interrupts.translate(owner, e);
    }
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, targets.length);
    boolean blocking = begin();
    for (int i = offset; i < offset + length; i++) {
      requireWritable(targets[i]);
    }
    try {
      return blocking
          ? stream.read(targets, offset, length)
          : stream.tryRead(targets, offset, length);
    } catch (IOException e) {
      throw Interrupts.translate(owner, e);
    }
  }

  @Override
  public int read(byte[] bytes, int offset, int length, int timeoutMs) throws IOException {
    var _ = begin();
    ByteBuffer target = ByteBuffer.wrap(bytes, offset, length);
    try {
      return timeoutMs == 0
          ? stream.read(target)
          : stream.read(target, Duration.ofMillis(timeoutMs));
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException("Read timed out");
    } catch (IOException e) {
      throw Interrupts.translate(owner, e);
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    boolean blocking = begin();
    try {
      return blocking ? stream.write(source) : stream.tryWrite(source);
    } catch (IOException e) {
      throw writeFailure(e);
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, sources.length);
    boolean blocking = begin();
    try {
      return blocking
          ? stream.write(sources, offset, length)
          : stream.tryWrite(sources, offset, length);
    } catch (IOException e) {
      throw writeFailure(e);
    }
  }

  @Override
  public long sendFile(FileChannel file, long position, long count) throws IOException {
    boolean blocking = begin();
    try {
      return Math.max(
          0,
          blocking
              ? stream.transferFrom(file, position, count)
              : stream.tryTransferFrom(file, position, count));
    } catch (IOException e) {
      throw writeFailure(e);
    }
  }

  @Override
  public long receiveFile(FileChannel file, long position, long count) throws IOException {
    boolean blocking = begin();
    try {
      return Math.max(
          0,
          blocking
              ? stream.transferTo(file, position, count)
              : stream.tryTransferTo(file, position, count));
    } catch (IOException e) {
      throw Interrupts.translate(owner, e);
    }
  }

  @Override
  public int available() throws IOException {
    return stream.available();
  }

  @Override
  public void sendUrgentData(int data) throws SocketException {
    throw new SocketException("Urgent data not supported");
  }

  @Override
  public void shutdownInput() throws IOException {
    stream.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    outputShut = true;
    try {
      stream.shutdownOutput();
    } catch (IOException e) {
      // As over TCP, a lost connection is for the next read or write to report.
      if (!owner.isOpen()) {
        throw new ClosedChannelException();
      }
    }
  }

  @Override
  public void close() {
    int lingerSeconds = options.linger();
    if (lingerSeconds == 0) {
      stream.abort();
      return;
    }
    stream.close();
    if (lingerSeconds > 0 && owner.isBlocking()) {
      try {
        stream.whenClosed().get(lingerSeconds, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | TimeoutException e) {
        // The JDK's close reports neither, and delivery goes on.
      }
    }
  }
}
