package io.proverb.smcr.link;

import io.proverb.plugin.Metrics;
import io.proverb.plugin.SlotPool;
import io.proverb.plugin.Task;
import io.proverb.plugin.WorkQueue;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A link's send queue. Every message takes one slot, and every one but a credit message also takes
 * a credit. While credits are out, the pool serves nothing but credit messages, so the two are
 * always taken together and claimants keep their places in one line (rule 9).
 */
public final class LinkSender {
  /** Marks the tag of a send. The tags of receives are bare slot numbers. */
  static final int SEND_TAG = 1 << 16;

  /** Marks the tag of an RDMA write, which completes only if it fails. */
  static final int WRITE_TAG = 1 << 17;

  private static final int MAX_WAITING_LLC = 64;

  private final WorkQueue queue;
  private final SlotPool slots;
  private final MemoryRegion region;
  private final MemorySegment memory;
  private final @Nullable MemoryRegion longBuffers;
  private final int inlineBytes;
  private final @Nullable DeliveryListener[] owners;
  private final long[] ends;
  private final int[] sequences;
  private final int[] flags;
  private final SendRequest send = new SendRequest();
  private final Cdc creditMessage = new Cdc();
  private final Queue<ByteBuffer> waitingLlc = new ArrayDeque<>();
  private final SlotPool.Claimant llcClaimant;
  private final SlotPool.Claimant creditClaimant;
  private final SlotPool.Claimant probeClaimant;
  private final Task creditTask;
  private final SendStalls stalls;
  private Credits credits = Credits.unlimited();
  private boolean stopped;
  private int backlogs;
  private long messages;
  private long creditMessages;
  private long sendBytes;

  LinkSender(LinkQueues queues, Metrics metrics) {
    queue = queues.queue();
    slots = queues.sends();
    region = slots.region();
    memory = region.memory();
    longBuffers = queues.longBuffers();
    inlineBytes = queue.capacity().inlineBytes();
    owners = new DeliveryListener[slots.size()];
    ends = new long[slots.size()];
    sequences = new int[slots.size()];
    flags = new int[slots.size()];
    llcClaimant = slots.claimant(SlotPool.Priority.CONTROL, this::flushLlc);
    creditClaimant = slots.claimant(SlotPool.Priority.FLOW_CONTROL, this::sendCredit);
    probeClaimant = slots.claimant(SlotPool.Priority.FLOW_CONTROL, () -> {});
    creditTask = queues.scope().task(this::sendCredit);
    stalls = new SendStalls(metrics);
    metrics.total("messages-sent", () -> messages + creditMessages);
    metrics.total("credit-messages-sent", () -> creditMessages);
    metrics.total("send-bytes", () -> sendBytes);
    metrics.gauge("slots-in-use", () -> slots.size() - slots.available());
  }

  /** Starts to count, from the message after CONFIRM LINK. */
  void use(Credits agreed) {
    credits = agreed;
  }

  public Credits credits() {
    return credits;
  }

  /** The most bytes that a write can take straight from unregistered memory. */
  public int inlineBytes() {
    return inlineBytes;
  }

  /** The ordinary messages so far. */
  long messages() {
    return messages;
  }

  boolean isStalled() {
    return stalls.isRunning();
  }

  /** Whether nothing is in flight, and no LLC message will be. */
  public boolean isIdle() {
    return slots.available() == slots.size() && waitingLlc.isEmpty();
  }

  /** Hands out no more slots. */
  void stop() {
    stopped = true;
    waitingLlc.clear();
    slots.serveDownTo(SlotPool.Priority.FLOW_CONTROL);
    stalls.end();
  }

  public SlotPool.Claimant claimant(Runnable onTurn) {
    return slots.claimant(SlotPool.Priority.DATA, onTurn);
  }

  /**
   * Takes a slot and with it a credit, or joins the line. A thread that only writes never polls, so
   * whoever takes the last of either, or finds none, has the completions handled before it leaves.
   */
  public int take(SlotPool.Claimant claimant) {
    int slot = claimant.tryTake();
    if (stopped) {
      return slot;
    }
    if (slot == SlotPool.NONE) {
      stalls.begin(lacksCredit());
    } else {
      stalls.end();
      credits.take();
    }
    if (lacksCredit()) {
      slots.serveDownTo(SlotPool.Priority.FLOW_CONTROL);
    }
    if (lacksCredit() || slots.available() == 0) {
      queue.pollSoon();
    }
    return slot;
  }

  /**
   * Counts a connection in or out whose accepted bytes wait for a slot, a credit or the peer's
   * ring.
   */
  public void countBacklog(int change) {
    backlogs += change;
    queue.setBacklog(backlogs > 0);
  }

