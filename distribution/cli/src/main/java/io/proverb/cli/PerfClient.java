package io.proverb.cli;

import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/** Measures one connection to a {@link PerfServer}. */
final class PerfClient {
  /** Batches grow to about this long, so that their ends hardly count. */
  private static final long BATCH_NS = Duration.ofMillis(50).toNanos();

  private static final int ROUNDS = 5;
  private static final int QUIET_ROUNDS = 3;
  private static final int MAX_WARM_UP_ROUNDS = 20;

  private record Round(double bulkPerS, double smallPerS, double allocation) {}

  /** One row of the report, with the names that {@code --json} gives. */
  record Result(
      String protocol,
      String provider,
      String path,
      double rttP50Us,
      double rttP99Us,
      long bulkBytesPerS,
      long smallMessagesPerS,
      double allocatedBytesPerMessage) {}

  private final Wire wire;
  private final ByteBuffer control = ByteBuffer.allocateDirect(PerfBatch.CONTROL_BYTES);
  private final ByteBuffer payload = PerfBatch.newBuffer();
  private final ByteBuffer reply = PerfBatch.newBuffer();
  private final Histogram roundTrips = new Histogram(Duration.ofHours(1).toNanos(), 3);
  private long allocatedBytes;
  private double worstAllocation;

  PerfClient(Wire wire) {
    this.wire = wire;
    while (payload.hasRemaining()) {
      payload.putLong(ThreadLocalRandom.current().nextLong());
    }
  }

  /** Has the server listen for one plain TCP connection, and returns the port. */
  int openTcp() throws IOException {
    request(PerfBatch.OPEN_TCP, 0);
    long port = answer();
    if (port < 1 || port > 0xFFFF) {
      throw new ProtocolException("the peer is not 'proverb perf --server'");
    }
    return (int) port;
  }

  /** Warms up, then runs each of the three tests for {@code time} in all, taking turns. */
  Result measure(String protocol, String provider, String path, Duration time) throws IOException {
    Duration turn = time.dividedBy(ROUNDS);
    warmUp(turn);
    roundTrips.reset();
    List<Round> rounds = new ArrayList<>();
    for (int i = 0; i < ROUNDS; i++) {
      rounds.add(runRound(turn));
    }
    return new Result(
        protocol,
        provider,
        path,
        roundTrips.getValueAtPercentile(50) / 1e3,
        roundTrips.getValueAtPercentile(99) / 1e3,
        Math.round(median(rounds, Round::bulkPerS) * PerfBatch.BULK.messageBytes()),
        Math.round(median(rounds, Round::smallPerS)),
        Math.round(median(rounds, Round::allocation) * 100) / 100.0);
  }

  /** Runs round trips for about {@code time}, and returns their median in nanoseconds. */
  long roundTripNs(Duration time) throws IOException {
    roundTrips.reset();
    messagesPerSecond(PerfBatch.ROUND_TRIPS, time);
    return roundTrips.getValueAtPercentile(50);
  }

  /** While the compiler is busy it takes a core, and on a small host the two ends share another. */
  private void warmUp(Duration turn) throws IOException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    int quietRounds = 0;
    for (int i = 0; i < MAX_WARM_UP_ROUNDS && quietRounds < QUIET_ROUNDS; i++) {
      long beforeMs = compiler == null ? 0 : compiler.getTotalCompilationTime();
      runRound(turn);
      long spentMs = compiler == null ? 0 : compiler.getTotalCompilationTime() - beforeMs;
      quietRounds = spentMs <= turn.toMillis() / 10 ? quietRounds + 1 : 0;
    }
  }

  private Round runRound(Duration turn) throws IOException {
    worstAllocation = 0;
    double bulk = messagesPerSecond(PerfBatch.BULK, turn);
    double small = messagesPerSecond(PerfBatch.SMALL, turn);
    messagesPerSecond(PerfBatch.ROUND_TRIPS, turn);
    return new Round(bulk, small, worstAllocation);
  }

  private static double median(List<Round> rounds, ToDoubleFunction<Round> figure) {
    return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
  }

  private double messagesPerSecond(PerfBatch batch, Duration time) throws IOException {
    allocatedBytes = 0;
    long messages = 0;
    long elapsedNs = 0;
    for (long count = 16; messages == 0 || elapsedNs < time.toNanos(); ) {
      long startNs = System.nanoTime();
      run(batch, count);
      long batchNs = System.nanoTime() - startNs;
      elapsedNs += batchNs;
      messages += count;
      count *= batchNs < Math.min(BATCH_NS, time.toNanos() / 4) ? 2 : 1;
    }
    worstAllocation = Math.max(worstAllocation, (double) allocatedBytes / messages);
    return messages * 1e9 / elapsedNs;
  }

  private void run(PerfBatch batch, long count) throws IOException {
    request(batch, count);
    long before = PerfBatch.allocatedBytes();
    int length = batch.messageBytes();
    long expected = batch == PerfBatch.ROUND_TRIPS ? bounce(length, count) : stream(length, count);
    if (answer() != expected) {
      throw new ProtocolException(
          "the peer did not read what was sent; is it 'proverb perf --server'?");
    }
    allocatedBytes += PerfBatch.allocatedBytes() - before + control.getLong(Long.BYTES);
  }

  private long bounce(int length, long count) throws IOException {
    long intact = 0;
    long thenNs = System.nanoTime();
    for (long i = 0; i < count; i++) {
      wire.write(payload.clear().limit(length).putLong(0, i));
      wire.readFully(reply.clear().limit(length));
      intact += reply.getLong(0) == i ? 1 : 0;
      long nowNs = System.nanoTime();
      roundTrips.recordValue(Math.min(nowNs - thenNs, roundTrips.getHighestTrackableValue()));
      thenNs = nowNs;
    }
    return intact;
  }

  private long stream(int length, long count) throws IOException {
    for (long i = 0; i < count; i++) {
      wire.write(payload.clear().limit(length));
    }
    return count * PerfBatch.sum(payload, length);
  }

  private void request(PerfBatch batch, long count) throws IOException {
    wire.write(control.clear().putLong(batch.tag()).putLong(count).flip());
  }

  private long answer() throws IOException {
    wire.readFully(control.clear());
    return control.getLong(0);
  }
}
