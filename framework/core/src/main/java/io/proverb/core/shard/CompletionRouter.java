package io.proverb.core.shard;

import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.Device;
import io.proverb.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Polls the completion queues that many queue pairs share, and routes by request id. An id holds
 * the owner's place in a table, the generation of that place, and the owner's own tag, so a
 * completion whose owner is gone is dropped even if the place has been reused.
 */
public final class CompletionRouter {
  private static final int TAG_BITS = Integer.bitCount(WorkQueue.MAX_TAG);
  private static final int PLACE_BITS = 20;
  private static final int POLL_BATCH = 32;
  private static final int FIRST_QUEUE_DEPTH = 32_767;

  /** Adapters pin a queue's entries, so under a low memlock limit queues start small. */
  private static final int FRUGAL_QUEUE_DEPTH = 4_095;

  private static final long LOW_MEMLOCK_BYTES = 64 << 20;

  private final List<SharedQueue> queues = new ArrayList<>();
  private final List<@Nullable Lease> owners = new ArrayList<>();
  private final ArrayDeque<Long> freedIds = new ArrayDeque<>();
  private final Completion[] batch = Completion.batch(POLL_BATCH);
  private long dropped;

  CompletionRouter() {}

  /** Takes the completions of one queue pair. */
  public interface Owner {
    /** A request has completed. Must not throw. */
    void onCompletion(int tag, Completion completion);
  }

  /**
   * Finds room for {@code entries} completions on a queue of the device, and routes them to {@code
   * owner}.
   */
  @SuppressWarnings("ReferenceEquality")
  public Lease lease(Device device, int entries, Owner owner) throws VerbsException {
    int depth =
        device.limits().lockedBytes() < LOW_MEMLOCK_BYTES ? FRUGAL_QUEUE_DEPTH : FIRST_QUEUE_DEPTH;
    for (SharedQueue queue : queues) {
      if (queue.device == device) {
        if (queue.reserved + entries <= queue.completions.capacity()) {
          return new Lease(queue, entries, owner);
        }
        depth = Math.min(2 * depth + 1, 1 << 20);
      }
    }
    int limit = device.limits().completionQueueDepth();
    if (entries > limit) {
      throw new VerbsException(
          VerbsException.Reason.NO_RESOURCES,
          "a queue pair needs room for %d completions, and %s allows %d; ask for smaller queues"
              .formatted(entries, device.name(), limit));
    }
    var queue =
        new SharedQueue(device, device.createCompletionQueue(Math.clamp(depth, entries, limit)));
    queues.add(queue);
    return new Lease(queue, entries, owner);
  }

  /** Closes the queues of a device whose queue pairs are all closed. */
  @SuppressWarnings("ReferenceEquality")
  public void forget(Device device) {
    for (SharedQueue queue : List.copyOf(queues)) {
      if (queue.device == device) {
        queues.remove(queue);
        queue.completions.close();
      }
    }
  }

  /** How many completion queues there are. */
  public int queueCount() {
    return queues.size();
  }

  /** How many completions came for an owner that was gone. */
  public long dropped() {
    return dropped;
  }

  int poll() {
    int count = 0;
    for (int i = 0; i < queues.size(); i++) {
      SharedQueue queue = queues.get(i);
      count += queue.reserved > 0 ? poll(queue) : 0;
    }
    return count;
  }

  private int poll(SharedQueue queue) {
    int count = LayerCalls.poll(queue.completions, batch);
    if (count == 0 && queue.draining > 0) {
      queue.reserved -= queue.draining;
      queue.draining = 0;
    }
    for (int i = 0; i < count; i++) {
      Completion completion = batch[i];
      long id = completion.id();
      int place = placeOf(id);
      Lease lease = place < owners.size() ? owners.get(place) : null;
      if (lease != null && lease.firstId == (id & ~WorkQueue.MAX_TAG)) {
        lease.owner.onCompletion((int) id & WorkQueue.MAX_TAG, completion);
      } else {
        dropped++;
      }
    }
    return count;
  }

  /** Asks every queue in use for one wake-up. */
  public void arm(Runnable waker) {
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).reserved > 0) {
        queues.get(i).completions.arm(waker);
      }
    }
  }

  /** Says that nobody sleeps any more. */
  public void disarm() {
    for (int i = 0; i < queues.size(); i++) {
      queues.get(i).completions.disarm();
    }
  }

  private static int placeOf(long id) {
    return (int) (id >>> TAG_BITS) & ((1 << PLACE_BITS) - 1);
  }

  private static final class SharedQueue {
    private final Device device;
    private final CompletionQueue completions;
    private int reserved;

    /**
     * Reserved by owners that are gone. Their completions may take up room until the queue is next
     * found empty.
     */
    private int draining;

    SharedQueue(Device device, CompletionQueue completions) {
      this.device = device;
      this.completions = completions;
    }
  }

  /** One owner's room on a shared queue, and its range of request ids. */
  public final class Lease {
    private final SharedQueue queue;
    private final int entries;
    private final Owner owner;
    private final long firstId;

    private Lease(SharedQueue queue, int entries, Owner owner) {
      this.queue = queue;
      this.entries = entries;
      this.owner = owner;
      Long freed = freedIds.poll();
      if (freed == null) {
        firstId = (long) owners.size() << TAG_BITS;
        owners.add(this);
      } else {
        firstId = (freed + (1L << (TAG_BITS + PLACE_BITS))) & Long.MAX_VALUE;
        owners.set(placeOf(firstId), this);
      }
      queue.reserved += entries;
    }

    /** The queue to complete on. */
    public CompletionQueue completions() {
      return queue.completions;
    }

    /** The request id that brings {@code tag} back. */
    public long requestId(int tag) {
      return firstId | Objects.checkIndex(tag, WorkQueue.MAX_TAG + 1);
    }

    /**
     * Routes everything that is in the queue now. Must not be called while completions are being
     * routed.
     */
    public void drain() {
      int left = queue.completions.capacity();
      for (int count; left > 0 && (count = poll(queue)) > 0; ) {
        left -= count;
      }
    }

    /** Drops the owner's completions from now on. Called once. */
    public void release() {
      owners.set(placeOf(firstId), null);
      freedIds.add(firstId);
      queue.draining += entries;
    }
  }
}
