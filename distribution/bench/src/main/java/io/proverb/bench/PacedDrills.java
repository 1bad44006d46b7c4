package io.proverb.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/** The workloads in which the client pauses for each operation, so that both ends fall asleep. */
final class PacedDrills {
  private static final int BURST_WRITES = 100;

  private final Role role;
  private final Histogram times = new Histogram(TimeUnit.MINUTES.toNanos(5), 3);
  private final ByteBuffer request = ByteBuffer.allocateDirect(Case.SMALL);
  private final ByteBuffer burst = ByteBuffer.allocateDirect(BURST_WRITES * Case.SMALL);
  private final ByteBuffer bulk = ByteBuffer.allocateDirect(Case.BULK);
  private final AtomicLong bulkBytes = new AtomicLong();
  private volatile boolean streaming;

  private interface Operation {
    /** Returns the time to record. */
    long run(Link link, long pauseNs) throws IOException;
  }

  PacedDrills(Role role) {
    this.role = role;
  }

  Sample roundTrips(Trial trial) throws IOException {
    try (Link link = role.open()) {
      return measure(trial, link, this::roundTrip);
    }
  }

  Sample bursts(Trial trial) throws IOException {
    try (Link link = role.open()) {
      return measure(trial, link, this::burst);
    }
  }

  Sample besideBulk(Trial trial) throws IOException, InterruptedException, ExecutionException {
    try (Link link = role.open()) {
      // A listener may hand out connections in the order in which their handshakes end.
      role.exchange(link, request);
      Link other = role.open();
      streaming = true;
      FutureTask<Link> stream = new FutureTask<>(() -> stream(other));
      Thread.ofPlatform().daemon().start(stream);
      Sample sample = measure(trial, link, this::roundTrip);
      streaming = false;
      stream.get();
      return sample;
    }
  }

  private Link stream(Link link) throws IOException {
    try (link) {
      while (role.isClient() && streaming) {
        link.send(bulk.clear());
        bulkBytes.addAndGet(Case.BULK);
      }
      for (int count = 0; !role.isClient() && count >= 0; ) {
        count = link.receive(bulk.clear());
      }
      return link;
    }
  }

  private long roundTrip(Link link, long pauseNs) throws IOException {
    if (role.isClient()) {
      LockSupport.parkNanos(pauseNs);
    }
    long startNs = System.nanoTime();
    role.exchange(link, request);
    return System.nanoTime() - startNs;
  }

  /**
   * The server answers with the time of arrival, on the clock that the processes share. The client
   * pauses before it reads that, since a read could push out what a write had held back.
   */
  private long burst(Link link, long pauseNs) throws IOException {
    if (!role.isClient()) {
      link.expect(burst.clear());
      link.send(request.clear().putLong(0, System.nanoTime()));
      return 0;
    }
    for (int i = 0; i < BURST_WRITES; i++) {
      link.send(request.clear());
    }
    long writtenNs = System.nanoTime();
    LockSupport.parkNanos(pauseNs);
    link.expect(request.clear());
    return Math.max(1, request.getLong(0) - writtenNs);
  }

  private Sample measure(Trial trial, Link link, Operation operation) throws IOException {
    long pauseNs = TimeUnit.MICROSECONDS.toNanos(trial.subject().pauseUs());
    repeat(operation, link, pauseNs, trial.warmUp());
    times.reset();
    Meter meter = new Meter();
    role.exchange(link, request);
    long bytesBefore = bulkBytes.get();
    meter.start();
    repeat(operation, link, pauseNs, trial.operations());
    double bytesEach = (double) (bulkBytes.get() - bytesBefore) / trial.operations();
    Sample sample = meter.stop(trial.operations()).withPercentiles(times);
    return streaming ? sample.beside(bytesEach / sample.ns()) : sample;
  }

  private void repeat(Operation operation, Link link, long pauseNs, long count) throws IOException {
    for (long i = 0; i < count; i++) {
      times.recordValue(operation.run(link, pauseNs));
    }
  }
}
