package io.proverb.smcr.stream;

import io.proverb.plugin.Metrics;
import io.proverb.plugin.SlotPool;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.link.DeliveryListener;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.SendStalls;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.SendRequest;
import java.lang.foreign.MemorySegment;

/**
 * Everything that one connection sends. Since a CDC is a snapshot, whatever is due while the
 * connection waits for a slot leaves as one transfer: at most two RDMA writes and the CDC.
 */
final class Transmitter implements DeliveryListener {
  private static final int FINAL = Cdc.CLOSED | Cdc.ABORT;

  private final SmcStream stream;
  private final ReceiveRing ring;
  private final Clc.Ring target;
  private final PeerRmb targetRmb;
  private final SendWindow window;
  private final SendBuffer sendBuffer;
  private final boolean buffered;
  private final int directLimit;
  private final SendStalls stalls;
  private final Metrics.Stall windowStall;
  private final SendRequest first = new SendRequest();
  private final SendRequest second = new SendRequest();
  private final Cdc cdc = new Cdc();
  private Link link;
  private SlotPool.Claimant claimant;
  private int sequence;
  private int deliveredSequence;
  private int closeFlags;
  private int postedFlags;
  private int deliveredFlags;
  private int inFlight;
  private boolean inLine;
  private boolean stopped;
  private boolean writerWaiting;
  private boolean validationDue;
  private boolean snapshotDue;
  private long messages;
  private long rdmaBytes;

  Transmitter(
      SmcStream stream,
      Reservation reservation,
      ReceiveRing ring,
      Clc.Ring target,
      PeerRmb targetRmb,
      Metrics metrics) {
    this.stream = stream;
    this.ring = ring;
    this.target = target;
    this.targetRmb = targetRmb;
    link = reservation.link();
    claimant = link.sender.claimant(this::onTurn);
    sequence = reservation.group().origin();
    deliveredSequence = sequence;
    window = new SendWindow(target.size(), sequence);
    sendBuffer = new SendBuffer(reservation.rmb().sendBuffer);
    buffered = reservation.rmb().sendBuffer != null;
    // A long write goes in quarters of the ring, so that the reader can start on the first.
    directLimit =
        reservation.group().terms().allowsFailover()
            ? 0
            : Math.min(link.sender.inlineBytes(), target.size() / 4);
    stalls = new SendStalls(metrics);
    windowStall = metrics.stall("window");
    metrics.gauge("send-bytes", () -> messages * Cdc.LENGTH);
    metrics.gauge("rdma-write-bytes", () -> rdmaBytes);
    metrics.gauge("peer-ring-free", window::room);
    metrics.gauge("unsent-bytes", window::unposted);
  }

  /** Takes what it can, straight from the caller's memory where that is allowed. */
  int write(MemorySegment source, long offset, int length) {
    int taken = 0;
    if (!inLine
        && !writerWaiting
        && window.unposted() == 0
        && (length <= directLimit || !buffered)) {
      taken = writeDirect(source, offset, length);
    }
    if (taken < length) {
      int kept = Math.min(length - taken, sendBuffer.space(window));
      if (kept > 0) {
        sendBuffer.put(window.accepted(), source, offset + taken, kept);
        window.accept(kept);
        taken += kept;
        flush();
      }
      if (taken < length) {
        writerWaiting = true;
        if (window.room() <= window.unposted()) {
          windowStall.begin();
        }
      }
    }
    return taken;
  }

  private int writeDirect(MemorySegment source, long offset, int most) {
    int taken = 0;
    while (taken < most) {
      int length = Math.min(Math.min(most - taken, directLimit), window.room());
      int slot = length == 0 ? SlotPool.NONE : takeSlot();
      if (slot == SlotPool.NONE) {
        break;
      }
      int head = Math.min(length, target.size() - window.ring.offset(window.posted()));
      startWrite(first, slot, 0).addInline(source, offset + taken, head);
      if (head < length) {
        startWrite(second, slot, head).addInline(source, offset + taken + head, length - head);
      }
      post(slot, length, head, 0);
      window.accept(length);
      taken += length;
    }
    return taken;
  }

  private int takeSlot() {
    int slot = link.sender.take(claimant);
    if (slot == SlotPool.NONE) {
      inLine = true;
      stalls.begin(link.sender.lacksCredit());
    }
    return slot;
  }

  private void onTurn() {
    inLine = false;
    stalls.end();
    flush();
    wakeWriter();
  }

  /** Sends whatever is due, or waits in line for it. */
  void flush() {
    for (int slot; !inLine && isDue() && (slot = takeSlot()) != SlotPool.NONE; ) {
      if (validationDue) {
        validationDue = false;
        cdc.set(deliveredSequence, target.token(), 0, 0, Cdc.VALIDATION);
        send(slot, link.sender.prepare(slot, cdc), window.posted());
      } else {
        postBuffered(slot);
      }
    }
  }