  /** Returns a slot, and its credit, that was taken and not used. */
  public void giveBack(int slot) {
    boolean lacked = lacksCredit();
    credits.giveBack();
    slots.release(slot);
    resumeIfCredited(lacked);
  }

  public boolean lacksCredit() {
    return credits.available() == 0;
  }

  /** The request id for the RDMA writes of a slot. */
  public long writeId(int slot) {
    return queue.requestId(WRITE_TAG | slot);
  }

  /** The request that ends a transfer's chain. It is the only one that is signalled (rule 4). */
  public SendRequest prepare(int slot, Cdc cdc) {
    cdc.write(memory, slots.offset(slot), credits.advertise());
    sequences[slot] = cdc.sequence();
    flags[slot] = cdc.flags();
    return shortSend(slot);
  }

  /** Posts a transfer, and later tells its owner that everything up to {@code end} has arrived. */
  public void post(int slot, SendRequest chain, @Nullable DeliveryListener owner, long end) {
    try {
      queue.post(chain);
    } catch (RuntimeException badMemory) {
      // An application passed memory that cannot be read. That must not cost the link a slot.
      giveBack(slot);
      throw badMemory;
    }
    owners[slot] = owner;
    ends[slot] = end;
    onPosted(Cdc.LENGTH);
  }

  private SendRequest shortSend(int slot) {
    send.send(queue.requestId(SEND_TAG | slot)).signalled().solicited();
    return inlineBytes >= Cdc.LENGTH
        ? send.addInline(memory, slots.offset(slot), Cdc.LENGTH)
        : send.add(region, slots.offset(slot), Cdc.LENGTH);
  }

  private void onPosted(int length) {
    messages++;
    sendBytes += length;
  }

  /** Sends an LLC message, ahead of all data. Returns false if too many are waiting. */
  boolean sendLlc(ByteBuffer message) {
    if (waitingLlc.size() == MAX_WAITING_LLC) {
      return false;
    }
    if (!stopped) {
      waitingLlc.add(message);
      flushLlc();
    }
    return true;
  }

  private void flushLlc() {
    for (int slot; !waitingLlc.isEmpty() && (slot = take(llcClaimant)) != SlotPool.NONE; ) {
      var message = MemorySegment.ofBuffer(waitingLlc.remove());
      int length = (int) message.byteSize();
      if (length == Llc.LENGTH) {
        MemorySegment.copy(message, 0, memory, slots.offset(slot), length);
        queue.post(shortSend(slot));
      } else {
        MemoryRegion buffers = Objects.requireNonNull(longBuffers);
        MemorySegment.copy(message, 0, buffers.memory(), LinkQueues.LONG_SEND, length);
        send.send(queue.requestId(SEND_TAG | slot)).signalled().solicited();
        queue.post(send.add(buffers, LinkQueues.LONG_SEND, length));
      }
      onPosted(length);
    }
  }

  /**
   * The receive of an ordinary message is posted again. A CDC that leaves first carries the news.
   */
  void onReposted() {
    credits.onReposted();
    if (credits.owesMessage()) {
      creditTask.request();
    }
  }

  void onLimit(int limit) {
    boolean lacked = lacksCredit();
    credits.onLimit(limit);
    resumeIfCredited(lacked);
  }

  private void resumeIfCredited(boolean lacked) {
    if (lacked && !lacksCredit() && !stopped) {
      slots.serveDownTo(SlotPool.Priority.DATA);
    }
  }

  /**
   * Has the device find out whether the peer's is still there, with a write of no bytes. That needs
   * no credit, and nothing of the peer's process. Any request in flight finds out the same.
   */
  void probe() {
    int slot = slots.available() == slots.size() ? probeClaimant.tryTake() : SlotPool.NONE;
    if (slot != SlotPool.NONE) {
      queue.post(send.write(queue.requestId(SEND_TAG | slot), 0, 0).signalled());
    }
  }

  private void sendCredit() {
    if (stopped || !credits.owesMessage()) {
      return;
    }
    int slot = creditClaimant.tryTake();
    if (slot != SlotPool.NONE) {
      creditMessage.write(memory, slots.offset(slot), credits.advertiseAlone());
      queue.post(shortSend(slot));
      creditMessages++;
      sendBytes += Cdc.LENGTH;
    }
  }

  /** A slot's send has completed, and with it the writes before it. */
  void onCompleted(int slot, boolean succeeded) {
    DeliveryListener owner = owners[slot];
    owners[slot] = null;
    slots.release(slot);
    if (owner != null && succeeded) {
      owner.onDelivered(ends[slot], sequences[slot], flags[slot]);
    }
  }
}
