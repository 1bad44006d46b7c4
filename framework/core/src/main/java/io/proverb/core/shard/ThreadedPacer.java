package io.proverb.core.shard;

import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Whoever waits does the work. The latest thread to wait becomes the poller: it spins briefly, then
 * arms the completion queues and sleeps in the selector. Earlier waiters park. Nobody spins while a
 * woken waiter has yet to run: it needs the processor, and will see to the polling.
 *
 * <p>A poller that leaves wakes a parked waiter to succeed it, unless it has lately always come
 * straight back; that keeps thread hand-offs out of a busy connection's round trip. Whatever
 * happens, a background thread takes the role once nobody has polled for a millisecond.
 */
@SuppressWarnings("ReferenceEquality")
public final class ThreadedPacer implements Pacer {
  private static final long TICK_NS = 1_000_000;
  private static final long STOP_TIMEOUT_MS = 5_000;
  private static final int POLLS_PER_ROUND = 32;
  private static final int CATCH_UP_POLLS = 256;
  private static final int BUSY_CALLS = 16;
  private static final long ONE_WAY_SPACING_NS = 2_000;

  /**
   * How long a spin leaves the selector alone, unless that is where the last one found its work.
   */
  private static final long SELECT_AFTER_NS = 4_000;

  private final Shard shard;
  private final ShardLock turnstile;
  private final Channels channels;
  private final SpinBudget spin;
  private final YieldPolicy yields = new YieldPolicy();
  private final Thread backgroundThread;
  private final Consumer<Waiter> waiterWaker = this::wakeWaiter;
  private final Waiter background = new Waiter(waiterWaker);

  /** Holds the role for a caller that is too busy to wait. */
  private final Waiter busyCaller = new Waiter(waiterWaker);

  private final ArrayDeque<Waiter> spareWaiters = new ArrayDeque<>();
  private final ParkedWaiters parked = new ParkedWaiters();
  private final Runnable waker = this::wake;
  private final AtomicBoolean needsWaking = new AtomicBoolean();

  /** Rises whenever a caller polls. Only the background thread reads it from outside. */
  private final AtomicInteger activity = new AtomicInteger();

  /** Set every tick, so that a poller that never idles still serves timers and sockets. */
  private volatile boolean choresDue;

  private volatile boolean stopped;
  private @Nullable Waiter poller;

  /**
   * Who is in the selector. If a newcomer has taken its role, it gets the role back when that one
   * stops spinning.
   */
  private @Nullable Waiter sleeper;

  private long sleepEndsNs;
  private boolean backgroundResting;
  private boolean selectingPaid;
  private int releasing;
  private int callsServed;
  private long callsCountedNs;

  /** Waiters that were woken and have not run yet. */
  private int waking;

  /** Makes a pacer whose pollers spin for at most {@code maxSpinNs}. */
  public ThreadedPacer(Shard shard, String threadName, long maxSpinNs) {
    this.shard = shard;
    this.turnstile = shard.turnstile();
    this.channels = new Channels(shard, waker);
    this.spin = new SpinBudget(maxSpinNs);
    this.backgroundThread =
        Thread.ofPlatform()
            .daemon()
            .name(threadName)
            .inheritInheritableThreadLocals(false)
            .unstarted(this::standBy);
    backgroundThread.setContextClassLoader(ThreadedPacer.class.getClassLoader());
  }

  @Override
  public void start() {
    backgroundThread.start();
  }

  @Override
  public long await(Signal signal, long timeoutNs) {
    int seen = signal.version();
    long startNs = shard.refreshTime();
    Waiter me = spareWaiters.isEmpty() ? new Waiter(waiterWaker) : spareWaiters.pop();
    me.thread = Thread.currentThread();
    signal.add(me, startNs);
    poller = me;
    try {
      holdOff(signal.firstPollNs(startNs, ONE_WAY_SPACING_NS), startNs);
      long leftNs = timeoutNs;
      do {
        if (poller == null && waking == 0) {
          poller = me;
        }
        if (poller != me) {
          park(me, leftNs);
        } else if (spinFor(me, signal, seen, leftNs)) {
          sleep(me, timeLeft(timeoutNs, startNs));
        }
        leftNs = timeLeft(timeoutNs, startNs);
      } while (signal.version() == seen
          && leftNs > 0
          && !stopped
          && !Thread.currentThread().isInterrupted());
      return stopped ? 0 : leftNs;
    } finally {
      signal.remove(me, shard.recentTime());
      me.thread = null;
      spareWaiters.push(me);
      if (poller == me || poller == null) {
        handOver(signal.waitersReturnPromptly());
      }
    }
  }

