package io.proverb.smcr.stream;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Loan;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.SlotPool;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.link.DeliveryListener;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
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
  private final SendTurn turn;
  private final Metrics.Stall windowStall;
  private final SendRequest first = new SendRequest();
  private final SendRequest second = new SendRequest();
  private final Cdc cdc = new Cdc();
  private Link link;
  private int sequence;
  private int deliveredSequence;
  private int closeFlags;
  private int postedFlags;
  private int deliveredFlags;
  private int inFlight;
  private boolean stopped;
  private boolean writerWaiting;
  private boolean backlogged;
  private boolean validationDue;
  private boolean snapshotDue;
  private long messages;
  private long rdmaBytes;

  Transmitter(
      SmcStream stream,
      Reservation reservation,
      SendBuffer sendBuffer,
      ReceiveRing ring,
      Clc.Ring target,
      PeerRmb targetRmb,
      Endpoint endpoint) {
    this.stream = stream;
    this.ring = ring;
    this.target = target;
    this.targetRmb = targetRmb;
    link = reservation.link();
    turn = new SendTurn(endpoint, link, this::onTurn);
    sequence = reservation.group().origin();
    deliveredSequence = sequence;
    window = new SendWindow(target.size(), sequence);
    this.sendBuffer = sendBuffer;
    buffered = sendBuffer.isRegistered();
    // A long write goes in quarters of the ring, so that the reader can start on the first.
    directLimit =
        reservation.group().terms().allowsFailover()
            ? 0
            : Math.min(link.sender.inlineBytes(), target.size() / 4);
    Metrics metrics = endpoint.metrics();
    windowStall = metrics.stall("window");
    metrics.total("send-bytes", () -> messages * Cdc.LENGTH);
    metrics.total("rdma-write-bytes", () -> rdmaBytes);
    metrics.gauge("peer-ring-free", window::room);
    metrics.gauge("unsent-bytes", window::unposted);
  }

  /**
   * Takes what it can, straight from the caller's memory where that is allowed. Without a send
   * buffer it takes only what it has posted, so that nothing is lost if this process is killed.
   */
  int write(MemorySegment source, long offset, int length) {
    int taken = 0;
    if (window.unposted() == 0 && (!buffered || (length <= directLimit && !writerWaiting))) {
      taken = writeDirect(source, offset, length);
    }
    int kept = buffered ? Math.min(length - taken, sendBuffer.space(window)) : 0;
    if (kept > 0) {
      sendBuffer.put(window.accepted(), source, offset + taken, kept);
      commit(kept);
    }
    if (taken + kept < length) {
      awaitRoom();
    }
    return taken + kept;
  }

  private int writeDirect(MemorySegment source, long offset, int most) {
    int taken = 0;
    while (taken < most) {
      int length = Math.min(Math.min(most - taken, directLimit), window.room());
      int slot = length == 0 ? SlotPool.NONE : turn.take();
      if (slot == SlotPool.NONE) {
        break;
      }
      int head = Math.min(length, target.size() - window.ring.offset(window.posted()));
      startWrite(first, slot, 0).addInline(source, offset + taken, head);
      if (head < length) {
        startWrite(second, slot, head).addInline(source, offset + taken + head, length - head);
      }
      post(slot, length, head, 0);
      first.forgetFrom(0);
      second.forgetFrom(0);
      window.accept(length);
      taken += length;
    }
    return taken;
  }

  /** Lends room in the send buffer. */
  int lend(Loan loan, int wanted) throws VerbsException {
    if (sendBuffer.space(window) > 0 && (buffered || turn.keep())) {
      return sendBuffer.lend(loan, wanted, window, link);
    }
    awaitRoom();
    return 0;
  }

  /** Sends bytes that have been put into the send buffer. */
  void commit(int count) {
    window.accept(count);
    flush();
    turn.giveBack();
  }

  boolean isWritable() {
    boolean writable = sendBuffer.space(window) > 0 && (buffered || turn.isFree());
    if (!writable) {
      awaitRoom();
    }
    return writable;
  }

  private void awaitRoom() {
    writerWaiting = true;
    if (window.room() <= window.unposted()) {
      windowStall.begin();
    }
  }

  private void onTurn() {
    flush();
    wakeWriter();
  }

  /** Sends whatever is due, or waits in line for it. */
  void flush() {
    for (int slot; isDue() && (slot = turn.take()) != SlotPool.NONE; ) {
      if (validationDue) {
        validationDue = false;
        cdc.set(deliveredSequence, target.token(), 0, 0, Cdc.VALIDATION);
        send(slot, link.sender.prepare(slot, cdc), window.posted());
      } else {
        postBuffered(slot);
      }
    }
    noteBacklog(!stopped && window.unposted() > 0);
  }

  private void noteBacklog(boolean waits) {
    if (waits != backlogged) {
      backlogged = waits;
      link.sender.countBacklog(waits ? 1 : -1);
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
    if (writerWaiting && sendBuffer.space(window) > 0 && (buffered || turn.keep())) {
      writerWaiting = false;
      stream.onWritable();
    }
  }

  /** Adds a flag that follows the last byte, and stays in every later CDC. */
  void addCloseFlag(int flag) {
    closeFlags |= flag;
    writerWaiting &= flag == 0;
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
    noteBacklog(false);
    link = survivor;
    turn.moveTo(survivor);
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
    writerWaiting = false;
    noteBacklog(false);
    turn.leave();
    windowStall.end();
  }

  /** The connection has given up its memory. */
  void release() {
    stop();
    sendBuffer.free(link);
  }

  /** The bytes that were accepted, and that the peer lacks or would if this process ended now. */
  long undelivered() {
    boolean postedHaveLeft = !buffered && !stopped;
    return window.dropped() + (postedHaveLeft ? window.unposted() : window.unconfirmed());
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
