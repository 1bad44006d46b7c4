package io.proverb.core.shard;

import org.jspecify.annotations.Nullable;

/**
 * Something that threads wait for inside a shard. Raising it when nobody waits costs an increment.
 */
public final class Signal {
  private static final long PROMPT_RETURN_NS = 50_000;
  private static final int MOST_COUNTED_CALLS = 20;
  private static final int TRUSTED_STREAK = 4;

  private static final int ONE_WAY_STREAK = 8;

  private int version;
  private @Nullable Waiter first;
  private long lastWaitEndedNs;
  private int promptReturns;
  private int callsSinceWait;
  private int unanswered;
  private long lastPollNs;

  /** Makes a signal. */
  public Signal() {}

  /** Ends every wait for this signal. */
  public void raise() {
    version++;
    for (Waiter waiter = first; waiter != null; waiter = waiter.nextOnSignal) {
      waiter.wake();
    }
  }

  /** Changes whenever the signal is raised. */
  public int version() {
    return version;
  }

  /** Whoever waits here has come back, though it may not have to wait this time. */
  public void onCall() {
    callsSinceWait = Math.min(callsSinceWait + 1, MOST_COUNTED_CALLS);
  }

  /** Whoever waits here has sent something, and so may be waiting for a reply. */
  public void onSent() {
    unanswered = 0;
  }

  /**
   * Counts a wait, and says when its polling should begin. While data flows one way, polls are kept
   * {@code spacingNs} apart: a reader that keeps up with the writer takes from it every cache line
   * that it is about to write.
   */
  long firstPollNs(long nowNs, long spacingNs) {
    boolean early = unanswered == ONE_WAY_STREAK && nowNs - lastPollNs < spacingNs;
    unanswered = Math.min(unanswered + 1, ONE_WAY_STREAK);
    // A hold-off that was cut short must not add to the next one.
    lastPollNs = early ? Math.min(lastPollNs - nowNs, 0) + nowNs + spacingNs : nowNs;
    return lastPollNs;
  }

  void add(Waiter waiter, long nowNs) {
    waiter.nextOnSignal = first;
    first = waiter;
    promptReturns =
        nowNs - lastWaitEndedNs < PROMPT_RETURN_NS * Math.max(callsSinceWait, 1)
            ? Math.min(promptReturns + 1, TRUSTED_STREAK)
            : 0;
    callsSinceWait = 0;
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Waiter waiter, long nowNs) {
    lastWaitEndedNs = nowNs;
    if (first == waiter) {
      first = waiter.nextOnSignal;
    }
    for (Waiter other = first; other != null; other = other.nextOnSignal) {
      if (other.nextOnSignal == waiter) {
        other.nextOnSignal = waiter.nextOnSignal;
      }
    }
  }

  /** Whether whoever waits here has lately always come straight back to wait again. */
  boolean waitersReturnPromptly() {
    return promptReturns == TRUSTED_STREAK;
  }
}
