package io.proverb.core.connection;

import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.core.tcp.TcpSocket;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.StreamTransport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.Map;
import java.util.Optional;

/**
 * A stream over plain TCP. Interest in an event stays on until it comes with nobody waiting, so a
 * steady exchange makes no system call to change it.
 */
public final class PlainTcp implements StreamTransport {
  /** Bounds the time under the lock, and the JDK's temporary buffer for heap memory. */
  private static final int MAX_PER_CALL = 256 << 10;

  private final Session session;
  private final TcpSocket socket;
  private final View source = new View();
  private final View target = new View();
  private final Metrics.Counter sent;
  private final Metrics.Counter received;
  private final Metrics.Stall window;
  private int interest;
  private int awaited;

  private PlainTcp(Session session, TcpSocket socket) {
    this.session = session;
    this.socket = socket;
    sent = session.metrics().counter("tcp-bytes-sent");
    received = session.metrics().counter("tcp-bytes-received");
    window = session.metrics().stall("window");
  }

  /** Establishes {@code session} over a connected socket, which it takes over. */
  public static void establish(
      Shard shard, Session session, TcpSocket socket, Optional<String> fallbackReason) {
    session.scope().onClose(socket::close);
    session.attempt(
        () -> {
          var transport = new PlainTcp(session, socket);
          socket.watch(shard, transport::onReady);
          socket.interest(0);
          session.establish(
              transport,
              new TransportPath(
                  UriSettings.TCP,
                  "",
                  UriSettings.TCP,
                  "",
                  Map.of(),
                  fallbackReason.stream().toList(),
                  fallbackReason));
        });
  }

  private void onReady(int ready) {
    interest &= ~(ready & ~awaited);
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

  private void awaitReady(int operation) {
    awaited |= operation;
    interest |= operation;
    socket.interest(interest);
  }

  @Override
  public int read(MemorySegment memory, long offset, int length) throws IOException {
    int count = socket.read(target.of(memory, offset, length));
    if (count == 0) {
      awaitReady(SelectionKey.OP_READ);
    }
    received.add(Math.max(0, count));
    return count;
  }

  @Override
  public int available() {
    return socket.available();
  }

  @Override
  public int write(MemorySegment memory, long offset, int length) throws IOException {
    ByteBuffer bytes = source.of(memory, offset, length);
    int count = socket.write(bytes);
    if (count < length) {
      awaitReady(SelectionKey.OP_WRITE);
    }
    if (bytes.hasRemaining()) {
      window.begin();
    } else {
      window.end();
    }
    sent.add(count);
    return count;
  }

  @Override
  public void shutdownOutput() throws IOException {
    socket.shutdownOutput();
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

  /** A buffer over the segment last used. */
  private static final class View {
    private MemorySegment segment = MemorySegment.NULL;
    private ByteBuffer buffer = segment.asByteBuffer();

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    ByteBuffer of(MemorySegment memory, long offset, int length) {
      if (memory != segment) {
        segment = memory;
        buffer = memory.asByteBuffer();
      }
      return buffer.limit((int) offset + Math.min(length, MAX_PER_CALL)).position((int) offset);
    }
  }
}
