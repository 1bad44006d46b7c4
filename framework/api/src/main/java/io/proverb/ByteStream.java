package io.proverb;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;

/** An ordered stream of bytes in each direction, as with TCP. */
public non-sealed interface ByteStream extends Connection, ByteChannel {
  /**
   * Waits for at least one byte, unless {@code target} is full.
   *
   * @return the bytes read, or -1 after the peer's clean end; a cut is an exception
   */
  @Override
  int read(ByteBuffer target) throws IOException;

  /** As {@link #read(ByteBuffer)}, or fails with {@link SocketTimeoutException}. */
  int read(ByteBuffer target, Duration timeout) throws IOException;

  /** As {@link #read(ByteBuffer)}, but returns 0 in place of waiting. */
  int tryRead(ByteBuffer target) throws IOException;

  /** As {@link #read(ByteBuffer)}, filling the buffers in order. */
  default long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    return Defaults.each(
        targets, offset, length, this::read, next -> available() > 0 ? tryRead(next) : 0);
  }

  /** As {@link #read(ByteBuffer[], int, int)}, for all the buffers. */
  default long read(ByteBuffer[] targets) throws IOException {
    return read(targets, 0, targets.length);
  }

  /** As {@link #tryRead(ByteBuffer)}, filling the buffers in order. */
  default long tryRead(ByteBuffer[] targets, int offset, int length) throws IOException {
    return Defaults.each(
        targets, offset, length, this::tryRead, next -> available() > 0 ? tryRead(next) : 0);
  }

  /**
   * Waits for at least one byte, and shows what has arrived to {@code reader}, which must not read
   * this stream itself.
   *
   * @return the bytes that it took, or -1 after the peer's clean end
   * @throws SocketTimeoutException if nothing came in time
   */
  default int readInPlace(InPlaceReader reader, Duration timeout) throws IOException {
    throw Defaults.missing(this, "readInPlace");
  }

  /** As {@link #readInPlace}, but returns 0 in place of waiting. */
  default int tryReadInPlace(InPlaceReader reader) throws IOException {
    throw Defaults.missing(this, "tryReadInPlace");
  }

  /**
   * Moves {@code count} bytes, or all up to the peer's clean end, straight from the ring into a
   * file. Bytes that the file did not take stay in the stream.
   *
   * @param position where in the file, whose own position stays; or -1 to use and advance the
   *     file's position, as pipes, devices and files in append mode need
   * @return the bytes moved, or -1 if the end came before any
   */
  default long transferTo(FileChannel file, long position, long count) throws IOException {
    throw Defaults.missing(this, "transferTo");
  }

  /** As {@link #transferTo}, but only what has arrived, perhaps 0 bytes. */
  default long tryTransferTo(FileChannel file, long position, long count) throws IOException {
    throw Defaults.missing(this, "tryTransferTo");
  }

  /** The bytes that can be read without waiting. A failure of the connection is left to a read. */
  int available() throws IOException;

  /**
   * Writes all remaining bytes, with no other thread's bytes among them, and returns their number.
   */
  @Override
  int write(ByteBuffer source) throws IOException;

  /**
   * As {@link #write(ByteBuffer)}, or fails with {@link SocketTimeoutException}. The buffer's
   * position then shows how much was written.
   */
  int write(ByteBuffer source, Duration timeout) throws IOException;

  /** Writes as many bytes as fit without waiting, and returns their number. */
  int tryWrite(ByteBuffer source) throws IOException;

  /** As {@link #write(ByteBuffer)}, for the buffers in order. Small ones travel together. */
  default long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    return Defaults.each(sources, offset, length, this::write, this::write);
  }

  /** As {@link #write(ByteBuffer[], int, int)}, for all the buffers. */
  default long write(ByteBuffer[] sources) throws IOException {
    return write(sources, 0, sources.length);
  }

  /** As {@link #tryWrite(ByteBuffer)}, for the buffers in order. */
  default long tryWrite(ByteBuffer[] sources, int offset, int length) throws IOException {
    return Defaults.each(sources, offset, length, this::tryWrite, this::tryWrite);
  }

  /**
   * Moves {@code count} bytes, or all up to its end, from a file straight into the ring, with no
   * other thread's bytes among them.
   *
   * @param position as for {@link #transferTo}
   * @return the bytes moved, or -1 if the file ended before any
   */
  default long transferFrom(FileChannel file, long position, long count) throws IOException {
    throw Defaults.missing(this, "transferFrom");
  }

  /**
   * As {@link #transferFrom}, but only what fits now, perhaps 0 bytes. Over plain TCP, what was
   * taken from the file's own position cannot be put back, and is waited for.
   */
  default long tryTransferFrom(FileChannel file, long position, long count) throws IOException {
    throw Defaults.missing(this, "tryTransferFrom");
  }

  /** Ends the outgoing direction after the bytes already written. Reading goes on. */
  void shutdownOutput() throws IOException;

  /** Makes every read give the end from now on, also one that is waiting. The peer is not told. */
  default void shutdownInput() throws IOException {
    throw Defaults.missing(this, "shutdownInput");
  }

  /**
   * The kernel's socket under this stream, for its options alone. It carries the bytes of plain
   * TCP, and otherwise the handshake. It is closed once the connection has ended.
   */
  default Optional<NetworkChannel> socket() {
    return Optional.empty();
  }

  /**
   * Gives up a plain TCP stream's socket, which is in non-blocking mode and is the caller's from
   * then on. This stream then counts as closed.
   *
   * @return empty, with nothing changed, if the path is not plain TCP
   * @throws IllegalStateException if this stream has been read, or asked whether it is readable
   */
  default Optional<SocketChannel> detachSocket() throws IOException {
    return Optional.empty();
  }
}
