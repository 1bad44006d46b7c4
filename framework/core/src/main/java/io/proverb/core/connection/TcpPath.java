package io.proverb.core.connection;

import io.proverb.core.tcp.TcpSocket;
import io.proverb.plugin.Metrics;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stream over plain TCP. System calls are made outside the shard. Interest in an event stays on
 * until it comes with nobody waiting, so a steady exchange makes none to change it.
 */
final class TcpPath extends CopyingPath {
  /** Bounds the JDK's temporary buffer for heap memory. */
  private static final int MAX_HEAP_BYTES = 256 << 10;

  private static final int MAX_PIECES = 64;

  private final TcpSocket socket;
  private final Metrics.Stall window;
  private @Nullable Arena arena;
  private volatile boolean wasRead;
  private int interest;
  private int awaited;

  TcpPath(Session session, TcpSocket socket) throws IOException {
    super(session);
    this.socket = socket;
    session.metrics().total("tcp-bytes-sent", () -> output.bytes);
    session.metrics().total("tcp-bytes-received", () -> input.bytes);
    window = session.metrics().stall("window");
    socket.watch(shard, this::onReady);
    socket.interest(0);
  }

  private void onReady(int ready) {
    interest &= ~(ready & (~awaited | SelectionKey.OP_WRITE));
    awaited &= ~ready;
    socket.interest(interest);
    if ((ready & SelectionKey.OP_READ) != 0) {
      session.signalReadable();
    }
    if ((ready & SelectionKey.OP_WRITE) != 0) {
      window.end();
      session.signalWritable();
    }
  }

  /** Returns whether to try again. */
  private boolean await(Direction direction, int operation) throws IOException {
    shard.enter();
    try {
      shard.poller().onCall();
      session.requireOpen();
      boolean writes = operation == SelectionKey.OP_WRITE;
      if (writes ? outputShut : inputShut) {
        return true;
      }
      if (writes) {
        window.begin();
        session.noteShortWrite();
      }
      awaited |= operation;
      interest |= operation;
      socket.interest(interest);
      return direction.mayWait() && direction.await();
    } finally {
      shard.leave();
    }
  }

  @Override
  int readTransport(ByteBuffer target) throws IOException {
    if (!wasRead) {
      wasRead = true;
    }
    int limit = bound(target);
    try {
      int count;
      do {
        session.requireOpen();
        count = inputShut ? -1 : socket.read(target);
      } while (count == 0 && await(input, SelectionKey.OP_READ));
      return count;
    } finally {
      target.limit(limit);
    }
  }

  @Override
  int write(ByteBuffer source) throws IOException {
    int limit = bound(source);
    try {
      int count;
      do {
        requireOutput();
        count = socket.write(source);
      } while (count == 0 && await(output, SelectionKey.OP_WRITE));
      return count;
    } finally {
      source.limit(limit);
    }
  }

  /** Lowers a heap buffer's limit, and returns what it was. */
  private static int bound(ByteBuffer buffer) {
    int limit = buffer.limit();
    if (!buffer.isDirect() && buffer.remaining() > MAX_HEAP_BYTES) {
      buffer.limit(buffer.position() + MAX_HEAP_BYTES);
    }
    return limit;
  }

  @Override
  long gather(ByteBuffer[] sources, int first, int end) throws IOException {
    SocketChannel channel = socket.channel().orElse(null);
    int last = first;
    for (long heapBytes = 0; last < end && last - first < MAX_PIECES; last++) {
      heapBytes += sources[last].isDirect() ? 0 : sources[last].remaining();
      if (heapBytes > MAX_HEAP_BYTES) {
        break;
      }
    }
    if (channel == null || last - first < 2) {
      return write(sources[first]);
    }
    long count;
    do {
      requireOutput();
      count = channel.write(sources, first, last - first);
    } while (count == 0 && await(output, SelectionKey.OP_WRITE));
    return count;
  }

  @Override
  long sendFile(FileChannel file, long position, long wanted) throws IOException {
    SocketChannel channel = socket.channel().orElse(null);
    if (channel == null || position < 0) {
      return super.sendFile(file, position, wanted);
    }
    long count;
    do {
      requireOutput();
      count = file.transferTo(position, wanted, channel);
      if (count == 0 && position >= file.size()) {
        return -1;
      }
    } while (count == 0 && await(output, SelectionKey.OP_WRITE));
    return count;
  }

  /**
   * Native memory, which saves the JDK a copy. The session ends only when the application closes.
   */
  @Override
  @SuppressWarnings("MustBeClosedChecker") // In detach.
  synchronized MemorySegment allocate(int size) {
    if (!session.isOpen()) {
      return super.allocate(size);
    }
    if (arena == null) {
      arena = Arena.ofShared();
    }
    return arena.allocate(size);
  }

  @Override
  int availableInTransport() {
    return session.isOpen() ? socket.available() : 0;
  }

  @Override
  void sendEnd() throws IOException {
    socket.shutdownOutput();
  }

  @Override
  Optional<SocketChannel> detachSocket() throws IOException {
    shard.enter();
    try {
      session.requireOpen();
      if (wasRead) {
        throw new IllegalStateException("a stream that has been read cannot give up its socket");
      }
      Optional<SocketChannel> channel = socket.channel();
      if (channel.isPresent()) {
        socket.detach();
        session.close();
      }
      return channel;
    } finally {
      shard.leave();
    }
  }

  @Override
  public void close() {
    session.finish();
  }

  @Override
  public void abort() {
    socket.resetOnClose();
    session.finish();
  }

  @Override
  public long undelivered() {
    return 0;
  }

  @Override
  public synchronized void detach() {
    super.detach();
    if (arena != null) {
      arena.close();
    }
  }
}
