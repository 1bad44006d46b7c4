package io.proverb.core.shard;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A shard's lock. The poller keeps it while it spins, so others announce themselves and spin
 * briefly until it lets them in. Threads are unparked only after the lock is free again.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding here only saves time; nothing depends on it.
final class ShardLock {
  private static final int SPINS = 128;

  /** Parking is cheap for a virtual thread, and frees its carrier for another. */
  private static final int VIRTUAL_SPINS = 24;

  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicInteger contenders = new AtomicInteger();

  /** Whoever takes a thread out of here unparks it, so slots need no lock. */
  private final AtomicReferenceArray<@Nullable Thread> toUnpark = new AtomicReferenceArray<>(64);

  private int unparkCount;
  private boolean justEntered;

  void enter() {
    if (!lock.tryLock()) {
      contend();
    }
    justEntered = isOutermost();
  }

  private void contend() {
    contenders.incrementAndGet();
    boolean taken = false;
    for (int left = spins(); left > 0 && !taken; left--) {
      Thread.onSpinWait();
      taken = !lock.isLocked() && lock.tryLock();
    }
    if (!taken) {
      lock.lock();
    }
    contenders.decrementAndGet();
  }

  private static int spins() {
    return Thread.currentThread().isVirtual() ? VIRTUAL_SPINS : SPINS;
  }

  void leave() {
    int count = unparkCount;
    unparkCount = 0;
    lock.unlock();
    for (int i = 0; i < count; i++) {
      LockSupport.unpark(toUnpark.getAndSet(i, null));
    }
  }

  boolean isHeld() {
    return lock.isHeldByCurrentThread();
  }

  boolean isOutermost() {
    return lock.getHoldCount() == 1;
  }

  void unparkOnLeaving(@Nullable Thread thread) {
    LockSupport.unpark(
        unparkCount == toUnpark.length() ? thread : toUnpark.getAndSet(unparkCount++, thread));
  }

  /** Whether anyone wants to come in, or is to be unparked. */
  boolean isWanted() {
    return unparkCount != 0 || contenders.get() != 0;
  }

  /**
   * Before a poll: lets others in, unless this thread has only just come in itself. Among many
   * waiters its first poll is nearly always its last, and parking lets them in for nothing.
   */
  void takeTurn() {
    if (!justEntered) {
      letOthersIn();
    }
    justEntered = false;
  }

  /** Steps out for a moment if {@link #isWanted}. */
  void letOthersIn() {
    if (!isWanted()) {
      return;
    }
    leave();
    for (int left = spins(); contenders.get() != 0; left--) {
      if (left == 0) {
        Thread.yield();
        break;
      }
      Thread.onSpinWait();
    }
    enter();
  }

  /** Steps out, and offers the processor to other threads. */
  void giveWay() {
    leave();
    Thread.yield();
    enter();
  }
}
