package io.proverb.core.connection;

import io.proverb.ByteStream;
import io.proverb.InPlaceReader;
import io.proverb.TransportPath;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** The application's handle on a stream. Each call takes its direction, and drives the path. */
final class StreamHandle extends Handle implements ByteStream {
  private final StreamPath path;
  private final Direction input;
  private final Direction output;

  StreamHandle(Session session, TransportPath description, StreamPath path) {
    super(session, description);
    this.path = path;
    input = path.input;
    output = path.output;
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
    if (!hasRoom(target)) {
      session.requireOpen();
      return 0;
    }
    if (!input.begin(timeoutNs)) {
      return 0;
    }
    try {
      return input.count(path.read(target));
    } finally {
      input.end();
    }
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    return scatter(targets, offset, length, Shard.FOREVER);
  }

  @Override
  public int tryRead(ByteBuffer target) throws IOException {
    return read(target, Waits.NO_WAIT);
  }

  @Override
  public long tryRead(ByteBuffer[] targets, int offset, int length) throws IOException {
    return scatter(targets, offset, length, Waits.NO_WAIT);
  }

  private static boolean hasRoom(ByteBuffer target) {
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    return target.hasRemaining();
  }

  private long scatter(ByteBuffer[] targets, int offset, int length, long timeoutNs)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, targets.length);
    boolean room = false;
    for (int i = offset; i < offset + length; i++) {
      room |= hasRoom(targets[i]);
    }
    if (!room) {
      session.requireOpen();
    }
    if (!room || !input.begin(timeoutNs)) {
      return 0;
    }
    try {
      long total = 0;
      // Only bytes that have arrived follow the first, so that an error is left to the next call.
      for (int i = offset; i < offset + length; ) {
        if (!targets[i].hasRemaining()) {
          i++;
        } else if (total > 0 && path.available() == 0) {
          break;
        } else {
          int count = input.count(path.read(targets[i]));
          if (count <= 0) {
            return total > 0 ? total : count;
          }
          total += count;
          input.stopWaiting();
        }
      }
      return total;
    } finally {
      input.end();
    }
  }

  @Override
  public int readInPlace(InPlaceReader reader, Duration timeout) throws IOException {
    return readInPlace(reader, Waits.nanos(timeout));
  }

  private int readInPlace(InPlaceReader reader, long timeoutNs) throws IOException {
    if (!input.begin(timeoutNs)) {
      return 0;
    }
    try {
      int lent = path.lendReadable();
      if (lent <= 0) {
        return lent;
      }
      int taken = 0;
      try {
        int claimed = reader.read(input.readOnlyMemory(), input.loan.offset(), lent);
        if (claimed < 0 || claimed > lent) {
          throw new IllegalStateException(
              "an in-place reader took " + claimed + " of " + lent + " bytes");
        }
        taken = claimed;
      } finally {
        path.consume(input.count(taken));
      }
      return taken;
    } finally {
      input.end();
    }
  }

  @Override
  public int tryReadInPlace(InPlaceReader reader) throws IOException {
    return readInPlace(reader, Waits.NO_WAIT);
  }

  @Override
  public long transferTo(FileChannel file, long position, long count) throws IOException {
    return FileTransfers.receive(path, file, position, count, Shard.FOREVER);
  }

  @Override
  public long tryTransferTo(FileChannel file, long position, long count) throws IOException {
    return FileTransfers.receive(path, file, position, count, Waits.NO_WAIT);
  }

  @Override
  public long transferFrom(FileChannel file, long position, long count) throws IOException {
    return FileTransfers.send(path, file, position, count, Shard.FOREVER);
  }

  @Override
  public long tryTransferFrom(FileChannel file, long position, long count) throws IOException {
    return FileTransfers.send(path, file, position, count, Waits.NO_WAIT);
  }

  @Override
  public int available() throws IOException {
    if (session.isClosedLocally()) {
      throw new ClosedChannelException();
    }
    return path.inputShut ? 0 : path.available();
  }

  @Override
  public boolean isReadable() {
    return path.inputShut || path.peek() != 0;
  }

  @Override
  public boolean hasEnded() {
    return path.inputShut || path.peek() < 0;
  }

  @Override
  public boolean isWritable() {
    return path.isWritable();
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
    if (!path.beginWrite(timeoutNs)) {
      return 0;
    }
    int total = 0;
    try {
      path.requireOutput();
      for (int count = 1; count > 0 && source.hasRemaining(); total += count) {
        count = output.count(path.write(source));
      }
      return total;
    } finally {
      path.endWrite();
    }
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    return gather(sources, offset, length, Shard.FOREVER);
  }

  @Override
  public int tryWrite(ByteBuffer source) throws IOException {
    return write(source, Waits.NO_WAIT);
  }

  @Override
  public long tryWrite(ByteBuffer[] sources, int offset, int length) throws IOException {
    return gather(sources, offset, length, Waits.NO_WAIT);
  }

  private long gather(ByteBuffer[] sources, int offset, int length, long timeoutNs)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, sources.length);
    if (!path.beginWrite(timeoutNs)) {
      return 0;
    }
    try {
      path.requireOutput();
      long total = 0;
      int end = offset + length;
      for (int i = offset; i < end; ) {
        if (!sources[i].hasRemaining()) {
          i++;
          continue;
        }
        long count = path.gather(sources, i, end);
        if (count == 0) {
          break;
        }
        output.bytes += count;
        total += count;
      }
      return total;
    } finally {
      path.endWrite();
    }
  }

  @Override
  public void shutdownInput() throws IOException {
    if (session.isClosedLocally()) {
      throw new ClosedChannelException();
    }
    path.shutdownInput();
  }

  @Override
  public void shutdownOutput() throws IOException {
    shard.enter();
    try {
      path.shutdownOutput();
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      shard.leave();
    }
  }

  @Override
  public Optional<NetworkChannel> socket() {
    return session.info.socket();
  }

  @Override
  public Optional<SocketChannel> detachSocket() throws IOException {
    return path.detachSocket();
  }
}
