package io.proverb.iwarp;

import io.proverb.verbs.Timer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Moves the bytes of an established connection between its socket and the protocol objects. It
 * keeps reading while a write is blocked, or two busy peers would wait for each other for ever.
 */
final class Pump {
  /** System calls in one turn, so that a busy connection does not starve the others. */
  private static final int MAX_READS = 32;

  private static final int MAX_WRITES = 8;

  /** From this size on, payload is worth a read of its own, straight into its final place. */
  private static final int DIRECT_BYTES = 16 * 1024;

  /** The longest trailer, and the header after it. */
  private static final int BETWEEN_PAYLOADS = 3 + Fpdu.CRC_BYTES + Fpdu.UNTAGGED_HEADER;

  private static final long FIRST_NUDGE_NS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int MAX_NUDGES = 5;
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final IwarpQueuePair owner;
  private final IwarpDriver driver;
  private final Wire wire;
  private final Agreement agreed;
  private final int longUlpdu;
  private final Placement placement;
  private final FpduParser parser;
  private final Segmenter segmenter;
  private final Timer nudgeTimer;

  /** The start of an FPDU, ready to be appended to. */
  private @Nullable Chunk input;

  /** FPDUs that the socket has not taken yet. */
  private @Nullable Chunk output;

  private boolean expectLargePayload;
  private boolean heardPeer;
  private boolean sendsLongFrames;
  private boolean outputBroken;
  private int nudges;

  Pump(IwarpQueuePair owner, Wire wire, Agreement agreed, int longUlpdu) {
    this.owner = owner;
    this.longUlpdu = longUlpdu;
    this.wire = wire;
    this.agreed = agreed;
    driver = owner.domain.device.driver;
    InboundReads inboundReads = new InboundReads(agreed.inboundReads());
    placement = new Placement(owner.domain, owner.sends, owner.receives, inboundReads, agreed);
    parser = new FpduParser(placement, agreed.crc());
    segmenter = new Segmenter(owner.domain, owner.sends, inboundReads, agreed);
    nudgeTimer = driver.reactor.timer(this::nudge);
  }

  void start() {
    wire.handOver(SelectionKey.OP_READ, this::onReady);
    send();
  }

  private void onReady(int operations) {
    if ((operations & SelectionKey.OP_WRITE) != 0) {
      write();
    }
    if ((operations & SelectionKey.OP_READ) != 0 && owner.isConnected()) {
      read();
    }
  }

  void read() {
    try {
      int reads = 1;
      while (readOnce() && reads < MAX_READS) {
        reads++;
      }
    } catch (Fault fault) {
      // Reads that came before the offender are answered, as far as the socket takes them.
      noticePeer();
      send();
      owner.fail(fault, placement.offender());
      return;
    } catch (IOException e) {
      noticePeer();
      owner.onLost(e);
      return;
    }
    noticePeer();
    send();
  }

  /** A responder may send nothing until the initiator's first FPDU has arrived. */
  private void noticePeer() {
    if (!heardPeer && placement.heardPeer()) {
      heardPeer = true;
      nudgeTimer.cancel();
      owner.onFirstFpdu();
    }
    if (!sendsLongFrames && placement.peerTakesLongFrames()) {
      sendsLongFrames = true;
      segmenter.limitSegments(longUlpdu);
      if (!agreed.initiator()) {
        segmenter.nudge(); // says the same of this end
      }
    }
  }

  /** Returns whether the socket may hold more. */
  private boolean readOnce() throws IOException, Fault {
    int due = parser.payloadLeft();
    ByteBuffer place = due >= DIRECT_BYTES ? placement.destination(due) : null;
    if (place != null) {
      int count = receive(place);
      placement.onPlaced(count);
      parser.skipPayload(count);
      expectLargePayload = placement.messageContinues();
      return count == due;
    }
    if (input == null) {
      input = driver.chunks.take();
    }
    Chunk chunk = input;
    ByteBuffer bytes = chunk.bytes();
    if (expectLargePayload && due < DIRECT_BYTES) {
      bytes.limit(bytes.position() + due + BETWEEN_PAYLOADS);
    }
    int count = receive(bytes);
    boolean full = !bytes.hasRemaining();
    expectLargePayload &= count == 0;
    bytes.flip();
    parser.parse(chunk);
    if (bytes.hasRemaining()) {
      keepRest(bytes);
    } else {
      input = null;
      driver.chunks.give(chunk);
    }
    return full;
  }

  private static void keepRest(ByteBuffer bytes) {
    if (bytes.position() == 0) {
      bytes.position(bytes.limit()).limit(bytes.capacity());
    } else {
      bytes.compact();
    }
  }

  private int receive(ByteBuffer bytes) throws IOException {
    int count = wire.channel.read(bytes);
    if (count < 0) {
      throw new EOFException();
    }
    if (count > 0) {
      owner.completions.onActive(this);
    }
    return count;
  }

  /** Sends what is ready, unless the socket is known to be full. */
  void send() {
    if (output == null
        && !outputBroken
        && (heardPeer || agreed.initiator())
        && segmenter.hasWork()) {
      write();
    }
  }

  private void write() {
    owner.completions.onActive(this);
    try {
      int writes = 1;
      while (writeOnce() && segmenter.hasWork() && writes < MAX_WRITES) {
        writes++;
      }
    } catch (Fault fault) {
      owner.fail(fault, NOTHING);
      return;
    } catch (IOException e) {
      // What the peer sent before it went, a Terminate perhaps, is still to be read.
      outputBroken = true;
    }
    boolean more = !outputBroken && (output != null || segmenter.hasWork());
    wire.interest(SelectionKey.OP_READ | (more ? SelectionKey.OP_WRITE : 0));
    if (!heardPeer && nudges < MAX_NUDGES && !nudgeTimer.isScheduled()) {
      nudgeTimer.schedule(FIRST_NUDGE_NS << nudges);
    }
  }

  /** Returns whether the socket took all that it was given. */
  private boolean writeOnce() throws IOException, Fault {
    if (output == null) {
      output = driver.chunks.take();
      try {
        segmenter.fill(output);
      } finally {
        output.bytes().flip();
      }
    }
    Chunk chunk = output;
    wire.channel.write(chunk.bytes());
    if (chunk.bytes().hasRemaining()) {
      return false;
    }
    output = null;
    driver.chunks.give(chunk);
    owner.sends.onWritten();
    return true;
  }

  /**
   * Just after its reply siw does not watch the socket, and an FPDU that arrives then lies unread
   * until more bytes follow. So while a responder is silent, a few harmless ones do.
   */
  private void nudge() {
    nudges++;
    read();
    if (!heardPeer && owner.isConnected()) {
      segmenter.nudge();
      send();
    }
  }

  /** Lets go of the socket, which closes after the FPDUs in hand and then {@code farewell}. */
  void stop(ByteBuffer farewell) {
    nudgeTimer.cancel();
    owner.completions.onStopped(this);
    ByteBuffer pending = output == null ? NOTHING : output.bytes();
    ByteBuffer unsent = ByteBuffer.allocate(pending.remaining() + farewell.remaining());
    unsent.put(pending.duplicate()).put(farewell).flip();
    if (output != null) {
      driver.chunks.give(output);
      output = null;
    }
    if (input != null) {
      driver.chunks.give(input);
      input = null;
    }
    Linger.start(driver, wire, unsent);
  }

  boolean usesCrc() {
    return agreed.crc();
  }
}
