package io.proverb.core.resource;

import io.proverb.verbs.Device;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;

/**
 * Shared memory whose pages count against the budget for as long as this end keeps them committed.
 */
class BudgetedMemory implements SharedMemory {
  private static final long CLOSED = -1;

  private final SharedMemory memory;
  private final MemoryBudget budget;
  private final Device device;
  private long chargedBytes;

  BudgetedMemory(SharedMemory memory, MemoryBudget budget, Device device) {
    this.memory = memory;
    this.budget = budget;
    this.device = device;
  }

  @Override
  public final MemorySegment memory() {
    return memory.memory();
  }

  @Override
  public final synchronized void commit(long offset, long length) throws VerbsException {
    if (chargedBytes == CLOSED) {
      return;
    }
    long bytes = MemoryBudget.wholePages(length);
    budget.chargePages(device, bytes);
    try {
      memory.commit(offset, length);
    } catch (VerbsException | RuntimeException e) {
      budget.refundPages(device, bytes);
      throw e;
    }
    chargedBytes += bytes;
  }

  @Override
  public final synchronized void discard(long offset, long length) {
    if (chargedBytes != CLOSED) {
      memory.discard(offset, length);
      long bytes = Math.min(chargedBytes, MemoryBudget.wholePages(length));
      chargedBytes -= bytes;
      budget.refundPages(device, bytes);
    }
  }

  @Override
  public final void await(long offset, int expected, long timeoutNs) {
    memory.await(offset, expected, timeoutNs);
  }

  @Override
  public final void wake(long offset) {
    memory.wake(offset);
  }

  @Override
  public final synchronized void close() {
    if (chargedBytes != CLOSED) {
      budget.refundPages(device, chargedBytes);
      chargedBytes = CLOSED;
      memory.close();
    }
  }

  /** The same for a region of this end's own. */
  static final class Region extends BudgetedMemory implements SharedRegion {
    final SharedRegion provided;

    Region(SharedRegion provided, MemoryBudget budget, Device device) {
      super(provided, budget, device);
      this.provided = provided;
    }

    @Override
    public long address() {
      return provided.address();
    }

    @Override
    public int remoteKey() {
      return provided.remoteKey();
    }
  }
}