  private void holdOff(long untilNs, long nowNs) {
    if (untilNs != nowNs && spin.nanos() > ONE_WAY_SPACING_NS && !yields.sharesProcessor()) {
      while (shard.refreshTime() - untilNs < 0 && !turnstile.isWanted()) {
        Thread.onSpinWait();
      }
    }
  }

  private long timeLeft(long timeoutNs, long startNs) {
    return timeoutNs == Shard.FOREVER ? timeoutNs : timeoutNs - (shard.recentTime() - startNs);
  }

  /**
   * Polls until the signal comes, the role is lost or the time is up (false), or it is time to
   * sleep (true).
   */
  private boolean spinFor(Waiter me, Signal signal, int seen, long limitNs) {
    long startNs = shard.recentTime();
    long idleSinceNs = startNs;
    long budgetNs = spin.nanos();
    for (boolean first = true; ; first = false) {
      int work = 0;
      int polls = budgetNs == 0 || yields.sharesProcessor() ? 1 : POLLS_PER_ROUND;
      for (int i = 0; i < polls; i++) {
        turnstile.takeTurn();
        if (poller != me) {
          return false;
        }
        work += pollAsCaller();
        if (signal.version() != seen) {
          if (i > 0 || !first) {
            spin.paid();
          }
          selectingPaid = false;
          return false;
        }
        if (waking > 0) {
          handOver(true);
          return false;
        }
        Thread.onSpinWait();
      }
      if (!first || polls > 1) {
        boolean due =
            selectingPaid || polls == 1 || shard.refreshTime() - startNs >= SELECT_AFTER_NS;
        work += due ? doChores() : 0;
      }
      long nowNs = shard.recentTime();
      if (signal.version() != seen) {
        spin.paid();
        selectingPaid = true;
        return false;
      }
      if (nowNs - startNs >= limitNs || Thread.currentThread().isInterrupted()) {
        return false;
      }
      idleSinceNs = work > 0 ? nowNs : idleSinceNs;
      long earnedNs = yields.isPaused() ? 0 : spin.earnedNanos();
      if (nowNs - idleSinceNs >= budgetNs + earnedNs && work == 0) {
        spin.wasted();
        return true;
      }
      if (yields.isDue(nowNs - startNs, nowNs)) {
        turnstile.giveWay();
        yields.onYielded(shard.refreshTime() - nowNs, shard.recentTime());
      }
    }
  }

  private int pollAsCaller() {
    activity.setOpaque(activity.getPlain() + 1);
    return choresDue ? doChores() + shard.poll() : shard.poll();
  }

  /** What is too dear to do at every poll: the clock, timers and sockets. */
  private int doChores() {
    if (choresDue) {
      choresDue = false;
    }
    long nowNs = shard.refreshTime();
    if (sleeper != null) {
      return 0; // The sleeper has the sockets, and wakes for the timers.
    }
    channels.collect(0);
    int work = channels.runHandlers();
    return shard.hasTimerDue(nowNs) ? work + catchUp() + shard.expireTimers(nowNs) : work;
  }

  /** Takes in what has arrived, so that a stall of this process is not blamed on a peer. */
  private int catchUp() {
    int work = 0;
    for (int i = 0, found = 1; i < CATCH_UP_POLLS && found > 0; i++) {
      found = shard.poll();
      work += found;
    }
    return work;
  }

  private void sleep(Waiter me, long limitNs) {
    if (sleeper != null) {
      poller = sleeper;
      return;
    }
    needsWaking.set(true);
    shard.router().arm(waker);
    if (shard.poll() == 0 && releasing == 0 && !stopped) {
      long timeoutNs = Math.min(limitNs, shard.untilNextTimer());
      sleepEndsNs = shard.now() + Math.min(timeoutNs, Long.MAX_VALUE / 2);
      sleeper = me;
      turnstile.leave();
      try {
        channels.collect(timeoutNs);
      } finally {
        turnstile.enter();
        sleeper = null;
      }
    } else {
      channels.collect(0);
    }
    needsWaking.set(false);
    shard.router().disarm();
    shard.refreshTime();
    channels.runHandlers();
    shard.poll();
    if (shard.hasTimerDue(shard.recentTime())) {
      doChores();
    }
  }

