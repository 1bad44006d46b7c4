package io.proverb.core.shard;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A shard's lock. It is only ever held for bounded work, so a thread that wants it tries a few
 * times before it parks. Sleepers are woken only after it is free again.
 */
final class ShardLock {
  private static final int SPINS = 256;

  /** Parking is cheap for a virtual thread, and frees its carrier for another. */
  private static final int VIRTUAL_SPINS = 24;

  /** Fair to those that queue. Most callers try it first, and so do not. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final AtomicInteger contenders = new AtomicInteger();

  /** Whoever takes a wake-up out of here runs it, so slots need no lock. */
  private final AtomicReferenceArray<@Nullable Runnable> wakeUps = new AtomicReferenceArray<>(64);

  private int wakeUpCount;

  void enter() {
    if (!lock.tryLock()) {
      contend();
    }
  }

  /** For a thread that only polls, and so gives way to one that has something to do. */
  boolean tryEnter() {
    return contenders.get() == 0 && !lock.isLocked() && lock.tryLock();
  }

  /**
   * For a thread that will copy much. It goes after those with less to do, which it would otherwise
   * keep out for as long as it had more to copy.
   */
  void enterForBulk() {
    for (int left = spins(); left > 0 && contenders.get() != 0; left--) {
      Thread.onSpinWait();
    }
    if (contenders.get() != 0) {
      lock.lock();
    } else if (!lock.tryLock()) {
      spinThenQueue();
    }
  }

  private void contend() {
    contenders.incrementAndGet();
    spinThenQueue();
    contenders.decrementAndGet();
  }

  private static int spins() {
    return Thread.currentThread().isVirtual() ? VIRTUAL_SPINS : SPINS;
  }

  private void spinThenQueue() {
    boolean taken = false;
    for (int left = spins(); left > 0 && !taken; left--) {
      Thread.onSpinWait();
      taken = !lock.isLocked() && lock.tryLock();
    }
    if (!taken) {
      lock.lock();
    }
  }

  void leave() {
    int count = wakeUpCount;
    wakeUpCount = 0;
    lock.unlock();
    for (int i = 0; i < count; i++) {
      run(wakeUps.getAndSet(i, null));
    }
  }

  boolean isHeld() {
    return lock.isHeldByCurrentThread();
  }

  boolean isOutermost() {
    return lock.getHoldCount() == 1;
  }

  void runAfterLeaving(Runnable wakeUp) {
    run(wakeUpCount == wakeUps.length() ? wakeUp : wakeUps.getAndSet(wakeUpCount++, wakeUp));
  }

  private static void run(@Nullable Runnable wakeUp) {
    if (wakeUp != null) {
      wakeUp.run();
    }
  }
}
