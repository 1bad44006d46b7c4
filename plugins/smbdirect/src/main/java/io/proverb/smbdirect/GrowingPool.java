package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.SlotPool;
import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Slots with registered buffers, to which steps are added as traffic needs them. Each step is one
 * of the framework's pools, and the slots are numbered through all of them.
 */
final class GrowingPool {
  private final Domain domain;
  private final String name;
  private final int stride;
  private final @Nullable Step[] stepOf;
  private final Step base;
  private final int baseSize;
  private Step[] steps = {};
  private @Nullable IntSupplier posted;
  private int stepsInUse;
  private int size;
  private int available;

  private static final class Step {
    final SlotPool slots;
    final SlotPool.Claimant claimant;
    final int first;
    int free;
    @Nullable MemoryRegion region;
    MemorySegment memory = MemorySegment.NULL;

    Step(SlotPool slots, int first) {
      this.slots = slots;
      this.first = first;
      free = slots.size();
      claimant = slots.claimant(SlotPool.Priority.DATA, () -> {});
    }

    void use(MemoryRegion buffers) {
      region = buffers;
      memory = buffers.memory();
    }
  }

  /**
   * Makes the first step, which stays.
   *
   * @param stride the bytes of each buffer, in whole cache lines, or 0
   * @param most the size that it may reach
   */
  GrowingPool(Domain domain, String name, int slots, int stride, int most) throws VerbsException {
    this.domain = domain;
    this.name = name;
    this.stride = stride;
    stepOf = new Step[most];
    base = addStep(domain.createPool(name, slots, stride));
    baseSize = slots;
    if (stride > 0) {
      base.use(base.slots.region());
    }
    open(base);
  }

  private Step addStep(SlotPool slots) {
    Step step = new Step(slots, size);
    steps = Arrays.copyOf(steps, steps.length + 1);
    steps[steps.length - 1] = step;
    Arrays.fill(stepOf, size, size + slots.size(), step);
    if (posted != null) {
      slots.reportPosted(() -> postedIn(step));
    }
    return step;
  }

  /** See {@link SlotPool#reportPosted}. Called before the pool grows. */
  void reportPosted(IntSupplier total) {
    posted = total;
    base.slots.reportPosted(() -> postedIn(base));
  }

  /** Only the sum is known, so the posted receives are booked to the earliest steps. */
  private int postedIn(Step step) {
    int left = Objects.requireNonNull(posted).getAsInt();
    for (int i = 0; steps[i].first < step.first; i++) {
      left -= steps[i].slots.size() - steps[i].free;
    }
    return Math.clamp(left, 0, step.slots.size() - step.free);
  }

  private void open(Step step) {
    stepsInUse++;
    size += step.slots.size();
    available += step.free;
  }

  /**
   * Adds a step, if memory is not short. One that was taken away comes back with the size it had.
   *
   * @return whether the pool now has {@code total} slots
   */
  boolean growTo(int total) {
    long bytes = (long) (total - size) * stride;
    try {
      Step step =
          stepsInUse < steps.length
              ? steps[stepsInUse]
              : addStep(domain.createPool(name + "-" + total, total - size, 0));
      if (step.region == null) {
        if (bytes > domain.allowance()) {
          return false;
        }
        step.use(domain.allocate(bytes, Access.LOCAL));
      }
      open(step);
      return true;
    } catch (VerbsException shortOfMemory) {
      return false;
    }
  }

  /** Takes away the newest step. Its memory is freed when its last slot has come back. */
  void shrink() {
    Step step = steps[--stepsInUse];
    size -= step.slots.size();
    available -= step.free;
    freeIfUnused(step);
  }

  private void freeIfUnused(Step step) {
    if (step.region != null && step.free == step.slots.size()) {
      domain.free(step.region);
      step.region = null;
      step.memory = MemorySegment.NULL;
    }
  }

  int size() {
    return size;
  }

  /** The memory of the steps that are in use. */
  long bytes() {
    return (long) size * stride;
  }

  /** Every slot's number is below this. */
  int most() {
    return stepOf.length;
  }

  int available() {
    return available;
  }

  /** Takes a slot of the oldest step that has one. Some must be {@link #available}. */
  int take() {
    Step step = base;
    for (int i = 1; step.free == 0; i++) {
      step = steps[i];
    }
    available--;
    step.free--;
    return step.first + step.claimant.tryTake();
  }

  void release(int slot) {
    Step step = step(slot);
    step.slots.release(slot - step.first);
    step.free++;
    if (slot < size) {
      available++;
    } else {
      freeIfUnused(step);
    }
  }

  MemoryRegion region(int slot) {
    return Objects.requireNonNull(step(slot).region);
  }

  MemorySegment memory(int slot) {
    return step(slot).memory;
  }

  long offset(int slot) {
    return (long) (slot - step(slot).first) * stride;
  }

  private Step step(int slot) {
    return slot < baseSize ? base : Objects.requireNonNull(stepOf[slot]);
  }
}
