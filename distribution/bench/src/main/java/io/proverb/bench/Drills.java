package io.proverb.bench;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The workloads that use one connection at a time. */
final class Drills {
  /** Loops are cut into calls, so that they are compiled as methods and not only on the stack. */
  private static final int RUN = 64;

  private final Role role;
  private final Histogram times = new Histogram(TimeUnit.MINUTES.toNanos(5), 3);
  private final ByteBuffer token = ByteBuffer.allocateDirect(1);
  private final Map<Integer, ByteBuffer> buffers = new HashMap<>();

  private interface Drill {
    void run(long operations) throws IOException;
  }

  Drills(Role role) {
    this.role = role;
  }

  private ByteBuffer buffer(int size) {
    return buffers.computeIfAbsent(
        size, _ -> ByteBuffer.allocateDirect(size + 128).alignedSlice(64).slice(0, size));
  }

  Sample roundTrips(Trial trial) throws IOException {
    ByteBuffer buffer = buffer(trial.subject().size());
    try (Link link = role.open()) {
      Sample sample =
          measure(
              trial,
              link,
              operations -> {
                for (long left = operations; left > 0; left -= RUN) {
                  roundTrips(link, buffer, (int) Math.min(left, RUN));
                }
              });
      return sample.withPercentiles(times);
    }
  }

  private void roundTrips(Link link, ByteBuffer buffer, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      if (role.isClient()) {
        long startNs = System.nanoTime();
        role.exchange(link, buffer);
        times.recordValue(System.nanoTime() - startNs);
      } else {
        role.exchange(link, buffer);
      }
    }
  }

  /** Nothing has run before, and nothing but the round trips runs while the clock does. */
  static Sample cold(Role role, Trial trial, long openNs) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(trial.subject().size());
    long beforeNs = System.nanoTime();
    try (Link link = role.open()) {
      long startNs = System.nanoTime();
      for (long i = 0; i < trial.operations(); i++) {
        role.exchange(link, buffer);
      }
      return Sample.ofTime((double) (System.nanoTime() - startNs) / trial.operations())
          .afterSetup((double) openNs, (double) (startNs - beforeNs));
    }
  }

  /** The clock stops when the receiver has confirmed the last byte. */
  Sample stream(Trial trial) throws IOException {
    int size = trial.subject().size();
    ByteBuffer buffer = buffer(role.isClient() ? size : Math.max(size, Case.BULK));
    try (Link link = role.open()) {
      return measure(
          trial,
          link,
          operations -> {
            if (role.isClient()) {
              for (long left = operations; left > 0; left -= RUN) {
                send(link, buffer, (int) Math.min(left, RUN));
              }
              link.expect(token.clear());
            } else {
              for (long left = operations * size; left > 0; ) {
                left = receive(link, buffer, left);
              }
              link.send(token.clear());
            }
          });
    }
  }

  private static void send(Link link, ByteBuffer buffer, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      link.send(buffer.clear());
    }
  }

  private static long receive(Link link, ByteBuffer buffer, long wanted) throws IOException {
    long left = wanted;
    for (int i = 0; i < RUN && left > 0; i++) {
      int count = link.receive(buffer.clear());
      if (count < 0) {
        throw new EOFException("the stream ended " + left + " bytes early");
      }
      left -= count;
    }
    return left;
  }

  /** The first connection stays open, so that SMC-R's link group is there for the others. */
  Sample connects(Trial trial) throws IOException {
    try (Link first = role.open()) {
      return measure(
          trial,
          first,
          operations -> {
            for (long i = 0; i < operations; i++) {
              try (Link link = role.open()) {
                role.exchange(link, token);
              }
            }
          });
    }
  }

  Sample placement(Trial trial) throws IOException {
    try (Link link = role.open()) {
      Placement placement =
          new Placement(
              ((ProverbCarrier.MessageLink) link).connection(), trial.subject(), role.isClient());
      return measure(
          trial,
          link,
          operations -> {
            if (role.isClient()) {
              placement.transfer(operations);
            }
            role.exchange(link, token);
          });
    }
  }

  private Sample measure(Trial trial, Link link, Drill drill) throws IOException {
    drill.run(trial.warmUp());
    times.reset();
    Meter meter = new Meter();
    role.exchange(link, token);
    meter.start();
    drill.run(trial.operations());
    return meter.stop(trial.operations());
  }
}
