package io.proverb.core.poll;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.core.shard.PollDemand;
import io.proverb.core.shard.Poller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.verbs.WakeUpBoost;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadedPollerTest {
  private static final long DEADLINE_S = 30;

  private Shard shard;

  private void start(long spinNs) {
    start(() -> spinNs == 0 ? BlockingWait.INSTANCE : new AdaptiveWait(spinNs, () -> null), true);
  }

  private void start(Supplier<WaitStrategy> strategies, boolean background) {
    ThreadFactory threads = Thread.ofPlatform().daemon().name("test-background").factory();
    shard =
        new Shard(
            System::nanoTime,
            owner ->
                new ThreadedPoller(
                    owner,
                    task -> threads.newThread(background ? task : () -> {}),
                    SelectorProvider.provider(),
                    strategies));
  }

  @AfterEach
  void stop() {
    shard.poller().stop();
  }

  @Test
  void shouldRunTasksAndTimersWhenNoCallerWaits() throws Exception {
    start(50_000);
    var ranOn = new CompletableFuture<String>();

    shard.execute(
        () ->
            shard
                .timer(() -> ranOn.complete(Thread.currentThread().getName()))
                .schedule(1_000_000));

    assertEquals("test-background", ranOn.get(DEADLINE_S, TimeUnit.SECONDS));
  }

  @ParameterizedTest
  @CsvSource({"SPIN_FIRST, true, 1", "SPIN_FIRST, false, 1", "SLEEP, false, 0"})
  void shouldSleepUnderTheBoostOfItsSpinOutsideTheShard(
      Poller.Manner manner, boolean parks, int boosts) throws Exception {
    var events = new CopyOnWriteArrayList<String>();
    var boost =
        new WakeUpBoost() {
          @Override
          public void begin() {
            events.add("begin, inside: " + shard.isEntered());
          }

          @Override
          public void end() {
            events.add("end, inside: " + shard.isEntered());
          }
        };
    start(
        () ->
            new WaitStrategy() {
              @Override
              public boolean spin(Source source, long timeoutNs) {
                return false;
              }

              @Override
              public WakeUpBoost boost() {
                return boost;
              }
            },
        false);
    Runnable sleep = () -> shard.run(() -> shard.await(new Signal(shard), manner, 50_000_000));

    (parks ? Thread.ofVirtual() : Thread.ofPlatform()).start(sleep).join();

    assertEquals(boosts, Math.min(1, events.size()));
    for (int i = 0; i < events.size(); i += 2) {
      assertEquals(List.of("begin, inside: false", "end, inside: false"), events.subList(i, i + 2));
    }
  }

  @Test
  void shouldLetOthersInWhileAWaiterMayNeitherSpinNorSleep() throws Exception {
    start(() -> BlockingWait.INSTANCE, false);
    var signal = new Signal(shard);
    var waiting = new Semaphore(0);
    try (ExecutorService threads = Executors.newSingleThreadExecutor()) {
      Future<Long> leftNs =
          threads.submit(
              () ->
                  shard.get(
                      () -> {
                        waiting.release();
                        return shard.await(signal, TimeUnit.SECONDS.toNanos(DEADLINE_S));
                      }));
      assertTrue(waiting.tryAcquire(DEADLINE_S, TimeUnit.SECONDS));

      shard.run(shard.poller()::releaseClosedChannels);
      shard.run(signal::raise);

      assertTrue(leftNs.get() > 0, "the waiter kept the lock until its time was up");
    }
  }

  @Test
  void shouldLetOthersInBetweenWaitsThatEndAtTheirFirstPoll() throws Exception {
    start(50_000);
    var signal = new Signal(shard);
    var cameIn = new CompletableFuture<Boolean>();
    long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_S);

    shard.run(
        () -> {
          Thread.ofPlatform().start(() -> shard.run(() -> cameIn.complete(true)));
          while (!cameIn.isDone() && System.nanoTime() - deadlineNs < 0) {
            shard.execute(signal::raise);
            shard.await(signal, TimeUnit.SECONDS.toNanos(DEADLINE_S));
          }
          cameIn.complete(false);
        });

    assertTrue(cameIn.get(), "the waiter kept the lock");
  }

  @ParameterizedTest
  @CsvSource({"0", "50000"})
  void shouldTakeInWhatHasArrivedBeforeAnOverdueTimerFires(long spinNs) throws Exception {
    start(spinNs);
    var events = new ArrayList<String>();
    var signal = new Signal(shard);
    Pipe pipe = Pipe.open();
    try (var source = pipe.source();
        var sink = pipe.sink()) {
      source.configureBlocking(false);
      shard.enter();
      try {
        shard.watch(source, SelectionKey.OP_READ, _ -> events.add("input"));
        shard
            .timer(
                () -> {
                  events.add("timer");
                  signal.raise();
                })
            .schedule(1_000_000);
        sink.write(ByteBuffer.allocate(1));
        while (shard.untilNextTimer() > 0) {
          Thread.onSpinWait();
        }
        shard.await(signal, TimeUnit.SECONDS.toNanos(DEADLINE_S));

        assertEquals("input", events.getFirst());
        assertEquals(1, Collections.frequency(events, "timer"));
      } finally {
        shard.leave();
      }
    }
  }

  @Test
  void shouldLetTheWaitingThreadDoTheWork() {
    start(() -> BlockingWait.INSTANCE, false);
    var signal = new Signal(shard);
    var ranOn = new AtomicReference<Thread>();

    shard.run(
        () -> {
          shard.execute(
              () -> {
                ranOn.set(Thread.currentThread());
                signal.raise();
              });
          shard.await(signal, Shard.FOREVER);
        });

    assertSame(Thread.currentThread(), ranOn.get());
  }

  @Test
  void shouldStepInAgainAfterASleepingPollerHasLeft() throws Exception {
    start(0);
    assertTrue(shard.get(() -> shard.await(new Signal(shard), 20_000_000)) <= 0);
    var ran = new Semaphore(0);

    shard.execute(ran::release);

    assertTrue(ran.tryAcquire(DEADLINE_S, TimeUnit.SECONDS));
  }

  @Test
  void shouldNotHoldTheLockWhileAWaiterSpins() throws Exception {
    var spinning = new Semaphore(0);
    var released = new Semaphore(0);
    start(
        () ->
            (source, _) -> {
              spinning.release();
              released.acquireUninterruptibly();
              return source.poll(0) == WaitStrategy.Found.READY;
            },
        false);
    var signal = new Signal(shard);
    Thread waiter =
        Thread.ofPlatform()
            .daemon()
            .start(() -> shard.run(() -> shard.await(signal, Shard.FOREVER)));
    assertTrue(spinning.tryAcquire(DEADLINE_S, TimeUnit.SECONDS));

    assertTrue(shard.tryEnter(), "the spinning thread has the lock");
    signal.raise();
    shard.leave();

    released.release();
    assertTrue(waiter.join(Duration.ofSeconds(DEADLINE_S)));
  }

  @Test
  void shouldPollWithoutAPauseForAsLongAsADemandIsPending() {
    start(0);
    var poller = (ThreadedPoller) shard.poller();
    boolean[] pending = {true};

    shard.run(() -> new PollDemand(shard, () -> pending[0]).raise());

    assertFalse(shard.get(() -> poller.mayGoUnattended(false)));
    long startNs = System.nanoTime();
    while (!poller.isSelecting()) {
      assertTrue(System.nanoTime() - startNs < TimeUnit.SECONDS.toNanos(DEADLINE_S));
      Thread.onSpinWait();
    }
    shard.run(() -> pending[0] = false);
    assertTrue(shard.get(() -> poller.mayGoUnattended(false)));
  }

  /**
   * A token goes round a ring of waiting threads, by task and directly. One lost wake-up stops it.
   */
  @ParameterizedTest
  @CsvSource({"0,false", "50000,false", "0,true", "50000,true"})
  void shouldLoseNoWakeUpAsThePollerChanges(long spinNs, boolean virtual) throws Exception {
    start(spinNs);
    int threads = 8;
    int rounds = 300;
    List<Signal> signals = Stream.generate(() -> new Signal(shard)).limit(threads).toList();
    int[] token = {0};
    List<Future<?>> done = new ArrayList<>();
    ExecutorService pool =
        Executors.newThreadPerTaskExecutor(
            (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).factory());
    for (int i = 0; i < threads; i++) {
      int me = i;
      Runnable pass = () -> signals.get(++token[0] % threads).raise();
      done.add(
          pool.submit(
              () -> {
                for (int round = 0; round < rounds; round++) {
                  int turn = round * threads + me;
                  shard.run(
                      () ->
                          shard.awaitUninterruptibly(
                              signals.get(me), () -> token[0] == turn, Shard.FOREVER));
                  if (round % 2 == 0) {
                    shard.execute(pass);
                  } else {
                    shard.run(pass);
                  }
                }
              }));
    }

    for (Future<?> thread : done) {
      thread.get(2 * DEADLINE_S, TimeUnit.SECONDS);
    }
    assertEquals(threads * rounds, shard.get(() -> token[0]));
  }
}
