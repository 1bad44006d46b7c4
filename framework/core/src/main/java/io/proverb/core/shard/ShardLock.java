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
  private static final int SPINS = 128;

  /** Parking is cheap for a virtual thread, and frees its carrier for another. */
  private static final int VIRTUAL_SPINS = 24;

  private final ReentrantLock lock = new ReentrantLock();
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

  private void contend() {
    contenders.incrementAndGet();
    boolean taken = false;
    for (int left = Thread.currentThread().isVirtual() ? VIRTUAL_SPINS : SPINS;
        left > 0 && !taken;
        left--) {
      Thread.onSpinWait();
      taken = !lock.isLocked() && lock.tryLock();
    }
    if (!taken) {
      lock.lock();
    }
    contenders.decrementAndGet();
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
