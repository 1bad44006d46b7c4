package io.proverb.cli;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Grant;
import io.proverb.MessageConnection;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The sending end of a file transfer. */
final class Sender {
  private static final Duration READY_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);

  private final Connection connection;
  private final FrameChannel frames;
  private final Source source;
  private final Tally tally;
  private final Queue<Grant> grants = new ArrayDeque<>();

  /** Held by the sending thread except while it reads the source, when the watcher may look. */
  private final ReentrantLock turn = new ReentrantLock();

  private @Nullable IOException seenByWatcher;
  private boolean byRdma;

  Sender(Connection connection, Source source, Tally tally) {
    this.connection = connection;
    this.frames = new FrameChannel(connection, "receiver");
    this.source = source;
    this.tally = tally;
  }

  /** Returns once the receiver has confirmed the length and the checksum. */
  void run() throws IOException {
    turn.lock();
    Thread watcher = Thread.ofPlatform().daemon().name("proverb-watch").start(this::watch);
    try {
      int grantSize = offer().length();
      tally.start(source.size());
      if (grantSize > 0 && connection instanceof MessageConnection messages) {
        byRdma = true;
        grantAll(new Chunks(messages, grantSize));
      } else {
        if (RingAccess.suits(connection)) {
          transferWholeChunks((ByteStream) connection);
        }
        writeAll();
      }
      frames.write(tally.toFrame(Frame.Kind.END));
      while (!grants.isEmpty()) {
        onReply(frames.read());
      }
      tally.verify(frames.read().expect(Frame.Kind.DONE));
    } catch (IOException e) {
      throw frames.explain(e, tally.bytes());
    } finally {
      watcher.interrupt();
      tally.stop();
    }
  }

  /** The path, and how the bulk of the bytes went. */
  String route() {
    return connection.path() + (byRdma ? ", by RDMA read" : "");
  }

  private Frame offer() throws IOException {
    boolean invalidatable =
        connection instanceof MessageConnection messages && messages.acceptsInvalidation();
    frames.write(
        new Frame(Frame.Kind.OFFER, source.size(), invalidatable ? Frame.INVALIDATABLE : 0, 0));
    try {
      return frames.read(READY_TIMEOUT).expect(Frame.Kind.READY);
    } catch (ProtocolException | SocketTimeoutException e) {
      throw new TransferException(Text.describe(e) + "; is 'proverb receive' listening there?");
    }
  }

  /** A frame states its length first, so this serves only as far as the file's size is known. */
  private void transferWholeChunks(ByteStream stream) throws IOException {
    var ring = new RingAccess(this::readIntoRing);
    var header = new Frame(Frame.Kind.DATA, 0, 0, Frame.MAX_CHUNK);
    while (source.size() - tally.bytes() >= Frame.MAX_CHUNK) {
      takeReplies();
      frames.write(header);
      long end = tally.bytes() + Frame.MAX_CHUNK;
      try {
        stream.transferFrom(ring, -1, Frame.MAX_CHUNK);
      } catch (TransferException unreadable) {
        // The receiver can be told why only once the frame is complete.
        stream.write(ByteBuffer.allocate((int) (end - tally.bytes())));
        throw unreadable;
      }
    }
  }

  private int readIntoRing(ByteBuffer ring) throws IOException {
    int start = ring.position();
    int limit = ring.limit();
    int count = source.readPromised(ring);
    tally.add(ring.flip().position(start));
    ring.position(ring.limit()).limit(limit);
    return count;
  }

  private void writeAll() throws IOException {
    ByteBuffer chunk = ByteBuffer.allocateDirect(Frame.MAX_CHUNK);
    while (fill(chunk.clear())) {
      takeReplies();
      frames.write(new Frame(Frame.Kind.DATA, 0, 0, chunk.remaining()));
      frames.wire().write(chunk);
    }
  }

  private void grantAll(Chunks chunks) throws IOException {
    for (long sequence = 0; ; sequence++) {
      if (grants.size() == Chunks.COUNT) {
        onReply(frames.read());
      }
      ByteBuffer chunk = chunks.view(sequence);
      if (!fill(chunk)) {
        return;
      }
      Grant grant = chunks.memory().grantRead(chunks.offset(sequence), chunk.remaining());
      grants.add(grant);
      frames.write(Frame.grant(grant.descriptor()));
    }
  }

  /** Reads the next chunk; false at the end of the source. */
  private boolean fill(ByteBuffer chunk) throws IOException {
    turn.unlock();
    try {
      if (source.read(chunk) < 0) {
        return false;
      }
    } finally {
      turn.lock();
      throwIfWatcherSawFailure();
    }
    tally.add(chunk.flip());
    return true;
  }

  private void throwIfWatcherSawFailure() throws IOException {
    if (seenByWatcher != null) {
      throw seenByWatcher;
    }
  }

  private void takeReplies() throws IOException {
    for (Frame reply; (reply = frames.poll()) != null; ) {
      onReply(reply);
    }
  }

  private void onReply(Frame reply) throws ProtocolException {
    reply.expect(Frame.Kind.TAKEN);
    Grant oldest = grants.poll();
    if (oldest == null) {
      throw new ProtocolException("the peer sent TAKEN with no grant open");
    }
    oldest.close();
  }

  /** Notices a lost receiver while the sending thread waits on a pipe that has gone quiet. */
  private void watch() {
    try {
      while (isReceiverWell()) {
        Thread.sleep(WATCH_INTERVAL);
      }
      source.close();
    } catch (InterruptedException | IOException over) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isReceiverWell() {
    if (!turn.tryLock()) {
      return true;
    }
    try {
      takeReplies();
      return true;
    } catch (IOException e) {
      seenByWatcher = e;
      return false;
    } finally {
      turn.unlock();
    }
  }
}
