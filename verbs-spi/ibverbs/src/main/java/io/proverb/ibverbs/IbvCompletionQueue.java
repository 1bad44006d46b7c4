package io.proverb.ibverbs;

import io.proverb.linux.NativeChannel;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A completion queue with a channel of its own, which wakes the reactor directly. */
final class IbvCompletionQueue extends Resource implements CompletionQueue {
  private static final int BATCH = 64;

  private final IbvDevice device;
  private final long serial;
  private final long channel;
  private final long cq;
  private final int capacity;
  private final MemorySegment pollFunction;
  private final MemorySegment notifyFunction;

  @SuppressWarnings("MustBeClosedChecker") // Closed with the queue.
  private final Arena arena = Arena.ofShared();

  private final long reports = Field.WC.allocate(arena, BATCH);
  private final long eventQueue = Memory.variable(arena);
  private final long eventContext = Memory.variable(arena);

  /** By slot, which is the high half of a work request's id. */
  private final List<@Nullable WorkQueue> workQueues = new ArrayList<>();

  private final ArrayDeque<Integer> freeSlots = new ArrayDeque<>();

  /** One element for each completion that waits to be polled, in order. */
  private final ArrayDeque<WorkQueue> released = new ArrayDeque<>(2 * BATCH);

  private @Nullable Runnable waker;
  private boolean armed;
  private boolean broken;
  private @Nullable NativeChannel watch;

  private IbvCompletionQueue(IbvDevice device, long serial, long channel, long cq) {
    super(device, "completion queue");
    this.device = device;
    this.serial = serial;
    this.channel = channel;
    this.cq = cq;
    capacity = Field.CQ_CAPACITY.getInt(cq);
    pollFunction = device.function(Field.CONTEXT_POLL_CQ);
    notifyFunction = device.function(Field.CONTEXT_NOTIFY_CQ);
  }

  static IbvCompletionQueue create(IbvDevice device, int capacity) throws VerbsException {
    device.checkPresent();
    device.checkLimit(
        "a completion queue's capacity", capacity, 1, device.limits().completionQueueDepth());
    long serial = IbvDevice.nextSerial();
    long vector = serial % Math.max(1, Field.CONTEXT_VECTORS.get(device.context()));
    long channel = 0;
    long cq;
    try {
      channel = Call.IBV_CREATE_COMP_CHANNEL.create(device.context());
      cq = Call.IBV_CREATE_CQ.create(device.context(), capacity, serial, channel, vector);
    } catch (CallException e) {
      if (channel != 0) {
        Call.IBV_DESTROY_COMP_CHANNEL.release(channel);
      }
      throw e.explain("make a completion queue of " + capacity + " entries on " + device);
    }
    IbvCompletionQueue queue = new IbvCompletionQueue(device, serial, channel, cq);
    try {
      queue.watch =
          Call.watch(
              device.driver().reactor(),
              Field.COMP_CHANNEL_FD.getInt(channel),
              false,
              queue::onChannelReadable);
      return queue;
    } catch (VerbsException e) {
      queue.close();
      throw e;
    }
  }

  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public int poll(Completion[] batch) {
    checkOpen();
    boolean more = batch.length > 0;
    while (more && released.isEmpty()) {
      more = harvest(Math.min(batch.length, BATCH));
    }
    int count = Math.min(batch.length, released.size());
    for (int i = 0; i < count; i++) {
      released.remove().take(batch[i]);
    }
    return count;
  }

  /**
   * Passes up to {@code limit} of the device's reports to their queues. True if it may have more.
   */
  private boolean harvest(int limit) {
    int count = Call.quick(pollFunction, cq, limit, reports);
    if (count < 0) {
      onRefused("ibv_poll_cq", count);
    }
    for (int i = 0; i < count; i++) {
      long report = Field.WC.element(reports, i);
      long id = Field.WC_ID.get(report);
      int slot = (int) (id >>> Integer.SIZE);
      WorkQueue queue = slot >= 0 && slot < workQueues.size() ? workQueues.get(slot) : null;
      if (queue != null) {
        CompletionStatus status = statusOf(Field.WC_STATUS.getInt(report));
        long key = WorkQueue.NO_KEY;
        if (status == CompletionStatus.SUCCESS
            && (Field.WC_FLAGS.get(report) & device.quirks().invalidationFlags()) != 0) {
          key = Field.WC_INVALIDATED_RKEY.get(report);
          device.onInvalidated((int) key);
        }
        release(queue, queue.complete((int) id, status, Field.WC_LENGTH.getInt(report), key));
      }
    }
    return count == limit;
  }

