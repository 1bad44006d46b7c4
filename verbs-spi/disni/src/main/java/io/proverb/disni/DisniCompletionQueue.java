package io.proverb.disni;

import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.IbvWC.IbvWcStatus;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A completion queue with a channel of its own, which wakes the reactor directly. */
final class DisniCompletionQueue implements CompletionQueue {
  static final int BATCH = 32;
  private static final int WC_STATUS_OFFSET = 8;
  private static final int WC_LENGTH_OFFSET = 20;
  private static final List<IbvWcStatus> STATUSES = List.of(IbvWcStatus.values());

  final DisniDevice device;
  final long cq;
  private final NativeDispatcher jni;
  private final long channel;
  private final int capacity;
  private final MemorySegment reports;

  /** By the high half of a request's id. */
  private final List<@Nullable Ledger> ledgers = new ArrayList<>();

  private final Queue<Ledger> completions = new ArrayDeque<>();
  private @Nullable Runnable waker;
  private @Nullable ChannelWatch watch;
  private boolean closed;

  private DisniCompletionQueue(DisniDevice device, long channel, long cq, int capacity) {
    this.device = device;
    this.channel = channel;
    this.cq = cq;
    this.capacity = capacity;
    jni = device.driver.jni;
    reports = device.driver.reports;
  }

  /** With no asynchronous events, an overflow shows only in a spare entry being used. */
  static DisniCompletionQueue create(DisniDevice device, int capacity) throws IOException {
    NativeDispatcher jni = device.driver.jni;
    long channel = jni._createCompChannel(device.context);
    long cq;
    try {
      cq = jni._createCQ(device.context, channel, capacity + 1, 0);
    } catch (IOException e) {
      jni._destroyCompChannel(channel);
      throw e;
    }
    DisniCompletionQueue queue = new DisniCompletionQueue(device, channel, cq, capacity);
    device.completionQueues.adopt(queue, queue::close);
    try {
      queue.watch =
          device.driver.verbs.watchCompletions(device.driver.reactor, channel, queue::readEvent);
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
    if (completions.isEmpty()) {
      drain();
    }
    int count = 0;
    for (; count < batch.length && !completions.isEmpty(); count++) {
      completions.remove().poll(batch[count]);
    }
    return count;
  }

  /** Takes all that the device has reported. */
  void drain() {
    int total = 0;
    try {
      for (int count = BATCH; count == BATCH; total += count) {
        count = jni._pollCQ(cq, BATCH, reports.address());
        for (int i = 0; i < count; i++) {
          record((long) i * IbvWC.CSIZE);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e); // only for a null queue
    }
    if (total > capacity) {
      for (Ledger ledger : ledgers) {
        if (ledger != null) {
          ledger.queuePair.onFailure("a completion queue of " + capacity + " entries overflowed");
        }
      }
    }
  }

  private void record(long report) {
    long id = reports.get(ValueLayout.JAVA_LONG, report);
    int slot = (int) (id >>> Integer.SIZE);
    Ledger ledger = slot >= 0 && slot < ledgers.size() ? ledgers.get(slot) : null;
    if (ledger != null && ledger.awaits((int) id)) {
      CompletionStatus status =
          statusOf(reports.get(ValueLayout.JAVA_INT, report + WC_STATUS_OFFSET));
      finish(ledger, status, reports.get(ValueLayout.JAVA_INT, report + WC_LENGTH_OFFSET));
      if (status != CompletionStatus.SUCCESS) {
        ledger.queuePair.onFailure(status.description());
      }
    }
  }

  void finish(Ledger ledger, CompletionStatus status, int length) {
    if (ledger.finish(status, length)) {
      completions.add(ledger);
    }
  }

  private static CompletionStatus statusOf(int code) {
    return switch (code >= 0 && code < STATUSES.size()
        ? STATUSES.get(code)
        : IbvWcStatus.IBV_WC_GENERAL_ERR) {
      case IBV_WC_SUCCESS -> CompletionStatus.SUCCESS;
      case IBV_WC_LOC_LEN_ERR -> CompletionStatus.LOCAL_LENGTH;
      case IBV_WC_LOC_PROT_ERR -> CompletionStatus.LOCAL_PROTECTION;
      case IBV_WC_WR_FLUSH_ERR -> CompletionStatus.FLUSHED;
      case IBV_WC_REM_INV_REQ_ERR -> CompletionStatus.REMOTE_INVALID_REQUEST;
      case IBV_WC_REM_ACCESS_ERR -> CompletionStatus.REMOTE_ACCESS;
      case IBV_WC_REM_OP_ERR -> CompletionStatus.REMOTE_OPERATION;
      case IBV_WC_RETRY_EXC_ERR -> CompletionStatus.RETRY_EXCEEDED;
      case IBV_WC_RNR_RETRY_EXC_ERR -> CompletionStatus.RNR_RETRY_EXCEEDED;
      default -> CompletionStatus.DEVICE_ERROR;
    };
  }

  @Override
  public void arm(Runnable waker) {
    checkOpen();
    this.waker = waker;
    try {
      jni._reqNotifyCQ(cq, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e); // only for a null queue
    }
  }

  @Override
  public void disarm() {
    waker = null;
  }

  void wake() {
    Runnable asleep = waker;
    waker = null;
    if (asleep != null && !closed) {
      asleep.run();
    }
  }

  private boolean readEvent() {
    try {
      if (jni._getCqEvent(channel, 0) < 0) {
        return false;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e); // only for a null channel
    }
    jni._ackCqEvent(cq, 1);
    wake();
    return true;
  }

  /** Routes completions to a ledger, and returns the high half of its requests' ids. */
  long attach(Ledger ledger) {
    if (!ledgers.contains(null)) {
      ledgers.add(null);
    }
    int slot = ledgers.indexOf(null);
    ledgers.set(slot, ledger);
    return (long) slot << Integer.SIZE;
  }

  void detach(Ledger ledger) {
    ledgers.set(ledgers.indexOf(ledger), null);
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the completion queue is closed");
    }
  }

  @Override
  public void close() {
    if (ledgers.stream().anyMatch(Objects::nonNull)) {
      throw new IllegalStateException("the completion queue still has queue pairs");
    }
    if (device.completionQueues.drop(this)) {
      closed = true;
      if (watch != null) {
        watch.close();
      }
      jni._destroyCQ(cq);
      jni._destroyCompChannel(channel);
    }
  }
}