  private void park(Waiter me, long limitNs) {
    parked.add(me);
    turnstile.leave();
    if (limitNs == Shard.FOREVER) {
      LockSupport.park(this);
    } else {
      LockSupport.parkNanos(this, limitNs);
    }
    turnstile.enter();
    if (!parked.remove(me)) {
      waking--;
    }
    shard.refreshTime();
  }

  private void handOver(boolean comingBack) {
    poller = sleeper;
    if (poller != null) {
      return;
    }
    Waiter successor = parked.latest();
    if (successor != null && !comingBack && waking == 0) {
      wakeWaiter(successor);
    }
    rouseBackground();
  }

  private void rouseBackground() {
    if (backgroundResting) {
      backgroundResting = false;
      turnstile.unparkOnLeaving(backgroundThread);
    }
  }

  private void wakeWaiter(Waiter waiter) {
    if (parked.remove(waiter)) {
      waking++;
      turnstile.unparkOnLeaving(waiter.thread);
    } else if (waiter == sleeper) {
      wake();
    }
  }

  /** The background thread: watches for a millisecond in which nobody polled. */
  private void standBy() {
    while (!stopped) {
      int before = activity.getOpaque();
      LockSupport.parkNanos(this, TICK_NS);
      Thread.interrupted();
      choresDue = true;
      if (activity.getOpaque() == before && !stepIn()) {
        LockSupport.park(this);
      }
    }
  }

  /**
   * Polls for as long as no caller does. False means that a caller sleeps as the poller, and will
   * say when it leaves.
   */
  private boolean stepIn() {
    shard.enter();
    try {
      if (poller != null && poller != busyCaller) {
        backgroundResting = sleeper != null;
        return !backgroundResting;
      }
      poller = background;
      while (poller == background && !stopped) {
        Thread.interrupted();
        sleep(background, Shard.FOREVER);
        turnstile.letOthersIn();
      }
      return true;
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      poller = poller == background ? null : poller;
      shard.reportFault(e);
      return true;
    } finally {
      shard.leave();
    }
  }

  @Override
  public void assist(boolean regularly) {
    if (poller == null && regularly) {
      pollAsCaller();
      return;
    }
    if (poller == background && regularly) {
      poller = null;
    }
    if (poller == null || sleeper != null) {
      shard.refreshTime();
    }
    shard.poll();
  }

  /**
   * While another thread polls for it, a busy caller may never have to wait, and so never take the
   * role. Each of its messages would then cost a wake-up and a fight for the lock. So it claims the
   * role, and polls between calls. A writer may stop at any moment, and leaves real waiters alone.
   */
  @Override
  public void onBlockingCall(boolean reads) {
    if ((poller == null && parked.latest() == null) || ++callsServed % BUSY_CALLS != 0) {
      return;
    }
    long thenNs = callsCountedNs;
    callsCountedNs = shard.refreshTime();
    if (poller == null || poller == busyCaller) {
      pollAsCaller();
    } else if (callsCountedNs - thenNs < TICK_NS
        && (reads || (poller == background && parked.latest() == null))) {
      poller = busyCaller;
      rouseBackground();
    }
  }

  @Override
  public void wake() {
    if (needsWaking.get() && needsWaking.compareAndSet(true, false)) {
      channels.wake();
    }
  }

  @Override
  public void wakeBy(long deadlineNs) {
    if (sleeper != null && deadlineNs - sleepEndsNs < 0) {
      wake();
    }
  }

  @Override
  public Reactor.Watch watch(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    return channels.watch(channel, operations, handler);
  }

  @Override
  public void releaseClosedChannels() {
    // A selection drops closed channels as it starts, so wait for one that started after now.
    releasing++;
    while (sleeper != null) {
      channels.wake();
      turnstile.giveWay();
    }
    releasing--;
    doChores();
  }

  @Override
  public void stop() {
    stopped = true;
    shard.run(
        () -> {
          for (Waiter waiter; (waiter = parked.latest()) != null; ) {
            wakeWaiter(waiter);
          }
        });
    channels.close();
    LockSupport.unpark(backgroundThread);
    try {
      backgroundThread.join(STOP_TIMEOUT_MS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
