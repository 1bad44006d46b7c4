package io.proverb.core.poll;

import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waiter;

/** A thread that waits for a signal, and polls that signal's shard. */
final class BlockedCaller extends Waiter implements WaitStrategy.Source {
  private final ThreadedPoller poller;
  private int callsAtStart;

  BlockedCaller(ThreadedPoller poller) {
    this.poller = poller;
  }

  void spin(WaitStrategy strategy, long timeoutNs) {
    callsAtStart = poller.rate.count();
    poller.shard.counters().spins().increment();
    if (!poller.spin(strategy, this, timeoutNs)) {
      boost = strategy.boost();
    }
  }

  /** Stays inside the shard if this poll ends the wait. */
  @Override
  public WaitStrategy.Found poll(long spunNs) {
    if (isWoken() || !poller.shard.tryEnter()) {
      return isWoken() ? WaitStrategy.Found.READY : WaitStrategy.Found.NOTHING;
    }
    int work = poller.poll(spunNs);
    if (isWoken()) {
      return WaitStrategy.Found.READY;
    }
    // Work for a connection that another thread is using is no reason to go on.
    boolean nearer = work > 0 && poller.rate.calls() == callsAtStart;
    boolean crowded = poller.isCrowded();
    poller.shard.leave();
    if (crowded) {
      return WaitStrategy.Found.CROWDED;
    }
    return nearer ? WaitStrategy.Found.PROGRESS : WaitStrategy.Found.NOTHING;
  }
}
