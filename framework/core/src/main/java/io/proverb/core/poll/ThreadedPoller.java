package io.proverb.core.poll;

import io.proverb.core.shard.Poller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waiter;
import io.proverb.core.shard.Waits;
import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Whoever waits does the work. A waiting thread spins outside the lock, and then sleeps: in the
 * shard's selector, with the completion queues armed, if nobody else attends to the shard, and
 * otherwise parked. So a lone caller's message costs one wake-up.
 *
 * <p>When the last such thread leaves, the {@link BackgroundThread} takes over at once if anything
 * depends on the shard. Otherwise it only looks in now and then, since taking over would put a
 * second wake-up into the caller's next message. It also does that while calls come back to back.
 */
@SuppressWarnings({"ReferenceEquality", "ThreadPriorityCheck"})
public final class ThreadedPoller implements Poller {
  /** A spin leaves the selector alone for this long, unless spins have been finding work there. */
  private static final long SELECT_AFTER_NS = 4_000;

  /** After a channel is added, its peer's first messages are due for this long. */
  static final long SETUP_NS = 5_000_000;

  private static final int CALLS_PER_POLL = 4;
  private static final int CALLS_PER_SELECT = 64;
  private static final int FRUITLESS_SELECTS = 8;
  private static final int POLLS_ON_LEAVING = 4;
  private static final int CATCH_UP_POLLS = 256;

  final Shard shard;
  final Channels channels;
  final CallRate rate = new CallRate();

  private final Supplier<WaitStrategy> strategies;
  private final BackgroundThread background;
  private final ArrayDeque<BlockedCaller> spareCallers = new ArrayDeque<>();
  private final Runnable waker = this::wake;
  private final Runnable endSelection;

  /** Threads that sleep somewhere else, and depend on this shard. */
  private final AtomicInteger absent = new AtomicInteger();

  /** Whether a thread is in the main selector, or on its way there. */
  private volatile boolean selecting;

  private volatile boolean stopped;
  private long selectionEndsNs;
  private long setupEndsNs;
  private boolean settingUp;
  private boolean pollDue;
  private int spinning;
  private int parked;

  /** Parked threads that were woken and have not run yet. */
  private int waking;

  private int releasing;
  private int selectsLeft;

  /** Makes a poller. Its thread starts when it is first needed. */
  public ThreadedPoller(
      Shard shard,
      ThreadFactory threads,
      SelectorProvider provider,
      Supplier<WaitStrategy> strategies) {
    this.shard = shard;
    this.strategies = strategies;
    channels = new Channels(shard, provider);
    endSelection = channels.main::wakeup;
    background = new BackgroundThread(this, threads);
  }

  @Override
  public WaitStrategy newStrategy() {
    return strategies.get();
  }

  @Override
  public void await(Signal signal, Manner manner, long timeoutNs) {
    BlockedCaller me = spareCallers.isEmpty() ? new BlockedCaller(this) : spareCallers.pop();
    me.reset();
    signal.add(me);
    try {
      long startNs = Waits.start(shard, timeoutNs);
      if (manner == Manner.SPIN_FIRST) {
        me.spin(signal.strategy(), timeoutNs);
      } else {
        shard.poll();
      }
      if (!me.isWoken()) {
        sleep(me, manner, Waits.left(shard, timeoutNs, startNs));
      }
    } finally {
      signal.remove(me);
      me.boost = null;
      spareCallers.push(me);
    }
  }

  @Override
  public void sleep(Waiter me, Manner manner, long timeoutNs) {
    long startNs = Waits.start(shard, timeoutNs);
    boolean depends = manner != Manner.FOR_ARRIVALS;
    boolean leads = depends && !isAttended();
    shard.counters().sleeps().increment();
    for (long leftNs = timeoutNs;
        leftNs > 0 && !me.isWoken() && !Thread.currentThread().isInterrupted();
        leftNs = Waits.left(shard, timeoutNs, startNs)) {
      // A virtual thread in a selector would itself be woken by one of the JDK's pollers.
      if (leads && !stopped && !Thread.currentThread().isVirtual()) {
        leads = select(me, true, leftNs);
      } else {
        if (leads) {
          background.takeOver();
        }
        park(me, depends, leftNs);
        leads = depends && !isAttended();
      }
    }
    shard.reviewOnLeaving();
  }

