package io.proverb.cli;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.MessageConnection;
import io.proverb.Transfer;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** The receiving end of a file transfer. */
final class Receiver {
  private static final Duration OFFER_TIMEOUT = Duration.ofSeconds(10);

  private record Read(Transfer transfer, ByteBuffer chunk, int token) {}

  private final Connection connection;
  private final FrameChannel frames;
  private final Frame offer;

  private Receiver(Connection connection) throws IOException {
    this.connection = connection;
    this.frames = new FrameChannel(connection, "sender");
    this.offer = frames.read(OFFER_TIMEOUT).expect(Frame.Kind.OFFER);
  }

  /** Waits for a sender. Other callers, such as a probe of the port, are turned away. */
  static Receiver accept(Listener<Connection> listener) throws IOException {
    while (true) {
      Connection connection = listener.accept();
      try {
        return new Receiver(connection);
      } catch (IOException e) {
        System.err.println(
            "still listening: "
                + connection.remoteAddress()
                + " offered no file ("
                + Text.describe(e)
                + ")");
        connection.abort();
      }
    }
  }

  /** The path, and how the bulk of the bytes go. */
  String route() {
    return connection.path() + (grantSize() > 0 ? ", by RDMA read" : "");
  }

  private int grantSize() {
    return connection instanceof MessageConnection messages
        ? Math.min(messages.maxTransferSize(), Frame.MAX_CHUNK)
        : 0;
  }

  /** Receives, verifies and commits the file, confirms that to the sender, and hangs up. */
  void run(Sink sink, Tally tally) throws IOException {
    try (connection) {
      try {
        frames.write(new Frame(Frame.Kind.READY, 0, 0, grantSize()));
        tally.start(offer.number());
        tally.verify(grantSize() > 0 ? pullAll(sink, tally) : readAll(sink, tally));
        sink.commit();
      } catch (IOException e) {
        throw frames.explain(e, tally.bytes());
      } finally {
        tally.stop();
      }
      confirm(tally);
    }
  }

  private void confirm(Tally tally) throws IOException {
    try {
      frames.write(tally.toFrame(Frame.Kind.DONE));
    } catch (IOException e) {
      throw new TransferException("the file is whole, but the sender could not be told", e);
    }
    frames.awaitHangUp();
  }

  private Frame readAll(Sink sink, Tally tally) throws IOException {
    RingAccess.Piece store =
        bytes -> {
          int count = bytes.remaining();
          tally.add(bytes);
          sink.write(bytes);
          return count;
        };
    var ring = new RingAccess(store);
    boolean inRing = RingAccess.suits(connection);
    ByteBuffer chunk = ByteBuffer.allocateDirect(inRing ? 0 : Frame.MAX_CHUNK);
    Frame frame = frames.read();
    for (; frame.kind() == Frame.Kind.DATA; frame = frames.read()) {
      if (!inRing) {
        frames.wire().readFully(chunk.clear().limit(frame.length()));
        store.move(chunk.flip());
      } else if (((ByteStream) connection).transferTo(ring, -1, frame.length()) < frame.length()) {
        throw new EOFException("the peer disconnected");
      }
    }
    return frame.expect(Frame.Kind.END);
  }

  /** Keeps an RDMA read running for each grant that has arrived, and stores the oldest. */
  private Frame pullAll(Sink sink, Tally tally) throws IOException {
    var messages = (MessageConnection) connection;
    var chunks = new Chunks(messages, grantSize());
    Queue<Read> reads = new ArrayDeque<>();
    long sequence = 0;
    while (true) {
      Frame frame =
          reads.isEmpty() ? frames.read() : reads.size() < Chunks.COUNT ? frames.poll() : null;
      if (frame == null) {
        store(reads.remove(), sink, tally);
      } else if (frame.kind() == Frame.Kind.GRANT) {
        int length = frame.length();
        if (length > grantSize()) {
          throw new ProtocolException(
              "the peer granted " + length + " bytes, above " + grantSize());
        }
        Transfer transfer =
            messages.startRead(
                List.of(frame.descriptor()), 0, chunks.memory(), chunks.offset(sequence), length);
        reads.add(new Read(transfer, chunks.view(sequence++).limit(length), frame.word()));
      } else {
        frame.expect(Frame.Kind.END);
        while (!reads.isEmpty()) {
          store(reads.remove(), sink, tally);
        }
        return frame;
      }
    }
  }

  private void store(Read read, Sink sink, Tally tally) throws IOException {
    read.transfer().await();
    var taken = new Frame(Frame.Kind.TAKEN, 0, 0, 0);
    if (offer.word() == Frame.INVALIDATABLE) {
      frames.writeAndInvalidate(taken, read.token());
    } else {
      frames.write(taken);
    }
    tally.add(read.chunk());
    sink.write(read.chunk());
  }
}
