package io.proverb.core.connection;

import io.proverb.ByteStream;
import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.plugin.StreamTransport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** The application's handle on a stream. */
final class StreamHandle extends Handle implements ByteStream {
  private static final long NO_WAIT = -1;

  /** Set while a write waits half-way, so that no other thread's bytes get among its own. */
  private boolean midWrite;

  private boolean outputShut;

  StreamHandle(Session session, TransportPath path) {
    super(session, path);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return read(target, Shard.FOREVER);
  }

  @Override
  public int read(ByteBuffer target, Duration timeout) throws IOException {
    return read(target, Waits.nanos(timeout));
  }

  private int read(ByteBuffer target, long timeoutNs) throws IOException {
    shard.enter();
    try {
      if (timeoutNs != NO_WAIT) {
        session.onBlockingCall(true);
      }
      int count = readOnce(target);
      if (count == 0 && timeoutNs == NO_WAIT) {
        int seen = session.readable.version();
        session.assist();
        return session.readable.version() == seen ? 0 : readOnce(target);
      }
      for (long leftNs = timeoutNs; count == 0 && target.hasRemaining(); count = readOnce(target)) {
        leftNs = session.await(session.readable, leftNs, "read");
      }
      return count;
    } finally {
      shard.leave();
    }
  }

  @Override
  public int tryRead(ByteBuffer target) throws IOException {
    return read(target, NO_WAIT);
  }

  private int readOnce(ByteBuffer target) throws IOException {
    StreamTransport transport = transport();
    if (!target.hasRemaining()) {
      return 0;
    }
    MemorySegment view = targets.writable(target);
    try {
      int count = transport.read(view, BufferViews.offsetOf(target), target.remaining());
      if (count > 0) {
        target.position(target.position() + count);
      }
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    }
  }

  @Override
  public int available() throws IOException {
    shard.enter();
    try {
      session.assist();
      return transport().available();
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    } finally {
      shard.leave();
    }
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return write(source, Shard.FOREVER);
  }

  @Override
  public int write(ByteBuffer source, Duration timeout) throws IOException {
    return write(source, Waits.nanos(timeout));
  }

  private int write(ByteBuffer source, long timeoutNs) throws IOException {
    int length = source.remaining();
    shard.enter();
    try {
      session.onBlockingCall(false);
      long leftNs = timeoutNs;
      while (midWrite) {
        leftNs = session.await(session.writable, leftNs, "write");
      }
      writeOnce(source);
      if (source.hasRemaining()) {
        writeRest(source, leftNs);
      }
      return length;
    } finally {
      shard.leave();
    }
  }

  private void writeRest(ByteBuffer source, long timeoutNs) throws IOException {
    midWrite = true;
    try {
      for (long leftNs = timeoutNs; source.hasRemaining(); ) {
        if (writeOnce(source) == 0) {
          leftNs = session.await(session.writable, leftNs, "write");
        }
      }
    } finally {
      midWrite = false;
      session.signalWritable();
    }
  }

  @Override
  public int tryWrite(ByteBuffer source) throws IOException {
    shard.enter();
    try {
      int count = midWrite ? 0 : writeOnce(source);
      if (source.hasRemaining()) {
        int seen = session.writable.version();
        session.assist();
        count += midWrite || session.writable.version() == seen ? 0 : writeOnce(source);
      }
      if (source.hasRemaining()) {
        session.noteShortWrite();
      }
      return count;
    } finally {
      shard.leave();
    }
  }

  private int writeOnce(ByteBuffer source) throws IOException {
    StreamTransport transport = transport();
    if (outputShut) {
      throw new SocketException("cannot write: the output was shut down");
    }
    if (!source.hasRemaining()) {
      return 0;
    }
    MemorySegment view = sources.of(source);
    session.readable.onSent();
    try {
      int count = transport.write(view, BufferViews.offsetOf(source), source.remaining());
      source.position(source.position() + count);
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    }
  }

  @Override
  public void shutdownOutput() throws IOException {
    shard.enter();
    try {
      StreamTransport transport = transport();
      if (!outputShut) {
        outputShut = true;
        session.signalWritable();
        transport.shutdownOutput();
      }
    } catch (RuntimeException | Error fault) {
      throw session.scope().fault(fault);
    } finally {
      shard.leave();
    }
  }

  private StreamTransport transport() throws IOException {
    return (StreamTransport) session.transport();
  }
}
