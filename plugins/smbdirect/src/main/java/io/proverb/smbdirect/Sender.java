package io.proverb.smbdirect;

import static io.proverb.plugin.MessageTransport.PIECE_BYTES;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.Task;
import io.proverb.verbs.Timer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * The outgoing direction: cuts messages into fragments, and decides what takes each free slot and
 * credit. It holds at most one unfinished message, which is the batch credit of R3.
 */
final class Sender {
  /** How long a peer has to refill before the reserve of credits is spent on data. */
  private static final long RESERVE_PATIENCE_NS = TimeUnit.SECONDS.toNanos(1);

  private final Endpoint endpoint;
  private final Timer reserveWait;
  private final SendQueue queue;
  private final Credits credits;
  private final Transfers transfers;
  private final Counters counters;
  private final DataHeader header = new DataHeader();
  private final int creditsRequested;
  private final int fragmentSize;

  private final HeldMessage held;
  private final UncopiedMessage uncopied = new UncopiedMessage();
  private final Task pump;
  private int messageNumber;
  private int heldOffset;
  private int heldLength;
  private long heldBehind;

  private boolean published;
  private boolean inTrain;
  private long token = MessageTransport.NO_TOKEN;
  private boolean messageOwed;
  private boolean probeOwed;
  private boolean refused;
  private boolean shortOfCredits;

  Sender(
      Endpoint endpoint,
      Terms terms,
      SendQueue queue,
      Credits credits,
      Transfers transfers,
      Counters counters,
      HeldMessage held,
      Task pump) {
    this.held = held;
    this.pump = pump;
    this.endpoint = endpoint;
    reserveWait =
        endpoint
            .scope()
            .timer(
                () -> {
                  credits.releaseReserve();
                  pump.request();
                });
    this.queue = queue;
    this.credits = credits;
    this.transfers = transfers;
    this.counters = counters;
    creditsRequested = terms.own().credits();
    fragmentSize = terms.sendSize() - DataHeader.PAYLOAD_OFFSET;
  }

  /** Whether a message can begin now. After false, the endpoint is signalled when one can. */
  boolean isWritable() {
    if (heldLength > 0 || !canSend()) {
      refused = true;
      return false;
    }
    return true;
  }

  /**
   * Takes a message once {@link #isWritable}, and keeps a copy of the part that cannot leave yet. A
   * long one is left to {@link #takePiece}.
   */
  void send(MemorySegment source, long offset, int length, long invalidate) {
    if (length > PIECE_BYTES) {
      uncopied.begin(source, offset, length);
      beginInPieces(length, invalidate);
      return;
    }
    int sent = begin(source, offset, length, invalidate);
    if (sent < length) {
      held.copy(source, offset, sent, length, length);
      hold(sent, length);
    }
  }

  /** Takes a message in parts. */
  void send(ByteBuffer[] parts, int length) {
    if (length > PIECE_BYTES) {
      uncopied.begin(parts, length);
      beginInPieces(length, MessageTransport.NO_TOKEN);
      return;
    }
    held.gather(parts, 0, length, length);
    int sent = begin(held.memory(), 0, length, MessageTransport.NO_TOKEN);
    if (sent < length) {
      hold(sent, length);
    }
  }

  private void beginInPieces(int length, long invalidate) {
    openMessage(invalidate);
    heldOffset = 0;
    heldLength = length;

    published = false;
  }

  /**
   * Posts or keeps the next whole fragments of a long message.
   *
   * @return whether there are more
   */
  boolean takePiece(boolean mayPost) {
    int from = uncopied.position();
    int piece = uncopied.take(Math.max(1, PIECE_BYTES / fragmentSize) * fragmentSize);
    if (mayPost
        && uncopied.isContiguous()
        && from == heldOffset
        && transfers.hasPosted(heldBehind)) {
      advance(sendFragments(uncopied.memory(), uncopied.offsetOf(from), piece));
    }
    uncopied.keep(Math.max(from, heldOffset), held);
    if (mayPost) {
      pump();
    }
    return uncopied.remaining() > 0;
  }

