package io.proverb.core.shard;

import io.proverb.plugin.Task;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One lock, and everything behind it: completion queues, timers, sockets and the protocol state of
 * the connections that live here. It has no thread. Whoever {@link #enter enters} does the work,
 * and its {@link Poller} decides who polls while callers wait.
 */
public final class Shard implements Reactor {
  /** As a timeout: no limit. */
  public static final long FOREVER = Long.MAX_VALUE;

  /** From this size on, a copy lets smaller calls go first. */
  public static final int BULK_BYTES = 8 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

  private static final int TASK_BATCH = 64;
  private static final int DEFERRED_BATCH = 1 << 16;

  private final ShardLock lock = new ShardLock();
  private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
  private final ArrayDeque<Deferred> deferred = new ArrayDeque<>();
  private final TimerHeap timers = new TimerHeap();
  private final CompletionRouter router = new CompletionRouter();
  private final LongSupplier clock;
  private final Poller poller;
  private final ArrayDeque<PollDemand> demands = new ArrayDeque<>();
  private final WaitCounters counters = new WaitCounters();
  private long recentNs;
  private int sweepAt;
  private boolean reviewDue;
  private int backlogs;

  /** Makes a shard, and its poller with {@code polling}. */
  public Shard(LongSupplier clock, Function<Shard, Poller> polling) {
    this.clock = clock;
    this.recentNs = clock.getAsLong();
    this.poller = polling.apply(this);
  }

  /** Takes the lock. A thread never enters one shard from inside another. */
  public void enter() {
    lock.enter();
  }

  /**
   * Takes the lock in order to copy about this many bytes. A large copy lets other callers go
   * first.
   */
  public void enterToCopy(long bytes) {
    if (bytes < BULK_BYTES) {
      lock.enter();
    } else {
      lock.enterForBulk();
    }
  }

  /** Takes the lock if it is free and nobody else wants it. */
  public boolean tryEnter() {
    return lock.tryEnter();
  }

  /** Runs the work that was put off, and gives up the lock. */
  public void leave() {
    if ((reviewDue || !deferred.isEmpty()) && lock.isOutermost()) {
      finishAndLeave();
    } else {
      lock.leave();
    }
  }

  private void finishAndLeave() {
    try {
      runDeferred();
      if (reviewDue) {
        reviewDue = false;
        poller.onLeaving();
      }
    } finally {
      lock.leave();
    }
  }

  /** Has the poller consider, before this thread leaves, who will poll after it. */
  public void reviewOnLeaving() {
    reviewDue = true;
  }

  /** From inside, ends a wait. The system call, if one is needed, is made after leaving. */
  public void wake(Waiter waiter) {
    if (waiter.markWoken()) {
      poller.onWoken(waiter);
      lock.runAfterLeaving(waiter);
    }
  }

  /** From inside, has a wake-up made once the lock is free. */
  public void runAfterLeaving(Runnable wakeUp) {
    lock.runAfterLeaving(wakeUp);
  }

  void add(PollDemand demand) {
    if (demands.size() >= sweepAt) {
      for (int left = demands.size(); left > 0; left--) {
        PollDemand other = demands.removeFirst();
        if (!other.unlistIfOver()) {
          demands.add(other);
        }
      }
      sweepAt = 2 * demands.size() + 1;
    }
    demands.add(demand);
    reviewDue = true;
  }

  /** Whether any {@link PollDemand} is pending. */
  public boolean hasDemands() {
    while (!demands.isEmpty() && demands.getFirst().unlistIfOver()) {
      demands.removeFirst();
    }
    return !demands.isEmpty();
  }

  /** From inside, counts a queue in or out whose accepted data waits for its peer. */
  public void countBacklog(int change) {
    backlogs += change;
    reviewDue = true;
  }

  /** Whether there is such a queue. */
  public boolean hasBacklogs() {
    return backlogs > 0;
  }

  /** Whether the current thread is inside. */
  public boolean isEntered() {
    return lock.isHeld();
  }

  /** Runs {@code action} inside the shard, now. */
  public void run(Runnable action) {
    enter();
    try {
      action.run();
    } finally {
      leave();
    }
  }

  /** Runs {@code action} inside the shard, now, and returns its result. */
  public <T> T get(Supplier<T> action) {
    enter();
    try {
      return action.get();
    } finally {
      leave();
    }
  }

  /** Runs {@code action} now if the current thread is inside, and otherwise as a task. */
  public void runOrExecute(Runnable action) {
    if (isEntered()) {
      action.run();
    } else {
      execute(action);
    }
  }

  /**
   * Waits, from inside, until {@code signal} is raised, the time is up or the thread is
   * interrupted.
   *
   * @return the time that is left
   */
  public long await(Signal signal, long timeoutNs) {
    return await(signal, Poller.Manner.SPIN_FIRST, timeoutNs);
  }

  /** As {@link #await(Signal, long)}, in the given manner. */
  public long await(Signal signal, Poller.Manner manner, long timeoutNs) {
    int seen = signal.version();
    runDeferred();
    if (signal.version() != seen) {
      return timeoutNs;
    }
    long startNs = Waits.start(this, timeoutNs);
    poller.await(signal, manner, timeoutNs);
    return Waits.left(this, timeoutNs, startNs);
  }

  /**
   * From inside, waits until {@code condition} holds or the time is up, keeping any interrupt for
   * later.
   */
  public void awaitUninterruptibly(Signal signal, BooleanSupplier condition, long timeoutNs) {
    boolean interrupted = false;
    for (long leftNs = timeoutNs; leftNs > 0 && !condition.getAsBoolean(); ) {
      interrupted |= Thread.interrupted();
      leftNs = await(signal, leftNs);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** From inside, does one bounded pass over completions and tasks, and returns how much it did. */
  public int poll() {
    int work = router.poll();
    if (!deferred.isEmpty()) {
      work += runDeferred();
    }
    return inbox.isEmpty() ? work : work + runTasks();
  }

  /** From inside, reads the clock and fires the timers that are due. */
  public int expireTimers() {
    return expireTimers(refreshTime());
  }

  /** From inside, whether a timer was due at the {@link #recentTime}. */
  public boolean hasTimerDue() {
    return timers.untilNext(recentNs) <= 0;
  }

  private int expireTimers(long nowNs) {
    int fired = 0;
    for (Runnable action; fired < TASK_BATCH && (action = timers.takeDue(nowNs)) != null; fired++) {
      runGuarded(action);
    }
    return fired;
  }

  /** The time until the next timer, or {@link #FOREVER}. */
  public long untilNextTimer() {
    return timers.untilNext(now());
  }

  /** Reads the clock, and keeps the result as the {@link #recentTime}. */
  public long refreshTime() {
    recentNs = now();
    return recentNs;
  }

  /** The time when the clock was last read by whoever polls. */
  public long recentTime() {
    return recentNs;
  }

  /** Where completions are routed. */
  public CompletionRouter router() {
    return router;
  }

  /** Decides who polls. */
  public Poller poller() {
    return poller;
  }

  @Override
  public long now() {
    return clock.getAsLong();
  }

  @Override
  public void execute(Runnable task) {
    inbox.add(task);
    poller.wake();
  }

  @Override
  public Timer timer(Runnable action) {
    return new HeapTimer(timers.entry(action));
  }

  @Override
  public Watch watch(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    return poller.watch(channel, operations, false, handler);
  }

  @Override
  public Watch watchArrivals(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    return poller.watch(channel, operations, true, handler);
  }

  @Override
  public SelectorProvider selectorProvider() {
    return poller.selectorProvider();
  }

  /** How threads have waited here. */
  public WaitCounters counters() {
    return counters;
  }

  /** Makes a task that runs when the current batch or call is over. */
  public Task task(Runnable action) {
    return new Deferred(action);
  }

  /**
   * Runs code that belongs to no scope. A fault in it is a bug in a provider or here, and must not
   * stop the rest.
   */
  public void runGuarded(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | LinkageError e) {
      reportFault(e);
    }
    runDeferred();
  }

  /** Logs an exception that nothing expected. */
  public void reportFault(Throwable fault) {
    LOG.error("unexpected exception in a dispatcher", fault);
    poller.onFault(fault);
  }

  private int runDeferred() {
    int count = 0;
    for (Deferred next; count < DEFERRED_BATCH && (next = deferred.poll()) != null; count++) {
      next.requested = false;
      try {
        LayerCalls.run(next.action);
      } catch (RuntimeException | LinkageError e) {
        reportFault(e);
      }
    }
    return count;
  }

  private int runTasks() {
    int count = 0;
    for (Runnable task; count < TASK_BATCH && (task = inbox.poll()) != null; count++) {
      runGuarded(task);
    }
    if (count == TASK_BATCH) {
      poller.wake();
    }
    return count;
  }

  private final class Deferred implements Task {
    private final Runnable action;
    private boolean requested;

    Deferred(Runnable action) {
      this.action = action;
    }

    @Override
    public void request() {
      if (!requested) {
        requested = true;
        deferred.add(this);
      }
    }
  }

  private final class HeapTimer implements Timer {
    /** Keeps a deadline within the range that subtraction compares: about 73 years. */
    private static final long MAX_DELAY_NS = Long.MAX_VALUE / 4;

    private final TimerHeap.Entry entry;

    HeapTimer(TimerHeap.Entry entry) {
      this.entry = entry;
    }

    @Override
    public void schedule(long delayNs) {
      long deadlineNs = now() + Math.clamp(delayNs, 0, MAX_DELAY_NS);
      timers.put(entry, deadlineNs);
      poller.wakeBy(deadlineNs);
    }

    @Override
    public void cancel() {
      timers.remove(entry);
    }

    @Override
    public boolean isScheduled() {
      return entry.isQueued();
    }
  }
}
