package io.proverb.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * The workloads with many connections and a blocking thread for each. The connections stay open
 * from trial to trial, so that a trial does not measure the first touch of their memory.
 */
final class Crowd {
  private static final long SETTLE_MS = 500;

  private final Role role;
  private final List<Link> links = new ArrayList<>();

  private interface Part {
    void play(Link link, ByteBuffer buffer)
        throws IOException, InterruptedException, BrokenBarrierException;
  }

  Crowd(Role role) {
    this.role = role;
  }

  Sample roundTrips(Trial trial) throws IOException, InterruptedException, ExecutionException {
    int connections = trial.subject().connections();
    long each = Math.ceilDiv(trial.operations(), connections);
    // Among so many, the thread that waits for them could be late to both the start and the end.
    AtomicLong startNs = new AtomicLong();
    LongAccumulator elapsedNs = new LongAccumulator(Math::max, 0);
    CyclicBarrier together = new CyclicBarrier(connections, () -> startNs.set(System.nanoTime()));
    join(
        start(
            trial,
            (link, buffer) -> {
              exchange(link, buffer, each / 4 + 1);
              if (role.isClient()) {
                together.await();
              }
              exchange(link, buffer, each);
              elapsedNs.accumulate(System.nanoTime() - startNs.get());
            }));
    return Sample.ofTime(elapsedNs.doubleValue() / (each * connections));
  }

  private void exchange(Link link, ByteBuffer buffer, long count) throws IOException {
    for (long i = 0; i < count; i++) {
      role.exchange(link, buffer);
    }
  }

  /** Each connection has been used once. The threads wait for data that never comes. */
  Sample idle(Trial trial) throws IOException, InterruptedException {
    close();
    Thread.sleep(SETTLE_MS);
    long heldBefore = Meter.heldBytes();
    CountDownLatch used = new CountDownLatch(trial.subject().connections());
    start(
        trial,
        (link, buffer) -> {
          role.exchange(link, buffer);
          used.countDown();
          link.fill(buffer.clear());
        });
    used.await();
    double held = (double) (Meter.heldBytes() - heldBefore) / links.size();
    Thread.sleep(SETTLE_MS);
    Meter meter = new Meter();
    meter.start();
    Thread.sleep(trial.operations());
    Sample sample = meter.stop(trial.operations()).holding(held);
    Thread.sleep(SETTLE_MS);
    close();
    return sample;
  }

  /** The first connection, which loads the classes, is not counted. */
  Sample memory(Trial trial) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(trial.subject().size());
    try (Link first = role.open()) {
      role.exchange(first, buffer);
      long heldBefore = Meter.heldBytes();
      role.exchange(first, buffer);
      while (links.size() < trial.subject().connections()) {
        links.add(role.open());
        exchange(links.getLast(), buffer, trial.operations());
      }
      double held = (double) (Meter.heldBytes() - heldBefore) / links.size();
      role.exchange(first, buffer);
      return Sample.ofTime(Sample.NONE).holding(held);
    }
  }

  private List<Future<?>> start(Trial trial, Part part) throws IOException {
    while (links.size() < trial.subject().connections()) {
      links.add(role.open());
    }
    Workload workload = trial.subject().workload();
    Thread.Builder builder =
        workload == Workload.VIRTUAL_THREADS || workload == Workload.IDLE
            ? Thread.ofVirtual()
            : Thread.ofPlatform().daemon();
    List<Future<?>> threads = new ArrayList<>();
    for (Link link : links.subList(0, trial.subject().connections())) {
      ByteBuffer buffer = ByteBuffer.allocateDirect(trial.subject().size());
      FutureTask<Link> task =
          new FutureTask<>(
              () -> {
                part.play(link, buffer);
                return link;
              });
      builder.start(task);
      threads.add(task);
    }
    return threads;
  }

  private static void join(List<Future<?>> threads)
      throws InterruptedException, ExecutionException {
    for (Future<?> thread : threads) {
      thread.get();
    }
  }

  private void close() throws IOException {
    for (Link link : links) {
      link.close();
    }
    links.clear();
  }
}
