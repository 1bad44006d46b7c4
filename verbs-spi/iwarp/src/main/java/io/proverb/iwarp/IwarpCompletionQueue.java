package io.proverb.iwarp;

import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.VerbsException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A ring of completions. When it is empty, a poll reads the socket that was last in use, which
 * saves a busy connection the trip through the selector.
 */
final class IwarpCompletionQueue implements CompletionQueue {
  /** Fruitless reads after which a quiet socket stops costing each poll a system call. */
  private static final int MAX_EMPTY_READS = 512;

  final IwarpDevice device;
  final Set<IwarpQueuePair> queuePairs = new LinkedHashSet<>();
  private final int capacity;
  private final long[] ids;
  private final CompletionStatus[] statuses;
  private final Opcode[] opcodes;
  private final int[] lengths;

  /** For a receive, the STag that it invalidated, or 0. For the rest, the entries that it frees. */
  private final int[] details;

  private final @Nullable SendQueue[] senders;
  private int head;
  private int size;
  private @Nullable Runnable waker;
  private @Nullable Pump active;
  private int emptyReads;
  private boolean overflowed;
  private boolean closed;

  IwarpCompletionQueue(IwarpDevice device, int capacity) {
    this.device = device;
    this.capacity = capacity;
    int slots = Integer.highestOneBit(2 * capacity - 1);
    ids = new long[slots];
    statuses = new CompletionStatus[slots];
    opcodes = new Opcode[slots];
    lengths = new int[slots];
    details = new int[slots];
    senders = new SendQueue[slots];
  }

  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public int poll(Completion[] batch) {
    checkOpen();
    if (size == 0 && active != null) {
      active.read();
      if (++emptyReads > MAX_EMPTY_READS) {
        active = null;
      }
    }
    int count = Math.min(size, batch.length);
    for (int i = 0; i < count; i++) {
      batch[i].set(ids[head], statuses[head], opcodes[head], lengths[head]);
      SendQueue sender = senders[head];
      if (sender != null) {
        sender.free(details[head]);
        senders[head] = null;
      } else if (details[head] != 0) {
        batch[i].setInvalidatedKey(details[head]);
      }
      head = (head + 1) & (ids.length - 1);
    }
    size -= count;
    return count;
  }

  void addReceive(long id, CompletionStatus status, int length, int invalidatedStag) {
    add(id, status, Opcode.RECEIVE, length, invalidatedStag, null);
  }

  /** Adds a completion whose polling frees {@code entries} of the send queue. */
  void addSend(Work work, CompletionStatus status, SendQueue sender, int entries) {
    Opcode opcode = work.opcode == Opcode.SEND_WITH_INVALIDATE ? Opcode.SEND : work.opcode;
    add(work.id, status, opcode, (int) work.length, entries, sender);
  }

  private void add(
      long id,
      CompletionStatus status,
      Opcode opcode,
      int length,
      int detail,
      @Nullable SendQueue sender) {
    if (size == capacity || overflowed) {
      overflow();
      return;
    }
    int tail = (head + size++) & (ids.length - 1);
    ids[tail] = id;
    statuses[tail] = status;
    opcodes[tail] = opcode;
    lengths[tail] = length;
    details[tail] = detail;
    senders[tail] = sender;
    Runnable sleeper = waker;
    if (sleeper != null) {
      waker = null;
      sleeper.run();
    }
  }

  /** Nothing is added after a lost completion until the queue pairs have failed. */
  private void overflow() {
    if (overflowed) {
      return;
    }
    overflowed = true;
    VerbsException cause =
        new VerbsException(
            VerbsException.Reason.DEVICE_FAILURE,
            "a completion queue of " + capacity + " entries overflowed; make it larger");
    device.driver.reactor.execute(
        () -> {
          List.copyOf(queuePairs).forEach(queuePair -> queuePair.fail(cause));
          overflowed = false;
        });
  }

  void onActive(Pump pump) {
    active = pump;
    emptyReads = 0;
  }

  void onStopped(Pump pump) {
    if (pump.equals(active)) {
      active = null;
    }
  }

  @Override
  public void arm(Runnable waker) {
    checkOpen();
    this.waker = waker;
    active = null;
  }

  @Override
  public void disarm() {
    waker = null;
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the completion queue is closed");
    }
  }

  @Override
  public void close() {
    if (!queuePairs.isEmpty()) {
      throw new IllegalStateException(
          "the completion queue still serves "
              + queuePairs.size()
              + " queue pairs; close them first");
    }
    closed = true;
    waker = null;
    device.completionQueues.remove(this);
  }
}
