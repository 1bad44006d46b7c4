package io.proverb.core.shard;

import io.proverb.verbs.WakeUpBoost;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread's sleep, which any thread may end. Instances are reused, so waiting allocates nothing.
 */
public class Waiter implements Runnable {
  private static final int AWAKE = 0;
  private static final int ASLEEP = 1;
  private static final int WOKEN = 2;

  /** The shard whose poller counts this waiter as parked. Guarded by that shard. */
  public @Nullable Shard parkedIn;

  /** What its thread sleeps under. */
  public @Nullable WakeUpBoost boost;

  @Nullable Waiter nextOnSignal;

  private final AtomicInteger state = new AtomicInteger();
  private @Nullable Thread thread;
  private @Nullable Selector selector;

  /** Makes a waiter that has not been woken. */
  public Waiter() {}

  /** Starts a new wait. */
  public final void reset() {
    state.set(AWAKE);
  }

  /** Whether the wait has been ended. */
  public final boolean isWoken() {
    return state.get() == WOKEN;
  }

  /**
   * Says that the current thread is about to sleep.
   *
   * @param place the selector in which it will, or null if it will park
   * @return false if it has been woken already
   */
  public final boolean fallAsleep(@Nullable Selector place) {
    thread = Thread.currentThread();
    selector = place;
    return state.compareAndSet(AWAKE, ASLEEP);
  }

  /** Called outside the shard, just before the thread blocks. */
  public final void beginBoost() {
    if (boost != null) {
      boost.begin();
    }
  }

  /** Undoes {@link #beginBoost}. */
  public final void endBoost() {
    if (boost != null) {
      boost.end();
    }
  }

  /** Says that the sleep is over, for whatever reason. */
  public final void resume() {
    state.compareAndSet(ASLEEP, AWAKE);
    thread = null;
  }

  /** Ends the wait, and says whether the thread sleeps, so that it needs {@link #run}. */
  public final boolean markWoken() {
    return state.getAndSet(WOKEN) == ASLEEP;
  }

  /** Ends the wait from outside any shard. */
  public final void wake() {
    if (markWoken()) {
      run();
    }
  }

  /** Makes the system call that ends the sleep. One that comes late is harmless. */
  @Override
  public final void run() {
    Selector place = selector;
    if (place != null) {
      place.wakeup();
    } else {
      LockSupport.unpark(thread);
    }
  }
}
