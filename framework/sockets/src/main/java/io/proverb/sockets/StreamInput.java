package io.proverb.sockets;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.ref.Reference;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** The incoming half of a socket. */
final class StreamInput extends InputStream {
  private static final String TIMED_OUT = "Read timed out";

  private final Duplex duplex;
  private final StreamSocketImpl socket;
  private final ReentrantLock readLock = new ReentrantLock();
  private final ArrayView view = new ArrayView();
  private final Blocking.Call<ByteBuffer> readOnce;
  private boolean ended;

  StreamInput(Duplex duplex, StreamSocketImpl socket) {
    this.duplex = duplex;
    readOnce = duplex::read;
    this.socket = socket;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length == 0) {
      return 0;
    }
    Duration timeout = lockWithin(socket.timeout());
    try {
      if (ended) {
        return -1;
      }
      socket.ensureOpen();
      int count = Blocking.run(readOnce, view.of(bytes, offset, length), timeout);
      if (count < 0) {
        // Closing shuts the output down first, and the peer's answer to that is not an end.
        socket.ensureOpen();
        ended = true;
      }
      return count;
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException(TIMED_OUT);
    } finally {
      readLock.unlock();
      Reference.reachabilityFence(socket);
    }
  }

  /** Waits for another reader to finish, and returns what is left of the timeout. */
  private Duration lockWithin(Duration timeout) throws IOException {
    if (timeout.isZero()) {
      readLock.lock();
    } else if (!readLock.tryLock()) {
      long startNs = System.nanoTime();
      Blocking.run(StreamInput::lockOnce, readLock, timeout);
      return Duration.ofNanos(Math.max(1, timeout.toNanos() - (System.nanoTime() - startNs)));
    }
    return timeout;
  }

  private static int lockOnce(ReentrantLock lock, Duration timeout) throws IOException {
    try {
      if (!lock.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        throw new SocketTimeoutException(TIMED_OUT);
      }
      return 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public int available() throws IOException {
    socket.ensureOpen();
    try {
      return duplex.available();
    } catch (IOException e) {
      throw Blocking.asSocketException(e);
    }
  }

  void forgetArray() {
    view.forget();
  }
}
