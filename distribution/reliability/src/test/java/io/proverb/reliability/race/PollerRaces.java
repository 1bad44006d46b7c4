package io.proverb.reliability.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.proverb.core.poll.BackoffWait;
import io.proverb.core.poll.ThreadedPoller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.TimeUnit;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Two threads wait in one shard, each for a task that only a poller can run. The first to leave
 * submits the other's task, so the role must pass to that thread or to the background one. A wait
 * that times out is a lost wake-up.
 */
public final class PollerRaces {
  private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(20);
  private static final Shard SLEEPY = start(0);
  private static final Shard SPINNING = start(5_000);

  private PollerRaces() {}

  private static Shard start(long spinNs) {
    return new Shard(
        System::nanoTime,
        self ->
            new ThreadedPoller(
                self,
                Thread.ofPlatform().daemon().factory(),
                SelectorProvider.provider(),
                () -> new BackoffWait(spinNs, spinNs)));
  }

  /** Something that a task brings about. */
  private static final class Event {
    private final Shard shard;
    private final Signal signal;

    Event(Shard shard) {
      this.shard = shard;
      signal = new Signal(shard);
    }

    void submit() {
      shard.execute(signal::raise);
    }

    /** Enters, and leaves the raising to a timer that a sleeping poller has not counted on. */
    void schedule() {
      shard.run(() -> shard.timer(signal::raise).schedule(0));
    }

    boolean await() {
      return shard.get(() -> signal.version() != 0 || shard.await(signal, TIMEOUT_NS) > 0);
    }
  }

  /** Pollers sleep at once. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class SleepingPoller {
    private final Event first = new Event(SLEEPY);
    private final Event second = new Event(SLEEPY);

    @Actor
    public void leaver(ZZ_Result result) {
      result.r1 = first.await();
      second.submit();
    }

    @Actor
    public void stayer(ZZ_Result result) {
      first.submit();
      result.r2 = second.await();
    }
  }

  /** Pollers spin first. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class SpinningPoller {
    private final Event first = new Event(SPINNING);
    private final Event second = new Event(SPINNING);

    @Actor
    public void leaver(ZZ_Result result) {
      result.r1 = first.await();
      second.submit();
    }

    @Actor
    public void stayer(ZZ_Result result) {
      first.submit();
      result.r2 = second.await();
    }
  }

  /** Timers take the place of the tasks. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE)
  @Outcome(expect = FORBIDDEN, desc = "a lost wake-up")
  @State
  public static class LateTimer {
    private final Event first = new Event(SLEEPY);
    private final Event second = new Event(SLEEPY);

    @Actor
    public void leaver(ZZ_Result result) {
      result.r1 = first.await();
      second.schedule();
    }

    @Actor
    public void stayer(ZZ_Result result) {
      first.schedule();
      result.r2 = second.await();
    }
  }
}
