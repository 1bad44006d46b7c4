package io.proverb.core.connection;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Waits;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * A path whose transport lends no memory, so that loans and looking ahead go through buffers here.
 */
abstract class CopyingPath extends StreamPath {
  private static final ByteBuffer NONE = ByteBuffer.allocate(0);

  private ByteBuffer ahead = NONE;
  private MemorySegment aheadMemory = MemorySegment.NULL;
  private ByteBuffer outgoing = NONE;
  private MemorySegment outgoingMemory = MemorySegment.NULL;

  /** A failure that was met while looking ahead, and is due after the bytes before it. */
  private @Nullable IOException failure;

  /** The bytes in {@link #ahead}, for threads that do not have the input. */
  private volatile int aheadCount;

  CopyingPath(Session session) {
    super(session);
  }

  /** As {@link #read}, from the transport itself. */
  abstract int readTransport(ByteBuffer target) throws IOException;

  abstract int availableInTransport() throws IOException;

  /** Memory for a buffer. It must stay usable for as long as the application can read. */
  MemorySegment allocate(int size) {
    return MemorySegment.ofArray(new byte[size]);
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    if (aheadCount == 0 && failure == null) {
      return readTransport(target);
    }
    int count = Math.min(lendReadable(), target.remaining());
    if (count <= 0) {
      return count;
    }
    target
        .put(target.position(), ahead, ahead.position(), count)
        .position(target.position() + count);
    consume(count);
    input.stopWaiting();
    try {
      return target.hasRemaining() && failure == null
          ? count + Math.max(0, readTransport(target))
          : count;
    } catch (IOException e) {
      failure = e;
      return count;
    }
  }

  @Override
  int lendReadable() throws IOException {
    int count = readAhead(STEP);
    input.loan.set(aheadMemory, ahead.position());
    return count;
  }

  private int readAhead(int size) throws IOException {
    if (session.isClosedLocally()) {
      throw new ClosedChannelException();
    }
    if (inputShut) {
      return -1;
    }
    if (aheadCount > 0) {
      return aheadCount;
    }
    if (failure != null) {
      throw failure;
    }
    if (ahead.capacity() < size) {
      aheadMemory = size < STEP ? MemorySegment.ofArray(new byte[size]) : allocate(size);
      ahead = aheadMemory.asByteBuffer();
    }
    int count = readTransport(ahead.clear());
    ahead.flip();
    aheadCount = Math.max(0, count);
    return count;
  }

  @Override
  void consume(int count) throws IOException {
    ahead.position(ahead.position() + count);
    aheadCount = ahead.remaining();
  }

  @Override
  final int available() throws IOException {
    return aheadCount + availableInTransport();
  }

  @Override
  int peek() {
    try {
      if (!input.begin(Waits.NO_WAIT)) {
        return available();
      }
    } catch (IOException _) {
      return -1;
    }
    try {
      return readAhead(1);
    } catch (IOException e) {
      failure = e;
      return -1;
    } finally {
      input.end();
    }
  }

  /** Such a transport shows that it is full only by taking nothing. */
  @Override
  boolean isWritable() {
    return !session.awaitsRoom() || outputShut || !session.isOpen();
  }

  @Override
  int lendWritable(int wanted) throws IOException {
    requireOutput();
    if (outgoing.capacity() < wanted) {
      outgoingMemory = allocate(Integer.highestOneBit(2 * wanted - 1));
      outgoing = outgoingMemory.asByteBuffer();
    }
    output.loan.set(outgoingMemory, 0);
    return wanted;
  }

  @Override
  int commit(int count, boolean whole) throws IOException {
    outgoing.clear().limit(count);
    long allowedNs = output.leftNs;
    if (whole && !output.mayWait()) {
      output.leftNs = Shard.FOREVER;
    }
    for (int sent = 1; sent > 0 && outgoing.hasRemaining(); ) {
      sent = write(outgoing);
    }
    output.leftNs = Math.min(output.leftNs, allowedNs);
    return outgoing.position();
  }
}
