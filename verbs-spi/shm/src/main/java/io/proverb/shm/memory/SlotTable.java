package io.proverb.shm.memory;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The slots of one table in the heap's head, and the object that each stands for. A freed slot
 * rests behind many others and returns with a new generation, so a stale name stays invalid.
 *
 * @param <T> what occupies a slot
 */
public final class SlotTable<T> {
  private static final int RESTING_SLOTS = 1024;

  private final String contents;
  private final SharedFile file;
  private final long countField;
  private final long start;
  private final int slotBytes;
  private final int capacity;
  private final ArrayDeque<Integer> freed = new ArrayDeque<>();
  private @Nullable Object[] occupants = new Object[64];
  private int[] uses = new int[64];
  private int count;

  private SlotTable(
      String contents, SharedFile file, long countField, long start, int slotBytes, int capacity) {
    this.contents = contents;
    this.file = file;
    this.countField = countField;
    this.start = start;
    this.slotBytes = slotBytes;
    this.capacity = capacity;
  }

  public static <T> SlotTable<T> ofQueuePairs(SharedFile file) {
    return new SlotTable<>(
        "queue pairs",
        file,
        HeapLayout.QUEUE_PAIR_SLOTS_IN_USE,
        HeapLayout.QUEUE_PAIRS,
        HeapLayout.QUEUE_PAIR_BYTES,
        HeapLayout.QUEUE_PAIR_SLOTS);
  }

  static SlotTable<KeyedRange> ofKeys(SharedFile file) {
    return new SlotTable<>(
        "regions and windows",
        file,
        HeapLayout.KEY_SLOTS_IN_USE,
        HeapLayout.KEYS,
        HeapLayout.KEY_BYTES,
        HeapLayout.KEY_SLOTS);
  }

  public int take() throws VerbsException {
    int slot =
        freed.size() > RESTING_SLOTS || (count == capacity && !freed.isEmpty())
            ? freed.remove()
            : grow();
    uses[slot]++;
    return slot;
  }

  private int grow() throws VerbsException {
    if (count == capacity) {
      throw new VerbsException(
          Reason.NO_RESOURCES,
          "an shm driver has at most " + capacity + " " + contents + "; close some");
    }
    long offset = start + (long) count * slotBytes;
    if (offset % SharedFile.PAGE == 0) {
      file.reserve(offset, SharedFile.PAGE);
    }
    if (start == HeapLayout.KEYS && (long) count * Long.BYTES % SharedFile.PAGE == 0) {
      file.reserve(HeapLayout.HOLDERS + (long) count * Long.BYTES, SharedFile.PAGE);
    }
    if (count == uses.length) {
      uses = Arrays.copyOf(uses, 2 * count);
      occupants = Arrays.copyOf(occupants, 2 * count);
    }
    Raw.release(file.address() + countField, count + 1L);
    return count++;
  }

  /** The slot's generation, from 1 to the most that {@code bits} can hold. */
  public int generation(int slot, int bits) {
    return 1 + Integer.remainderUnsigned(uses[slot], (1 << bits) - 1);
  }

  public void set(int slot, T occupant) {
    occupants[slot] = occupant;
  }

  @SuppressWarnings("unchecked")
  public @Nullable T get(int slot) {
    return slot < occupants.length ? (T) occupants[slot] : null;
  }

  public void free(int slot) {
    occupants[slot] = null;
    freed.add(slot);
  }
}