  private void park(Waiter me, boolean depends, long limitNs) {
    if (!me.fallAsleep(null)) {
      return;
    }
    if (depends) {
      me.parkedIn = shard;
      parked++;
    }
    shard.reviewOnLeaving();
    shard.leave();
    if (!me.isWoken()) {
      me.beginBoost();
      if (limitNs == Shard.FOREVER) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, limitNs);
      }
      me.endBoost();
    }
    me.resume();
    shard.enter();
    if (me.parkedIn != null) {
      me.parkedIn = null;
      parked--;
    } else if (depends) {
      waking--;
    }
  }

  @Override
  public void onWoken(Waiter waiter) {
    if (waiter.parkedIn == shard) {
      waiter.parkedIn = null;
      parked--;
      waking++;
    }
  }

  /**
   * Sleeps once in the main selector, and does the work that has come.
   *
   * @param depends whether this thread waits for something of its own
   * @return whether it should do so again, rather than leave the shard to callers that are active
   */
  boolean select(Waiter me, boolean depends, long limitNs) {
    if (releasing > 0 || selecting) {
      stepOut();
      return !selecting;
    }
    int callsBefore = rate.calls();
    selecting = true;
    try {
      pollDue = false;
      shard.router().arm(waker);
      if (shard.poll() == 0 && me.fallAsleep(channels.main)) {
        long timeoutNs = Math.min(limitNs, shard.untilNextTimer());
        selectionEndsNs = shard.now() + Math.min(timeoutNs, Long.MAX_VALUE / 2);
        channels.beforeSelecting();
        sleepInSelector(me, timeoutNs);
        me.resume();
      } else if (!me.isWoken()) {
        channels.beforeSelecting();
        collectOutside();
      }
    } finally {
      selecting = false;
      shard.router().disarm();
    }
    channels.runHandlers();
    shard.refreshTime();
    shard.poll();
    fireTimers();
    return me.isWoken()
        || (!isAttended() && (rate.calls() == callsBefore || !mayGoUnattended(depends)));
  }

  private void stepOut() {
    shard.leave();
    Thread.yield();
    shard.enter();
  }

  private void sleepInSelector(Waiter me, long timeoutNs) {
    shard.leave();
    try {
      me.beginBoost();
      channels.collect(timeoutNs);
    } finally {
      me.endBoost();
      shard.enter();
    }
  }

  private void collectOutside() {
    shard.leave();
    try {
      channels.collect(0);
    } finally {
      shard.enter();
    }
  }

  /** Whether some thread polls the shard, or is about to. */
  boolean isAttended() {
    return selecting || spinning > 0 || waking > 0;
  }

  boolean isSelecting() {
    return selecting;
  }

  boolean isStopped() {
    return stopped;
  }

  private boolean hasSleepers() {
    return parked > 0 || absent.get() > 0;
  }

  /** Whether a sleeping thread or accepted data depends on this shard being polled. */
  boolean hasDependents() {
    return hasSleepers() || shard.hasBacklogs();
  }

  /** Whether a channel was added so lately that its peer's first messages are due. */
  boolean isSettingUp() {
    settingUp = settingUp && shard.refreshTime() - setupEndsNs < 0;
    return settingUp;
  }

  private void expectSetup() {
    settingUp = true;
    setupEndsNs = shard.now() + SETUP_NS;
    shard.reviewOnLeaving();
  }

  boolean mayGoUnattended(boolean oneMoreSleeper) {
    return !shard.hasDemands()
        && !channels.awaitsOutput()
        && !isSettingUp()
        && (!shard.hasBacklogs() || rate.isStreaming(shard.refreshTime()))
        && (!(oneMoreSleeper || hasSleepers()) || rate.isBusy(shard.refreshTime()));
  }

  @Override
  public void onLeaving() {
    if (stopped) {
      return;
    }
    if (channels.cancelled && !selecting) {
      pollChannels();
    }
    for (int i = 0; pollDue && i < POLLS_ON_LEAVING; i++) {
      if (selecting) {
        shard.router().arm(waker);
      }
      pollDue = false;
      if (shard.poll() > 0) {
        pollDue = true;
      }
    }
    if (selecting) {
      if (channels.changed || pollDue) {
        channels.changed = false;
        shard.runAfterLeaving(endSelection);
      }
    } else if (!isAttended()) {
      if (pollDue || channels.cancelled || !mayGoUnattended(false)) {
        background.takeOver();
      } else {
        background.keepWatch(hasDependents());
      }
    }
    pollDue = false;
  }

  @Override
  public void onCall() {
    int calls = rate.count();
    if (calls % CALLS_PER_POLL == 0 && hasDependents() && !selecting) {
      shard.poll();
      if (calls % CALLS_PER_SELECT == 0) {
        pollChannels();
      }
    }
  }

  @Override
  public void assist() {
    if (rate.count() % CALLS_PER_SELECT == 0 || selectsLeft > 0) {
      pollChannels();
    }
    shard.poll();
  }

  @Override
  public int poll(long spunNs) {
    int work = shard.poll();
    return work == 0 && (spunNs >= SELECT_AFTER_NS || (spunNs > 0 && selectsLeft > 0))
        ? pollChannels()
        : work;
  }

  /** What is too dear to do at every poll: sockets, the clock and timers. */
  int pollChannels() {
    shard.refreshTime();
    if (selecting) {
      return 0; // That thread has the sockets, and wakes for the timers.
    }
    channels.beforeSelecting();
    channels.collect(0);
    int handled = channels.runHandlers();
    selectsLeft = handled > 0 ? FRUITLESS_SELECTS : Math.max(0, selectsLeft - 1);
    fireTimers();
    return handled;
  }

  /** First takes in what has arrived, so that a stall of this process is not blamed on a peer. */
  private void fireTimers() {
    if (shard.hasTimerDue()) {
      for (int i = 0, found = 1; i < CATCH_UP_POLLS && found > 0; i++) {
        found = shard.poll();
      }
      shard.expireTimers();
    }
  }

  @Override
  public boolean mayBlockThread() {
    return !Thread.currentThread().isVirtual();
  }

  @Override
  public void addSleeper() {
    absent.incrementAndGet();
    if (!selecting) {
      shard.enter();
      if (!isAttended()) {
        background.takeOver();
      }
      shard.leave();
    }
  }

  @Override
  public void removeSleeper() {
    absent.decrementAndGet();
  }

  @Override
  public void wake() {
    if (shard.isEntered()) {
      pollDue = true;
      shard.reviewOnLeaving();
    } else if (selecting) {
      endSelection.run();
    } else {
      background.run();
    }
  }

  @Override
  public void wakeBy(long deadlineNs) {
    if (!selecting) {
      shard.reviewOnLeaving();
    } else if (deadlineNs - selectionEndsNs < 0) {
      selectionEndsNs = deadlineNs;
      shard.runAfterLeaving(endSelection);
    }
  }

  @Override
  public Reactor.Watch watch(
      SelectableChannel channel, int operations, boolean arrivals, IntConsumer handler)
      throws IOException {
    if (!shard.hasDemands() || background.isCurrentThread()) {
      expectSetup();
    }
    return channels.watch(channel, operations, arrivals, handler);
  }

  @Override
  public SelectorProvider selectorProvider() {
    return channels.main.provider();
  }

  @Override
  public void releaseClosedChannels() {
    // A selection drops closed channels as it starts, so wait for one that started after now.
    releasing++;
    while (selecting) {
      endSelection.run();
      stepOut();
    }
    releasing--;
    pollChannels();
    channels.flushStandby();
    shard.reviewOnLeaving();
  }

  @Override
  public void stop() {
    stopped = true;
    shard.run(channels::close);
    background.join();
  }

  /** Leaves the shard, and polls it from outside as the strategy says. */
  boolean spin(WaitStrategy strategy, WaitStrategy.Source source, long timeoutNs) {
    spinning++;
    shard.leave();
    try {
      return strategy.spin(source, timeoutNs);
    } finally {
      if (!shard.isEntered()) {
        shard.enter();
      }
      spinning--;
      shard.reviewOnLeaving();
    }
  }

  /** Whether a thread that was woken has yet to run. */
  boolean isCrowded() {
    return waking > 0;
  }
}
