package io.proverb.smbdirect;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ReceiveRequest;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * The incoming direction: checks each message, keeps its payload, and replaces its receive (R8).
 */
final class Receiver {
  /** Set in the tag of every receive, above its slot. */
  static final int TAG = 1 << 20;

  private static final int CHAIN = 16;

  private final Endpoint endpoint;
  private final WorkQueue queue;
  private final Credits credits;
  private final Counters counters;
  private final GrowingPool buffers;
  private final ReceiveWindow window;
  private final boolean batches;
  private final Inbox inbox;
  private final Reassembly reassembly;
  private final DataHeader header = new DataHeader();
  private final ReceiveRequest[] chain = new ReceiveRequest[CHAIN];
  private final int receiveSize;
  private final long highBacklog;
  private final long fullBacklog;
  private int missing;
  private boolean discarding;

  /**
   * Posts nothing yet.
   *
   * @param batches whether receives may be replaced some at a time, and not each as it completes
   */
  Receiver(
      Endpoint endpoint,
      WorkQueue queue,
      Terms terms,
      Buffers pools,
      Credits credits,
      Counters counters,
      ReceiveWindow window,
      Inbox inbox,
      boolean batches) {
    this.endpoint = endpoint;
    this.queue = queue;
    this.credits = credits;
    this.counters = counters;
    this.window = window;
    this.inbox = inbox;
    this.batches = batches;
    buffers = pools.receives();
    reassembly = new Reassembly(terms.own().fragmentedSize());
    receiveSize = terms.receiveSize();
    missing = window.size() + 1;
    highBacklog = terms.own().fragmentedSize();
    // Room for what was granted before holding back began, and then for the grants of R4.
    fullBacklog = 2 * highBacklog + (pools.credits() + 1L) * receiveSize;
  }

  /** Takes a message that has arrived, and returns whether it asks for a response. */
  boolean onReceived(int slot, Completion completion, long nowNs) throws ProtocolException {
    long base = buffers.offset(slot);
    header.decode(buffers.memory(slot), base, completion.length());
    credits.onReceived(header.creditsRequested(), header.creditsGranted());
    int length = header.dataLength();
    int wholeLength = reassembly.onFragment(length, header.remainingDataLength());
    missing += 1 + window.onMessage(nowNs);
    counters.onReceived(length);
    if (completion.hasInvalidatedKey()) {
      endpoint.signalInvalidated(completion.invalidatedKey());
    }
    if (length == 0 || discarding) {
      buffers.release(slot);
    } else {
      inbox.add(slot, base + header.dataOffset(), length);
      if (wholeLength > 0) {
        inbox.endMessage(wholeLength);
        endpoint.signalReadable();
      }
    }
    return header.responseRequested();
  }

  /** Takes back the buffer of a receive that brought nothing usable. */
  void onLost(int slot) {
    buffers.release(slot);
  }

  /** Whether {@link #replenish} cannot wait until this end next sends. */
  boolean isReplenishDue() {
    return !batches
        || missing >= Math.clamp(window.size() / 4, 2, CHAIN)
        || credits.needsReceives();
  }

  /**
   * R8: brings the receive queue back to its full depth, whether or not anything was read. With
   * batches, unread fragments keep their buffers until credits are short, and then give them up a
   * piece at a time.
   */
  void replenish() {
    for (int evicted = 0; missing > 0; ) {
      int count = Math.min(missing, CHAIN);
      while (buffers.available() < count
          && (!batches || (credits.needsReceives() && evicted < MessageTransport.PIECE_BYTES))) {
        evicted += inbox.evict();
      }
      count = Math.min(count, buffers.available());
      if (count == 0) {
        return;
      }
      ReceiveRequest next = null;
      for (int i = count - 1; i >= 0; i--) {

        int slot = buffers.take();
        if (chain[i] == null) {
          chain[i] = new ReceiveRequest();
        }
        next =
            chain[i]
                .receive(queue.requestId(TAG | slot))
                .add(buffers.region(slot), buffers.offset(slot), receiveSize)
                .followedBy(next);
      }
      queue.post(chain[0]);
      missing -= count;
      credits.onPosted(count);
    }
  }

  /**
   * The peer has disconnected. Finishes a message that it had begun, if it left the rest.
   *
   * @return the error to give after the whole messages, or null for a clean end
   */
  @Nullable IOException onDisconnected(@Nullable SharedRemainder remainder, IOException cause) {
    if (reassembly.owed() == 0 || discarding) {
      return null;
    }
    if (remainder != null && remainder.complete(reassembly, inbox)) {
      inbox.endMessage(reassembly.length());
      return null;
    }
    return new SocketException(
        "the connection ended inside a message, of whose %d bytes %d are missing: %s"
            .formatted(reassembly.length(), reassembly.owed(), cause.getMessage()),
        cause);
  }

  /** A train is never held back while it is all that the reader could be waiting for. */
  Credits.Backlog backlog() {
    long footprint = inbox.footprint();
    if (footprint < highBacklog || !inbox.hasMessage()) {
      return Credits.Backlog.LOW;
    }
    return footprint < fullBacklog ? Credits.Backlog.HIGH : Credits.Backlog.FULL;
  }

  /** Drops what is unread and all that follows. Credits still flow, so both ends can finish. */
  void discard() {
    discarding = true;
    inbox.clear();
  }
}