  private boolean isDue() {
    if (stopped) {
      return false;
    }
    boolean ownNews = window.unposted() > 0 ? window.room() > 0 : closeFlags != postedFlags;
    return ownNews || validationDue || snapshotDue || (!hasPostedFinal() && ring.owesUpdate());
  }

  /** Both rings are powers of two, so bytes that cross the larger one's end cross the smaller's. */
  private void postBuffered(int slot) {
    int lap = Math.min(sendBuffer.size(), target.size());
    int length = Math.min(Math.min(window.unposted(), window.room()), lap);
    int head = Math.min(length, lap - ((int) window.posted() & (lap - 1)));
    if (head > 0) {
      sendBuffer.addTo(startWrite(first, slot, 0), link, window.posted(), head);
    }
    if (head < length) {
      sendBuffer.addTo(startWrite(second, slot, head), link, window.posted() + head, length - head);
    }
    if (length == window.unposted()) {
      postedFlags = closeFlags;
    }
    post(slot, length, head, postedFlags);
  }

  private SendRequest startWrite(SendRequest write, int slot, int skipped) {
    long at = target.offset() + window.ring.offset(window.posted() + skipped);
    return write.write(
        link.sender.writeId(slot), targetRmb.address(link) + at, targetRmb.rkey(link));
  }

  /** Posts the writes that were prepared, of {@code head} bytes and the rest, and their CDC. */
  private void post(int slot, int length, int head, int flags) {
    long end = window.posted() + length;
    int blocked = length == window.room() ? Cdc.BLOCKED : 0;
    cdc.set(++sequence, target.token(), window.ring.cursor(end), ring.report(), flags | blocked);
    SendRequest chain = link.sender.prepare(slot, cdc);
    if (head < length) {
      chain = second.followedBy(chain);
    }
    if (head > 0) {
      chain = first.followedBy(chain);
    }
    send(slot, chain, end);
    snapshotDue = false;
    window.post(length);
    rdmaBytes += length;
    link.countWritten(length);
  }

  private void send(int slot, SendRequest chain, long end) {
    link.sender.post(slot, chain, this, end);
    inFlight++;
    messages++;
  }

  @Override
  public void onDelivered(long end, int cdcSequence, int flags) {
    inFlight--;
    window.onDelivered(end);
    deliveredSequence = cdcSequence;
    deliveredFlags |= flags;
    wakeWriter();
    if (closeFlags != 0) {
      stream.settle();
    }
  }

  /** Takes the consumer cursor of a CDC, and returns whether it is possible. */
  boolean onConsumed(long cursor) {
    int freed = window.onConsumed(cursor);
    if (freed > 0) {
      windowStall.end();
      wakeWriter();
    }
    return freed >= 0;
  }

  private void wakeWriter() {
    if (writerWaiting && sendBuffer.space(window) > 0) {
      writerWaiting = false;
      stream.onWritable();
    }
  }

  /** Adds a flag that follows the last byte, and stays in every later CDC. */
  void addCloseFlag(int flag) {
    closeFlags |= flag;
  }

  /** Drops the bytes that have not been posted. What was to follow them would now be untrue. */
  void cutShort() {
    if (window.unposted() > 0) {
      window.dropUnannounced();
      closeFlags &= postedFlags | Cdc.ABORT;
    }
  }

  /** The peer reads no more, and may give its ring to another connection. */
  void dropData() {
    window.dropAll();
    windowStall.end();
  }

  boolean writesTo(PeerRmb rmb) {
    return targetRmb.equals(rmb);
  }

  /**
   * Goes on over another link: first a validation of what is known to have arrived, and then, as
   * one transfer, all the rest again.
   *
   * @return false if the peer has given no key for that link
   */
  boolean moveTo(Link survivor) {
    leaveLine();
    link = survivor;
    claimant = link.sender.claimant(this::onTurn);
    inFlight = 0;
    if (!hasDeliveredFinal()) {
      window.rewind();
      validationDue = true;
    }
    snapshotDue = closeFlags != (deliveredFlags & closeFlags) || !hasDeliveredFinal();
    wakeWriter();
    return targetRmb.isReachedBy(survivor);
  }

  /** Sends nothing more. */
  void stop() {
    stopped = true;
    leaveLine();
    windowStall.end();
  }

  private void leaveLine() {
    claimant.withdraw();
    inLine = false;
    stalls.end();
  }

  private boolean hasPostedFinal() {
    return (postedFlags & FINAL) != 0;
  }

  /** Whether the peer has everything up to this end's close or abort. */
  boolean hasDeliveredFinal() {
    return (deliveredFlags & FINAL) != 0;
  }

  /** Whether the device is done with this connection's memory. */
  boolean isIdle() {
    return inFlight == 0;
  }
}
