package io.proverb.programs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Scanner;

/**
 * The client's end of a measurement. For each input line {@code DRILL MILLISECONDS} it runs that
 * drill for that long, and prints {@code result FIGURE}.
 */
public final class Load {
  private static final int MAX_SAMPLES = 1 << 20;

  /** One kind of traffic. */
  public interface Drill {
    /** Runs until {@link System#nanoTime} passes {@code endNs}, and returns the figure. */
    double run(long endNs) throws Exception;
  }

  /** One unit of work. */
  public interface Step {
    /** Does it, and returns how much was done. */
    long run() throws Exception;
  }

  private Load() {}

  /** Serves drills until the input ends, and then exits. */
  public static void serve(Map<String, Drill> drills) {
    try (var input = new Scanner(System.in, US_ASCII)) {
      System.out.println("ready");
      while (input.hasNext()) {
        Drill drill = Objects.requireNonNull(drills.get(input.next()));
        System.out.println(
            "result " + drill.run(System.nanoTime() + input.nextLong() * 1_000_000) + ";");
      }
      System.exit(0);
    } catch (Exception e) {
      System.err.println(e);
      System.exit(1);
    }
  }

  /** A drill that gives the median time of a step, in microseconds. */
  public static Drill median(Step step) {
    int[] samples = new int[MAX_SAMPLES];
    return endNs -> {
      int count = 0;
      long lastNs = System.nanoTime();
      do {
        step.run();
        long nowNs = System.nanoTime();
        samples[count++ % MAX_SAMPLES] = (int) Math.min(nowNs - lastNs, Integer.MAX_VALUE);
        lastNs = nowNs;
      } while (lastNs - endNs < 0);
      count = Math.min(count, MAX_SAMPLES);
      Arrays.sort(samples, 0, count);
      return samples[count / 2] / 1e3;
    };
  }

  /** A drill that gives what the steps did in a second. */
  public static Drill rate(Step step) {
    return endNs -> {
      long startNs = System.nanoTime();
      long done = 0;
      do {
        done += step.run();
      } while (System.nanoTime() - endNs < 0);
      return done * 1e9 / (System.nanoTime() - startNs);
    };
  }
}