  private void openMessage(long invalidate) {
    messageNumber++;
    token = invalidate;
    heldBehind = transfers.lastWrite();
  }

  private int begin(MemorySegment source, long offset, int length, long invalidate) {
    openMessage(invalidate);
    if (!transfers.hasPosted(heldBehind)) {
      return 0;
    }
    if (length > fragmentSize) {
      return sendFragments(source, offset, length);
    }
    post(source, offset, length, 0, invalidate);
    queue.flush();
    return length;
  }

  private void hold(int sent, int length) {
    heldOffset = sent;
    heldLength = length - sent;
    published = inTrain && held.publish(messageNumber, sent);
    queue.setBacklog(true);
  }

  /** Has some message go out soon: the next fragment, or else an empty one. */
  void oweMessage() {
    messageOwed = true;
  }

  /** As {@link #oweMessage}, and that message asks for a response. */
  void oweProbe() {
    messageOwed = true;
    probeOwed = true;
  }

  /** The bytes that wait for credits or slots. */
  int heldBytes() {
    return heldLength;
  }

  /** Those of them that would be lost with this process. */
  int privateBytes() {
    return published ? 0 : heldLength;
  }

  /** Whether a message from the peer may let {@link #pump} do something. */
  boolean isWaiting() {
    return heldLength > 0 || messageOwed || refused || shortOfCredits;
  }

  /** Frees memory that is out of use. Returns whether any is left. */
  boolean trim() {
    return heldLength > 0 || held.trim();
  }

  /** Posts all that can go now. */
  void pump() {
    if (queue.hasSlot()) {
      counters.slots.end();
    }
    if (shortOfCredits && credits.canSpend(messageOwed)) {
      shortOfCredits = false;
      counters.credits.end();
      reserveWait.cancel();
    }
    sendHeld();
    // R3: an empty message inside a train would read as its end.
    if (!inTrain && (messageOwed || credits.isRefillDue()) && canSend()) {
      post(held.memory(), 0, 0, 0, MessageTransport.NO_TOKEN);
      queue.flush();
    }
    if (transfers.post()) {
      sendHeld();
    }
    queue.setBacklog(heldLength > 0 && uncopied.remaining() == 0);
    if (refused && heldLength == 0 && canSend()) {
      refused = false;
      endpoint.signalWritable();
    }
  }

  private void sendHeld() {
    if (heldLength > uncopied.remaining() && transfers.hasPosted(heldBehind)) {
      advance(sendFragments(held.memory(), heldOffset, heldLength - uncopied.remaining()));
      published =
          published
              || (inTrain && uncopied.remaining() == 0 && held.publish(messageNumber, heldOffset));
    }
  }

  private void advance(int sent) {
    heldOffset += sent;
    heldLength -= sent;
  }

  /** Every fragment but the last is full: Linux can hang on a message that comes in too many. */
  private int sendFragments(MemorySegment source, long offset, int length) {
    int sent = 0;
    while (sent < length && canSend()) {
      int size = Math.min(fragmentSize, length - sent);
      int remaining = length - sent - size + uncopied.remaining();
      post(source, offset + sent, size, remaining, token);
      token = MessageTransport.NO_TOKEN;
      sent += size;
      inTrain = remaining > 0;
    }
    queue.flush();
    return sent;
  }

  private void post(MemorySegment source, long offset, int length, int remaining, long invalidate) {
    header.set(creditsRequested, credits.spend(), probeOwed, length, remaining);
    queue.send(header, source, offset, invalidate);
    counters.onSent(length);
    messageOwed = false;
    probeOwed = false;
  }

  private boolean canSend() {
    if (!queue.hasSlot()) {
      counters.slots.begin();
      return false;
    }
    if (!credits.canSpend(messageOwed)) {
      if (!shortOfCredits) {
        // R4 may only be waiting for a receive whose posting was put off.
        pump.request();
      }
      shortOfCredits = true;
      counters.credits.begin();
      if (credits.isDownToReserve() && !reserveWait.isScheduled()) {
        reserveWait.schedule(RESERVE_PATIENCE_NS);
      }
      return false;
    }
    return true;
  }
}
