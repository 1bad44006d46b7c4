package io.proverb.smbdirect;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.plugin.MessageTransport;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.SendRequest;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The local send queue: a slot for every work request (R5), posted in chains of which only the last
 * request is signalled (R6) and frees anything (R7).
 *
 * <p>On a link of memory an inline send is with the peer once it is posted, and holds no buffer. So
 * there a chain is signalled only when a quarter of the slots wait for that.
 */
final class SendQueue {
  static final int CHAIN = 16;

  /** Waits for the end of a request. */
  interface Owner {
    /** The device is done with one request. It failed unless {@code failure} is null. */
    void onRequestDone(@Nullable IOException failure);
  }

  private final WorkQueue queue;
  private final GrowingPool slots;
  private final boolean signalsRarely;
  private final int inlineBytes;
  private final SendRequest[] chain = new SendRequest[CHAIN];
  private final MemorySegment inlineHeaders;
  private final IntQueue outstanding;
  private final boolean[] endsChain;
  private final @Nullable Owner[] owners;
  private final int[] payloads;
  private int chained;
  private int unsignalled;
  private int signalled;
  private boolean needsSignal;
  private long lostBytes;
  private int newestSlot;

  /**
   * Makes an empty queue.
   *
   * @param inlineHeaders room for the headers of one chain
   */
  SendQueue(WorkQueue queue, Buffers buffers, MemorySegment inlineHeaders, boolean signalsRarely) {
    this.queue = queue;
    this.inlineHeaders = inlineHeaders;
    this.signalsRarely = signalsRarely;
    slots = buffers.sends();
    inlineBytes = buffers.inlineBytes();
    outstanding = new IntQueue(slots.most());
    endsChain = new boolean[slots.most()];
    owners = new Owner[slots.most()];
    payloads = new int[slots.most()];
  }

  /** R5: whether one more request can be added, whatever the peer has granted. */
  boolean hasSlot() {
    return slots.available() > 0
        || (slots.size() < slots.most() && slots.growTo(Math.min(2 * slots.size(), slots.most())));
  }

  /** Whether no completion is awaited. */
  boolean isIdle() {
    return signalled == 0;
  }

  /** Whether every request is known to have ended. If not, a completion will follow. */
  boolean confirm() {
    if (unsignalled > 0) {
      probe();
    }
    return outstanding.isEmpty();
  }

  /** Posts an RDMA write of nothing, which needs no credit, key or running peer, only a path. */
  void probe() {
    if (isIdle() && hasSlot()) {
      long id = takeSlot();
      chain[chained].write(id, 0, 0);
      needsSignal = true;
      extendChain();
      flush();
      queue.pollSoon();
    }
  }

  /** Says whether an accepted message waits, for a slot or else for the peer's credits. */
  void setBacklog(boolean waiting) {
    queue.setBacklog(waiting);
    if (waiting && !hasSlot()) {
      queue.pollSoon();
    }
  }

  /** Has the completions that are waiting handled. */
  void pollSoon() {
    queue.pollSoon();
  }

  /** The payload of the sends that failed, and of those that are not known to have left. */
  long undelivered() {
    return lostBytes + (signalsRarely ? 0 : Arrays.stream(payloads).asLongStream().sum());
  }

  /** Adds a send. Its payload must stay as it is until {@link #flush}. */
  void send(DataHeader header, MemorySegment payload, long offset, long token) {
    long id = takeSlot();
    SendRequest request =
        token == MessageTransport.NO_TOKEN
            ? chain[chained].send(id)
            : chain[chained].sendWithInvalidate(id, (int) token);
    int length = header.dataLength();
    payloads[newestSlot] = length;
    boolean inline = DataHeader.PAYLOAD_OFFSET + length <= inlineBytes;
    MemorySegment memory = inline ? inlineHeaders : slots.memory(newestSlot);
    long base = inline ? (long) chained * DataHeader.PAYLOAD_OFFSET : slots.offset(newestSlot);
    int headerBytes = header.encode(memory, base);
    if (inline) {
      request.addInline(memory, base, headerBytes);
      if (length > 0) {
        request.addInline(payload, offset, length);
      }
    } else {
      needsSignal = true;
      MemorySegment.copy(payload, JAVA_BYTE, offset, memory, JAVA_BYTE, base + headerBytes, length);
      request.add(slots.region(newestSlot), base, headerBytes + length);
    }
    extendChain();
  }

  /** Adds an RDMA read or write of one range. */
  void transfer(
      Opcode opcode,
      long address,
      int token,
      MemoryRegion local,
      long offset,
      int length,
      Owner owner) {
    long id = takeSlot();
    owners[newestSlot] = owner;
    needsSignal = true;
    SendRequest request =
        opcode == Opcode.READ
            ? chain[chained].read(id, address, token)
            : chain[chained].write(id, address, token);
    request.add(local, offset, length);
    extendChain();
  }

  void bind(MemoryWindow window, Owner owner) {
    long id = takeSlot();
    owners[newestSlot] = owner;
    needsSignal = true;
    chain[chained].bind(id, window);
    extendChain();
  }

  private long takeSlot() {
    if (chain[chained] == null) {
      chain[chained] = new SendRequest();
    }
    newestSlot = slots.take();
    endsChain[newestSlot] = false;
    outstanding.add(newestSlot);
    return queue.requestId(newestSlot);
  }

  private void extendChain() {
    if (chained > 0) {
      chain[chained - 1].followedBy(chain[chained]);
    }
    if (++chained == CHAIN) {
      flush();
    }
  }

  /** R6: posts the open chain. Whoever adds requests calls this before it returns. */
  void flush() {
    if (chained > 0) {
      unsignalled += chained;
      if (!signalsRarely || needsSignal || 4 * unsignalled >= slots.size()) {
        chain[chained - 1].signalled();
        endsChain[newestSlot] = true;
        signalled++;
        unsignalled = 0;
        needsSignal = false;
      }
      int posted = chained;
      chained = 0;
      queue.post(chain[0]);
      for (int i = 0; i < posted; i++) {
        chain[i].forgetFrom(1);
      }
    }
  }

  boolean isSignalled(int slot) {
    return endsChain[slot];
  }

  /** R7: every request of a failed chain completes, but only its last frees it. */
  void onCompleted(int slot, @Nullable IOException failure) {
    if (failure != null) {
      lostBytes += payloads[slot];
      payloads[slot] = 0;
    }
    if (endsChain[slot]) {
      signalled--;
      int released;
      do {
        released = releaseOldest(failure);
      } while (released != slot);
    }
  }

  /** Frees every slot, once the queue pair is destroyed. */
  void abandon(IOException failure) {
    lostBytes = undelivered();
    signalled = 0;
    unsignalled = 0;
    while (!outstanding.isEmpty()) {
      releaseOldest(failure);
    }
  }

  private int releaseOldest(@Nullable IOException failure) {
    int slot = outstanding.remove();
    slots.release(slot);
    payloads[slot] = 0;
    Owner owner = owners[slot];
    if (owner != null) {
      owners[slot] = null;
      owner.onRequestDone(failure);
    }
    return slot;
  }
}
