package io.proverb.core.poll;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waiter;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Serves a shard that nobody polls, so that credits, keepalives and closes never wait for the
 * application. It either leads, asleep in the main selector, or stands by, from where it looks in
 * at intervals and hears of new connections. An idle shard costs no processor time.
 */
final class BackgroundThread implements Runnable {
  /** The interval while threads sleep on a shard that is left to busy callers. */
  private static final long SHORT_INTERVAL_NS = 1_000_000;

  /**
   * The interval doubles up to this while callers leave nothing to do. Paced traffic pays for each.
   */
  private static final long LONG_INTERVAL_NS = 128_000_000;

  /**
   * A last exchange leaves a few completions behind. This many mean that a peer is being kept
   * waiting.
   */
  private static final int NEGLECTED_COMPLETIONS = 8;

  private static final long STOP_TIMEOUT_MS = 5_000;

  private final ThreadedPoller poller;
  private final Shard shard;
  private final Thread thread;
  private final AtomicBoolean started = new AtomicBoolean();
  private final Waiter waiter = new Waiter();
  private final WaitStrategy strategy;
  private final WaitStrategy.Source anyWork = this::pollForAnyWork;
  private long intervalNs = SHORT_INTERVAL_NS;
  private int callsSeen;

  /** Whether it will look in by itself. It does not while a caller sleeps on in the selector. */
  private boolean watching;

  private boolean leadWanted;
  private boolean shortIntervalWanted;

  BackgroundThread(ThreadedPoller poller, ThreadFactory threads) {
    this.poller = poller;
    shard = poller.shard;
    strategy = poller.newStrategy();
    thread = threads.newThread(this::serve);
  }

  /** From inside, has it lead. */
  void takeOver() {
    if (!leadWanted) {
      leadWanted = true;
      shard.runAfterLeaving(this);
    }
  }

  /** From inside, makes sure that it looks in: {@code soon}, or at its own pace. */
  void keepWatch(boolean soon) {
    if (!watching || (soon && intervalNs > SHORT_INTERVAL_NS)) {
      watching = true;
      intervalNs = soon ? SHORT_INTERVAL_NS : intervalNs;
      shard.runAfterLeaving(this);
    }
    shortIntervalWanted |= soon;
  }

  /** Has it look in now. Any thread may call this. */
  @Override
  public void run() {
    if (!started.get() && !poller.isStopped() && started.compareAndSet(false, true)) {
      thread.start();
    } else {
      poller.channels.standby.wakeup();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  private void serve() {
    while (!poller.isStopped()) {
      long pauseNs = SHORT_INTERVAL_NS;
      shard.enter();
      try {
        pauseNs = lookIn();
      } catch (RuntimeException | LinkageError | VirtualMachineError e) {
        shard.reportFault(e);
      } finally {
        shard.leave();
      }
      Thread.interrupted();
      poller.channels.collectArrivals(pauseNs);
    }
  }

  /** Returns how long to stand by. */
  private long lookIn() {
    shard.counters().wakeUps().increment();
    poller.channels.runArrivalHandlers();
    boolean idle = poller.rate.calls() == callsSeen;
    boolean urgent = serveOnce() || shortIntervalWanted;
    boolean wanted = leadWanted || (idle && (urgent || intervalNs == LONG_INTERVAL_NS));
    intervalNs = urgent ? SHORT_INTERVAL_NS : Math.min(2 * intervalNs, LONG_INTERVAL_NS);
    shortIntervalWanted = false;
    if (!poller.isAttended() && (wanted || !poller.mayGoUnattended(false))) {
      lead();
    }
    leadWanted = false;
    callsSeen = poller.rate.calls();
    watching = !idle || !poller.isSelecting();
    if (poller.isSelecting()) {
      return watching ? intervalNs : Shard.FOREVER;
    }
    if (poller.hasDependents() && !poller.isAttended()) {
      intervalNs = SHORT_INTERVAL_NS;
    }
    return Math.clamp(shard.untilNextTimer(), 1, intervalNs);
  }

  /**
   * Returns whether the shard had been neglected. It takes one batch at most, since more would only
   * move data out of the way of a reader that is busy.
   */
  private boolean serveOnce() {
    int completions = shard.poll();
    if (completions > 0 && completions < NEGLECTED_COMPLETIONS) {
      // A provider may leave the wake-up of a served message unread until a poll finds nothing.
      completions += shard.poll();
    }
    if (poller.pollChannels() == 0) {
      return completions >= NEGLECTED_COMPLETIONS;
    }
    if (completions == 0) {
      shard.poll();
    }
    return true;
  }

  private void lead() {
    leadWanted = true;
    do {
      Thread.interrupted();
      while (poller.isSettingUp()
          && !poller.isAttended()
          && poller.spin(strategy, anyWork, ThreadedPoller.SETUP_NS)) {
        strategy.onSent();
      }
      shard.counters().wakeUps().increment();
    } while (poller.select(waiter, false, Shard.FOREVER) && !poller.isStopped());
  }

  /** A handshake is several round trips, each of which would otherwise cost a wake-up. */
  private WaitStrategy.Found pollForAnyWork(long spunNs) {
    if (!shard.tryEnter()) {
      return WaitStrategy.Found.NOTHING;
    }
    try {
      return shard.poll() + poller.pollChannels() > 0
          ? WaitStrategy.Found.READY
          : WaitStrategy.Found.NOTHING;
    } finally {
      shard.leave();
    }
  }

  void join() {
    try {
      thread.join(STOP_TIMEOUT_MS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