  /** Takes everything that the device has reported. */
  void harvestAll() {
    boolean more = true;
    while (more) {
      more = harvest(BATCH);
    }
  }

  /** Lets {@code count} more completions of a queue be polled. */
  void release(WorkQueue queue, int count) {
    for (int i = 0; i < count; i++) {
      released.add(queue);
    }
  }

  private static CompletionStatus statusOf(int status) {
    return switch (status) {
      case C.IBV_WC_SUCCESS -> CompletionStatus.SUCCESS;
      case C.IBV_WC_WR_FLUSH_ERR -> CompletionStatus.FLUSHED;
      case C.IBV_WC_LOC_LEN_ERR -> CompletionStatus.LOCAL_LENGTH;
      case C.IBV_WC_LOC_PROT_ERR, C.IBV_WC_LOC_ACCESS_ERR, C.IBV_WC_MW_BIND_ERR ->
          CompletionStatus.LOCAL_PROTECTION;
      case C.IBV_WC_REM_ACCESS_ERR -> CompletionStatus.REMOTE_ACCESS;
      case C.IBV_WC_REM_INV_REQ_ERR -> CompletionStatus.REMOTE_INVALID_REQUEST;
      case C.IBV_WC_REM_OP_ERR -> CompletionStatus.REMOTE_OPERATION;
      case C.IBV_WC_RNR_RETRY_EXC_ERR -> CompletionStatus.RNR_RETRY_EXCEEDED;
      case C.IBV_WC_RETRY_EXC_ERR -> CompletionStatus.RETRY_EXCEEDED;
      default -> CompletionStatus.DEVICE_ERROR;
    };
  }

  @Override
  public void arm(Runnable waker) {
    checkOpen();
    this.waker = waker;
    if (!armed) {
      armed = true;
      int error = Call.quick(notifyFunction, cq, 0, 0);
      if (error != 0) {
        onRefused("ibv_req_notify_cq", error);
      }
    }
  }

  @Override
  public void disarm() {
    waker = null;
  }

  /** A queue that cannot be polled or armed would leave its connections waiting for ever. */
  private void onRefused(String function, int error) {
    if (!broken) {
      broken = true;
      String cause = String.valueOf(new CallException(function, Math.abs(error)).getMessage());
      device
          .driver()
          .later(
              this,
              () -> {
                broken = false;
                device.queuePairs().forEach(queuePair -> queuePair.onQueueBroken(this, cause));
              });
    }
  }

  private void onChannelReadable() {
    if (Call.IBV_GET_CQ_EVENT.quick(channel, eventQueue, eventContext) == 0 || readWithErrno()) {
      Call.IBV_ACK_CQ_EVENTS.quick(cq, 1, 0);
    }
    armed = false;
    wake();
  }

  private boolean readWithErrno() {
    try {
      Call.IBV_GET_CQ_EVENT.run(channel, eventQueue, eventContext);
      return true;
    } catch (CallException e) {
      if (!e.meansNoEvent() && watch != null) {
        watch.close(); // a removed device's descriptors are ready for ever
      }
      return false;
    }
  }

  void wake() {
    Runnable sleeper = waker;
    if (sleeper != null) {
      waker = null;
      sleeper.run();
    }
  }

  /** Starts to route completions to a queue. Returns the high half of its requests' ids. */
  long attach(WorkQueue queue) {
    if (freeSlots.isEmpty()) {
      freeSlots.add(workQueues.size());
      workQueues.add(null);
    }
    int slot = freeSlots.remove();
    workQueues.set(slot, queue);
    return (long) slot << Integer.SIZE;
  }

  /** Frees a slot. The device must hold no more reports for it. */
  void detach(long idPrefix) {
    int slot = (int) (idPrefix >>> Integer.SIZE);
    workQueues.set(slot, null);
    freeSlots.add(slot);
  }

  IbvDevice device() {
    return device;
  }

  long serial() {
    return serial;
  }

  long cq() {
    return cq;
  }

  @Override
  public void close() {
    if (freeSlots.size() < workQueues.size()) {
      throw new IllegalStateException(
          "close a completion queue's queue pairs before the queue itself");
    }
    super.close();
  }

  @Override
  void release() {
    if (watch != null) {
      watch.close();
    }
    Call.IBV_DESTROY_CQ.release(cq);
    Call.IBV_DESTROY_COMP_CHANNEL.release(channel);
    arena.close();
  }
}
