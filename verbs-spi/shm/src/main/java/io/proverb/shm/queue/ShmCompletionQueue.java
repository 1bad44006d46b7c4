package io.proverb.shm.queue;

import io.proverb.shm.control.Resource;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Completions in private memory. Polling any queue of a driver takes in what its channels hold. */
final class ShmCompletionQueue implements CompletionQueue, Resource {
  private static final CompletionStatus[] STATUSES = CompletionStatus.values();
  private static final Opcode[] OPCODES = Opcode.values();
  private static final int WORDS = 3;
  private static final int FIRST_SLOTS = 1024;

  private final ShmDevice device;
  private final PeerChannels channels;
  private final BlockedSends blockedSends;
  private final int capacity;
  private final Set<ShmQueuePair> users = new LinkedHashSet<>();
  // Numbers only, because storing a reference can cost the collector's memory fence.
  private long[] words = new long[FIRST_SLOTS * WORDS];
  private int mask = FIRST_SLOTS - 1;
  private int head;
  private int size;
  private @Nullable Runnable waker;
  private boolean armed;
  private Completion[] batch = {};
  private int filled;
  private boolean polling;
  private boolean quiet;
  private boolean overflowed;
  private boolean closed;

  ShmCompletionQueue(ShmDevice device, int capacity) {
    this.device = device;
    this.capacity = capacity;
    channels = device.channels();
    blockedSends = device.blockedSends();
  }

  @Override
  public int capacity() {
    return capacity;
  }

  /**
   * Adds a completion.
   *
   * @param detail the key that a receive revoked, or the sequence number of any other request
   */
  @SuppressWarnings("EnumOrdinal")
  void add(long id, CompletionStatus status, Opcode opcode, int length, int queuePair, int detail) {
    if ((size == capacity || size > mask) && !makeRoom()) {
      return;
    }
    int at = ((head + size++) & mask) * WORDS;
    words[at] = id;
    words[at + 1] = (long) length << 32 | (long) opcode.ordinal() << 8 | status.ordinal();
    words[at + 2] = (long) detail << 32 | queuePair;
    if (armed && !polling) {
      disarm();
      Objects.requireNonNull(waker).run();
    }
  }

  private boolean makeRoom() {
    if (size < capacity) {
      long[] larger = Arrays.copyOf(words, 2 * words.length);
      System.arraycopy(words, 0, larger, words.length, head * WORDS);
      words = larger;
      mask = 2 * mask + 1;
      return true;
    }
    if (!overflowed) {
      overflowed = true;
      device.context().later(this::failUsers);
    }
    return false;
  }

  private void failUsers() {
    VerbsException cause =
        new VerbsException(
            Reason.DEVICE_FAILURE,
            "the completion queue overflowed its " + capacity + " entries; make it larger");
    List.copyOf(users).forEach(queuePair -> queuePair.end(cause));
    overflowed = false;
  }

  /** Puts a receive's completion straight in the batch, if one is being filled and it is next. */
  boolean handOver(long id, CompletionStatus status, int length, int revoked) {
    if (!polling || size > 0 || filled == batch.length) {
      return false;
    }
    Completion completion = batch[filled++].set(id, status, Opcode.RECEIVE, length);
    if (revoked != 0) {
      completion.setInvalidatedKey(revoked);
    }
    return true;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public int poll(Completion[] batch) {
    checkOpen();
    if (this.batch != batch) {
      this.batch = batch;
    }
    filled = 0;
    polling = true;
    blockedSends.retry();
    takeQueued();
    // After a lull the first entry goes up alone, because looking for a second costs a cache miss.
    int limit = quiet && !armed ? Math.min(1, batch.length - filled) : batch.length - filled;
    int taken = limit > 0 ? channels.poll(limit) : 0;
    if (taken == limit && filled == 0) {
      // Those were for other queues, and an empty poll lets the caller sleep.
      channels.drainAll();
    }
    quiet = taken == 0;
    takeQueued();
    polling = false;
    if (filled == 0) {
      channels.onIdle();
    }
    return filled;
  }

  private void takeQueued() {
    while (size > 0 && filled < batch.length) {
      take(batch[filled++], head * WORDS);
      head = --size == 0 ? 0 : (head + 1) & mask;
    }
  }

  private void take(Completion completion, int at) {
    long summary = words[at + 1];
    Opcode opcode = OPCODES[(int) summary >>> 8];
    int detail = (int) (words[at + 2] >>> 32);
    completion.set(words[at], STATUSES[(int) summary & 0xFF], opcode, (int) (summary >>> 32));
    ShmQueuePair queuePair = device.queuePair((int) words[at + 2]);
    if (opcode == Opcode.RECEIVE) {
      if (detail != 0) {
        completion.setInvalidatedKey(detail);
      }
      if (queuePair != null) {
        queuePair.receives().retire();
      }
    } else if (queuePair != null) {
      queuePair.sends().retire(detail);
    }
  }

  @Override
  public void arm(Runnable waker) {
    checkOpen();
    this.waker = waker;
    if (!armed) {
      armed = true;
      channels.addSleeper();
    }
    blockedSends.askForReceives();
  }

  @Override
  public void disarm() {
    if (armed) {
      armed = false;
      channels.removeSleeper();
    }
  }

  boolean belongsTo(ShmDevice candidate) {
    return device == candidate;
  }

  void join(ShmQueuePair queuePair) {
    users.add(queuePair);
  }

  void leave(ShmQueuePair queuePair) {
    users.remove(queuePair);
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the completion queue is closed");
    }
  }

  @Override
  public void close() {
    if (!users.isEmpty() && !device.context().isClosed()) {
      throw new IllegalStateException(
          "close the completion queue's " + users.size() + " queue pairs first");
    }
    disarm();
    closed = true;
    device.context().disown(this);
  }
}
