package io.proverb.core.connection;

import io.proverb.core.shard.Shard;
import io.proverb.plugin.ConcurrentStream;
import io.proverb.plugin.LendingStream;
import io.proverb.plugin.StreamTransport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * How a stream's bytes reach its transport. A method that moves data is called from outside the
 * shard, by the thread that has that {@link Direction}, and waits for the first byte as that
 * allows.
 */
abstract class StreamPath implements DataPath {
  /** The most that is copied in one step, which bounds the time under the shard's lock. */
  static final int STEP = 64 << 10;

  /** In a gather, a buffer of this size is worth a message of its own. */
  private static final int LARGE_PIECE = 16 << 10;

  final Session session;
  final Shard shard;
  final Direction input;
  final Direction output;

  volatile boolean inputShut;
  volatile boolean outputShut;

  private volatile boolean exiting;
  private boolean shutdownDue;

  StreamPath(Session session) {
    this.session = session;
    shard = session.shard;
    input = new Direction(session, session.readable, "read", session::signalReadable);
    output = new Direction(session, session.writable, "write", this::signalWriters);
  }

  static StreamPath of(Session session, StreamTransport transport) {
    return switch (transport) {
      case ConcurrentStream concurrent -> new ConcurrentPath(session, concurrent);
      case LendingStream lending -> new LendingPath(session, lending);
      default -> new LockedPath<>(session, transport);
    };
  }

  /** Reads into a buffer that has room: the count, 0 if it may not wait, or -1 at the end. */
  abstract int read(ByteBuffer target) throws IOException;

  /** Writes some of a buffer that has bytes: the count, or 0 if it may not wait. */
  abstract int write(ByteBuffer source) throws IOException;

  /**
   * Sets the input's loan, and returns as {@link #read} does. Above 0, {@link #consume} follows.
   */
  abstract int lendReadable() throws IOException;

  abstract void consume(int count) throws IOException;

  /**
   * Sets the output's loan, and returns as {@link #write} does. Above 0, {@link #commit} follows.
   */
  abstract int lendWritable(int wanted) throws IOException;

  /**
   * Sends the start of the loan, and returns how much of it went.
   *
   * @param whole whether all must go, since it cannot be offered again
   */
  abstract int commit(int count, boolean whole) throws IOException;

  /** The bytes that have arrived. Any thread may ask, as for the next two. */
  abstract int available() throws IOException;

  /**
   * What a read would give, consuming nothing: above 0 for bytes, 0, or -1 for the end or an error.
   */
  abstract int peek();

  abstract boolean isWritable();

  /** Tells the transport, from inside the shard. */
  abstract void sendEnd() throws IOException;

  /** Writes some of {@code sources[first]}, which has bytes, and of those after it. */
  long gather(ByteBuffer[] sources, int first, int end) throws IOException {
    int wanted = 0;
    int last = first;
    for (; last < end && wanted < STEP && sources[last].remaining() < LARGE_PIECE; last++) {
      wanted += sources[last].remaining();
    }
    if (wanted <= sources[first].remaining()) {
      return write(sources[first]);
    }
    int room = lendWritable(Math.min(wanted, STEP));
    if (room == 0) {
      return 0;
    }
    int sent = 0;
    try {
      ByteBuffer ring = output.buffer();
      int copied = 0;
      for (int i = first; i < last && copied < room; i++) {
        int count = Math.min(room - copied, sources[i].remaining());
        ring.put(output.loan.offset() + copied, sources[i], sources[i].position(), count);
        copied += count;
      }
      sent = copied;
    } finally {
      sent = commit(sent, false);
    }
    for (int i = first, left = sent; left > 0; i++) {
      int count = Math.min(left, sources[i].remaining());
      sources[i].position(sources[i].position() + count);
      left -= count;
    }
    return sent;
  }

  /** Sends some of a file: the count, 0 if it may not wait, or -1 at the file's end. */
  long sendFile(FileChannel file, long position, long wanted) throws IOException {
    int room = lendWritable((int) Math.min(wanted, STEP));
    if (room == 0) {
      return 0;
    }
    int count = 0;
    int sent;
    try {
      int start = output.loan.offset();
      ByteBuffer ring = output.buffer().limit(start + room).position(start);
      count = position < 0 ? file.read(ring) : file.read(ring, position);
    } finally {
      sent = commit(Math.max(0, count), position < 0);
    }
    return count < 0 ? -1 : sent;
  }

  /** Throws unless a write may go on. */
  final void requireOutput() throws IOException {
    session.requireOpen();
    if (outputShut) {
      throw new SocketException("cannot write: the output was shut down");
    }
  }

  /** As {@link Direction#begin}, for the output. */
  final boolean beginWrite(long timeoutNs) throws InterruptedIOException {
    input.signal.strategy().onSent();
    return output.begin(timeoutNs);
  }

  /** After {@link #finishForExit} it never returns, so that the thread sees no failure. */
  final void endWrite() {
    output.end();
    while (exiting) {
      LockSupport.park(this);
      Thread.interrupted();
    }
  }

  final void shutdownInput() {
    inputShut = true;
    shard.run(session::signalReadable);
  }

  /** From inside the shard. A write that is under way fails first. */
  final void shutdownOutput() throws IOException {
    session.requireOpen();
    if (outputShut) {
      return;
    }
    outputShut = true;
    signalWriters();
    if (session.holdsBack(output::isInUse)) {
      shutdownDue = true;
    } else {
      sendEnd();
    }
  }

  private void signalWriters() {
    session.noteShortWrite();
    session.signalWritable();
  }

  @Override
  public final long sentBytes() {
    return output.bytes;
  }

  @Override
  public final long receivedBytes() {
    return input.bytes;
  }

  @Override
  public final void resume() {
    if (shutdownDue && !session.holdsBack(output::isInUse)) {
      shutdownDue = false;
      try {
        if (session.isOpen()) {
          sendEnd();
        }
      } catch (IOException e) {
        session.note("the end of the output was not sent: " + e.getMessage());
      }
    }
  }

  @Override
  public final void finishForExit() {
    exiting = true;
    shutdownDue |= !outputShut;
    outputShut = true;
    signalWriters();
    resume();
  }

  @Override
  public boolean isInUse() {
    return input.isInUse() || output.isInUse();
  }

  @Override
  public void detach() {
    input.forget();
    output.forget();
  }

  Optional<SocketChannel> detachSocket() throws IOException {
    return Optional.empty();
  }
}
