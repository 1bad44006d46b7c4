package io.proverb.sockets;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A socket's bytes on the JDK's own channel, where the kernel wakes a waiting thread directly. It
 * waits in selectors, because an interrupt would close a blocking channel.
 */
final class TcpDuplex implements Duplex {
  /** The JDK copies as much into a direct buffer, which the thread then keeps. */
  private static final int MAX_STEP = 128 * 1024;

  private final SocketChannel channel;
  private final InputStream counter;
  private final Selector readable;
  private @Nullable Selector writable;
  private boolean drained;

  /** Takes over a non-blocking channel, or closes it. */
  TcpDuplex(SocketChannel channel) throws IOException {
    this.channel = channel;
    try {
      counter = channel.socket().getInputStream();
      readable = watch(SelectionKey.OP_READ);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  private Selector watch(int operation) throws IOException {
    Selector selector = channel.provider().openSelector();
    try {
      channel.register(selector, operation);
      return selector;
    } catch (IOException e) {
      selector.close();
      throw e;
    }
  }

  @Override
  public int read(ByteBuffer target, Duration timeout) throws IOException {
    target.limit(target.position() + Math.min(target.remaining(), MAX_STEP));
    long startNs = timeout.isZero() ? 0 : System.nanoTime();
    for (long leftNs = timeout.toNanos(); ; ) {
      if (drained) {
        await(readable, Math.ceilDiv(leftNs, 1_000_000));
      }
      int count = channel.read(target);
      drained = target.hasRemaining();
      if (count != 0) {
        return count;
      }
      checkInterrupt();
      if (!timeout.isZero()) {
        leftNs = timeout.toNanos() - (System.nanoTime() - startNs);
        if (leftNs <= 0) {
          throw new SocketTimeoutException();
        }
      }
    }
  }

  @Override
  public void write(ByteBuffer source) throws IOException {
    int end = source.limit();
    try {
      while (source.position() < end) {
        source.limit(source.position() + Math.min(end - source.position(), MAX_STEP));
        if (channel.write(source) == 0) {
          checkInterrupt();
          await(writable(), 0);
        }
      }
    } finally {
      source.limit(end);
    }
  }

  private synchronized Selector writable() throws IOException {
    if (writable == null) {
      writable = watch(SelectionKey.OP_WRITE);
    }
    return writable;
  }

  private static void await(Selector selector, long timeoutMs) throws IOException {
    try {
      selector.select(_ -> {}, timeoutMs);
    } catch (ClosedSelectorException e) {
      throw new ClosedChannelException();
    }
  }

  private static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }

  @Override
  public int available() throws IOException {
    return counter.available();
  }

  @Override
  public void shutdownInput() throws IOException {
    channel.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  /** The selectors go first, or they would keep the descriptor open. */
  @Override
  public synchronized void close(int lingerSeconds) throws IOException {
    try (channel) {
      readable.close();
      if (writable != null) {
        writable.close();
      }
      if (lingerSeconds >= 0) {
        channel.setOption(StandardSocketOptions.SO_LINGER, lingerSeconds);
      }
    }
  }
}
