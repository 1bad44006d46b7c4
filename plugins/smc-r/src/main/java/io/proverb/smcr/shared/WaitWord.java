package io.proverb.smcr.shared;

import io.proverb.verbs.SharedMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.BooleanSupplier;

/**
 * The shared word in which one side of a ring says that it waits, and how it wants to be woken.
 *
 * <p>The waiting side sets a bit and then looks at the ring. The other changes the ring and then
 * looks at this word. Each has a full fence in between, so at least one sees what the other did.
 */
public final class WaitWord {
  private static final int SLEEPING = 1;
  private static final int WANTS_SIGNAL = 2;

  private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle().withInvokeExactBehavior();

  private final SharedMemory shared;
  private final MemorySegment memory;
  private final long offset;

  /** Kept here as well as in the word, because the peer could change that. */
  private volatile boolean asleep;

  private volatile boolean calledOff;

  /** A view of the word at {@code offset}. Each end has its own. */
  public WaitWord(SharedMemory shared, long offset) {
    this.shared = shared;
    this.offset = offset;
    memory = shared.memory();
  }

  /** Sleeps on the word unless {@code ready} holds. It may return early. */
  public void await(BooleanSupplier ready, long timeoutNs) {
    asleep = true;
    int expected = (int) INT.getAndBitwiseOr(memory, offset, SLEEPING) | SLEEPING;
    if (!calledOff && !ready.getAsBoolean()) {
      shared.await(offset, expected, timeoutNs);
    }
    int _ = (int) INT.getAndBitwiseAnd(memory, offset, ~SLEEPING);
    asleep = false;
    calledOff = false;
  }

  /** Makes this end's current or else next {@link #await} return. */
  public void callOff() {
    calledOff = true;
    if (asleep) {
      int _ = (int) INT.getAndBitwiseAnd(memory, offset, ~SLEEPING);
      shared.wake(offset);
    }
  }

  /** Asks the peer for one CDC at its next change, and ends with a full fence. */
  public void requestSignal() {
    int _ = (int) INT.getAndBitwiseOr(memory, offset, WANTS_SIGNAL);
  }

  /**
   * Wakes the peer's sleeping thread, after a change and a full fence.
   *
   * @return whether the peer has asked for a CDC
   */
  public boolean wakePeer() {
    return (int) INT.getVolatile(memory, offset) != 0 && takeRequests();
  }

  private boolean takeRequests() {
    int requests = (int) INT.getAndSet(memory, offset, 0);
    if ((requests & SLEEPING) != 0) {
      shared.wake(offset);
    }
    return (requests & WANTS_SIGNAL) != 0;
  }
}
