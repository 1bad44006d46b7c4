package io.proverb.core.poll;

import io.proverb.core.shard.WaitStrategy;
import io.proverb.verbs.WakeUpBoost;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spins only where that pays: while waits follow each other closely, and for as long as recent
 * spins have earned. A connection with paced traffic therefore sleeps at once, as a socket does.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only saves time; nothing depends on it.
public final class AdaptiveWait implements WaitStrategy {
  private static final int POLLS_PER_ROUND = 16;

  /** Waits that begin more than this many times {@code spin} apart are paced. */
  private static final int PACED_FACTOR = 10;

  /** After a paced wait, this many close ones show that traffic is back to back again. */
  private static final int CLOSE_STREAK = 2;

  /** Waits with nothing sent in between, after which data counts as flowing one way. */
  private static final int ONE_WAY_STREAK = 8;

  /**
   * One-way looks for data are this far apart. A reader that keeps up with the writer takes from it
   * every cache line that it is about to write.
   */
  private static final long ONE_WAY_SPACING_NS = 2_000;

  /** The turns that a thread in a crowd lets pass before it sleeps. */
  private static final int CROWD_TURNS = 2;

  // Of the whole process, since its instances share the processors.
  private static final MixedTraffic TRAFFIC = new MixedTraffic();
  private static final WaitRate RATE =
      new WaitRate(Runtime.getRuntime().availableProcessors(), System.nanoTime());

  private final long pacedNs;
  private final Supplier<@Nullable WakeUpBoost> boosts;
  private final SpinBudget budget;
  private final YieldPolicy yields = new YieldPolicy();
  private final BulkYield bulk = new BulkYield(TRAFFIC);
  private long lastStartNs = System.nanoTime();
  private long lastLookNs = lastStartNs;
  private int closeWaits = CLOSE_STREAK;
  private int unanswered;
  private int slowWaits;
  private boolean besideBulk;

  /** Makes a strategy that spins for {@code maxSpinNs}, or longer only after it has long paid. */
  public AdaptiveWait(long maxSpinNs, Supplier<@Nullable WakeUpBoost> boosts) {
    this.boosts = boosts;
    pacedNs = PACED_FACTOR * maxSpinNs;
    budget = new SpinBudget(maxSpinNs);
  }

  @Override
  public void onSent() {
    if (unanswered != 0) {
      unanswered = 0;
    }
  }

  @Override
  public void onBulk() {
    long beforeNs = System.nanoTime();
    if (bulk.isDue(beforeNs)) {
      Thread.yield();
      long nowNs = System.nanoTime();
      bulk.onYielded(nowNs - beforeNs, nowNs);
    }
  }

  /** It costs four system calls, so only paced traffic beside bulk has it. */
  @Override
  public @Nullable WakeUpBoost boost() {
    return besideBulk && !Thread.currentThread().isVirtual() ? boosts.get() : null;
  }

  private long keepSpacing(long nowNs) {
    long dueNs = lastLookNs + ONE_WAY_SPACING_NS;
    for (lastLookNs = nowNs;
        lastLookNs - dueNs < 0 && !yields.sharesProcessor();
        lastLookNs = System.nanoTime()) {
      Thread.onSpinWait();
    }
    return lastLookNs;
  }

  @Override
  public boolean spin(Source source, long timeoutNs) {
    long startNs = System.nanoTime();
    long intervalNs = startNs - lastStartNs;
    lastStartNs = startNs;
    boolean inCrowd = RATE.isCrowd(intervalNs, startNs) && !Thread.currentThread().isVirtual();
    besideBulk = false;
    boolean ready = inCrowd ? takeTurns(source) : spinAlone(source, intervalNs, timeoutNs);
    if ((inCrowd || !ready) && ++slowWaits % WaitRate.BATCH == 0) {
      RATE.add(intervalNs, System.nanoTime());
    }
    return ready;
  }

  /** Lets the others run, which costs a third of sleeping and being woken. */
  private static boolean takeTurns(Source source) {
    for (int i = 0; source.poll(0) != Found.READY; i++) {
      if (i == CROWD_TURNS) {
        return false;
      }
      Thread.yield();
    }
    return true;
  }

  private boolean spinAlone(Source source, long intervalNs, long timeoutNs) {
    long startNs = lastStartNs;
    closeWaits =
        intervalNs > pacedNs + budget.earnedNanos() ? 0 : Math.min(closeWaits + 1, CLOSE_STREAK);
    besideBulk = closeWaits < CLOSE_STREAK && bulk.onPacedWait(startNs);
    if (unanswered < ONE_WAY_STREAK) {
      unanswered++;
    } else {
      startNs = keepSpacing(startNs);
    }
    Found found = source.poll(0);
    if (found == Found.READY || found == Found.CROWDED) {
      return found == Found.READY;
    }
    return closeWaits == CLOSE_STREAK
        ? spinFrom(startNs, source, timeoutNs)
        : takeArrived(source, found);
  }

  /**
   * The reply may be right behind the completion of the request. An empty poll can be a system
   * call.
   */
  private static boolean takeArrived(Source source, Found first) {
    Found found = first;
    for (int i = 0; i < POLLS_PER_ROUND && found == Found.PROGRESS; i++) {
      found = source.poll(0);
    }
    return found == Found.READY;
  }

  private boolean spinFrom(long startNs, Source source, long timeoutNs) {
    long holdNs = yields.holdNanos(startNs);
    long idleSinceNs = startNs + holdNs;
    for (long nowNs = startNs; ; ) {

      if (nowNs - startNs >= holdNs && yields.isDue(nowNs - startNs, nowNs)) {
        Thread.yield();
        long beforeNs = nowNs;
        nowNs = System.nanoTime();
        yields.onYielded(nowNs - beforeNs, nowNs);
      }
      Found found = round(source, nowNs - startNs);
      if (found == Found.READY) {
        budget.paid();
        return true;
      }
      nowNs = System.nanoTime();
      if (found == Found.CROWDED
          || nowNs - startNs >= timeoutNs
          || Thread.currentThread().isInterrupted()) {
        return false;
      }
      if (found == Found.PROGRESS) {
        idleSinceNs = nowNs;
      } else if (nowNs - idleSinceNs
          >= budget.nanos() + (yields.isPaused() ? 0 : budget.earnedNanos())) {
        budget.wasted();
        return false;
      }
    }
  }

  /** Polls a few times, with no look at the clock. */
  private Found round(Source source, long spunNs) {
    Found best = Found.NOTHING;
    for (int i = yields.sharesProcessor() ? 1 : POLLS_PER_ROUND; i > 0; i--) {
      Thread.onSpinWait();
      Found found = source.poll(i == 1 ? spunNs : 0);
      if (found == Found.READY || found == Found.CROWDED) {
        return found;
      }
      best = found == Found.PROGRESS ? found : best;
    }
    return best;
  }
}
