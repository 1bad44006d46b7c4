package io.proverb.lab.smcr;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Proverb;
import io.proverb.Status;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures the work-request path at several queue depths. One process runs {@code serve PORT} and
 * another {@code measure PORT}; each row takes a port from there on.
 */
public final class QueueSweep {
  private static final int[][] DEPTHS = {
    {2, 2}, {2, 48}, {16, 2}, {16, 16}, {16, 48}, {16, 96}, {64, 192}, {256, 768}, {2048, 2048}
  };
  private static final int SMALL = 64;
  private static final int LARGE = 65_536;
  private static final int BATCH = 100;
  private static final int WARM_UP_ROUNDS = 5;
  private static final int ROUNDS = 10;
  private static final long WINDOW_NS = 20_000_000;

  /** One window's writes, and the waits among them. */
  private record Sample(double perSecond, double slotWaits, double creditWaits) {}

  private QueueSweep() {}

  /** Takes the role and the first port. */
  public static void main(String[] arguments) throws IOException {
    try (var proverb = Proverb.open()) {
      List<String> uris = new ArrayList<>();
      for (int[] depths : DEPTHS) {
        int port = Integer.parseInt(arguments[1]) + uris.size();
        uris.add(
            "smc-r://127.0.0.1:%d?fallback=false&shared-cursors=false&max-send-wr=%d&max-recv-wr=%d&eid=P%d"
                .formatted(port, depths[0], depths[1], port));
      }
      if (arguments[0].equals("serve")) {
        serve(proverb, uris);
      } else {
        measure(proverb, uris);
      }
    }
  }

  /** Reads each window, which is a connection of its own, to its end. */
  private static void serve(Proverb proverb, List<String> uris) throws IOException {
    List<Listener<ByteStream>> listeners = new ArrayList<>();
    for (String uri : uris) {
      listeners.add(proverb.listenStreams(uri));
    }
    System.out.println("listening");
    ByteBuffer bytes = ByteBuffer.allocateDirect(LARGE);
    for (int window = 0; window < (WARM_UP_ROUNDS + ROUNDS) * uris.size() * 2; window++) {
      try (ByteStream stream = listeners.get(window / 2 % uris.size()).accept()) {
        int size = window % 2 == 0 ? SMALL : LARGE;
        for (int count = 0; count >= 0; ) {
          count = stream.read(bytes.clear().limit(size));
        }
      }
    }
  }

  private static void measure(Proverb proverb, List<String> uris) throws IOException {
    Sample[] best = new Sample[2 * uris.size()];
    ByteBuffer bytes = ByteBuffer.allocateDirect(LARGE);
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (int i = 0; i < best.length; i++) {
        try (ByteStream stream = proverb.connectStream(uris.get(i / 2))) {
          Sample sample = window(stream, bytes.limit(i % 2 == 0 ? SMALL : LARGE));
          best[i] = round <= 0 || sample.perSecond > best[i].perSecond ? sample : best[i];
        }
      }
    }
    for (int row = 0; row < DEPTHS.length; row++) {
      Sample small = best[2 * row];
      Sample large = best[2 * row + 1];
      System.out.printf(
          "| %d | %d | %.1f | %.1f | %.1f | %.1f | %.0f | %.0f |%n",
          DEPTHS[row][0],
          DEPTHS[row][1],
          small.perSecond / 1e6,
          small.slotWaits,
          small.creditWaits,
          large.perSecond * LARGE / 1e9,
          large.slotWaits,
          large.creditWaits);
    }
  }

  /** The clock stops when the reader has seen the end. */
  private static Sample window(ByteStream stream, ByteBuffer bytes) throws IOException {
    long startNs = System.nanoTime();
    long writes = 0;
    for (; System.nanoTime() - startNs < WINDOW_NS; writes += BATCH) {
      writeBatch(stream, bytes);
    }
    stream.shutdownOutput();
    stream.read(bytes.rewind());
    double seconds = (System.nanoTime() - startNs) / 1e9;
    Status status = stream.status();
    return new Sample(
        writes / seconds,
        1000.0 * status.counter("stalls.slots") / writes,
        1000.0 * status.counter("stalls.credits") / writes);
  }

  private static void writeBatch(ByteStream stream, ByteBuffer bytes) throws IOException {
    for (int i = 0; i < BATCH; i++) {
      stream.write(bytes.rewind());
    }
  }
}
