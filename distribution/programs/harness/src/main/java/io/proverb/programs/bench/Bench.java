package io.proverb.programs.bench;

import io.proverb.programs.Program;
import io.proverb.programs.Site;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Measures each program with and without the agent, in turns, and prints a table. */
public final class Bench {
  private static final int ROUNDS = 11;
  private static final String LINE = "| %-13s | %13s | %13s | %7s | %6s | %-6s | %11s |%n";

  /** Where both ends have the agent, a fallback must not pass for SMC-R. */
  private static final String STRICT = "smc-r?fallback=false";

  private Bench() {}

  /**
   * Takes the names of rows or programs, and {@code -J} before each option for the agent's JVMs.
   */
  public static void main(String[] arguments) throws IOException {
    List<String> options = new ArrayList<>();
    Set<Row> chosen = new HashSet<>();
    for (String argument : arguments) {
      List<Row> named =
          Row.ALL.stream()
              .filter(row -> List.of(row.name(), row.program()).contains(argument))
              .toList();
      chosen.addAll(named);
      if (argument.startsWith("-J")) {
        options.add(argument.substring(2));
      } else if (named.isEmpty()) {
        System.err.println(
            "no row '" + argument + "'; there are " + Row.ALL.stream().map(Row::name).toList());
        System.exit(2);
      }
    }
    System.out.printf(LINE, "Row", "TCP", "Agent", "Ratio", "Target", "", "Warm-up, s");
    Map<String, List<Row>> byProgram =
        Row.ALL.stream()
            .filter(row -> chosen.isEmpty() || chosen.contains(row))
            .collect(Collectors.groupingBy(Row::program, LinkedHashMap::new, Collectors.toList()));
    for (List<Row> rows : byProgram.values()) {
      if (rows.getFirst().program().equals("start-up")) {
        compareStartUp(rows.getFirst());
      } else {
        compare(rows, options);
      }
    }
  }

  private static void compare(List<Row> rows, List<String> options) throws IOException {
    String program = rows.getFirst().program();
    try (var tcp = new Deployment(program, null, null, List.of())) {
      for (boolean plain : List.of(false, true)) {
        List<Row> part = rows.stream().filter(row -> row.plainClient() == plain).toList();
        if (!part.isEmpty()) {
          try (var agent =
              new Deployment(program, plain ? "smc-r" : STRICT, plain ? null : STRICT, options)) {
            for (Row row : part) {
              compare(row, tcp, agent);
            }
          }
        }
      }
    }
  }

  private static void compare(Row row, Deployment tcp, Deployment agent) throws IOException {
    String warmUps = tcp.warmUp(row.drill()) + " / " + agent.warmUp(row.drill());
    double[] without = new double[ROUNDS];
    double[] with = new double[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
      without[i] = tcp.run(row.drill());
      with[i] = agent.run(row.drill());
    }
    System.err.println(row.name() + ": TCP " + figures(without) + "; agent " + figures(with));
    double ratio = median(with) / median(without);
    print(row, median(without), median(with), "%.2f".formatted(ratio), row.meets(ratio), warmUps);
  }

  /** From the launch of a JVM to its main method. The time to its first byte goes beside it. */
  private static void compareStartUp(Row row) throws IOException {
    double[][] seconds = new double[2][ROUNDS];
    try (var site = new Site(1)) {
      for (int i = 0; i < 2 * ROUNDS; i++) {
        long startMs = System.currentTimeMillis();
        Program program =
            site.host(0)
                .java(
                    "services",
                    i % 2 == 0 ? null : "smc-r",
                    "io.proverb.programs.services.FirstByte");
        seconds[i % 2][i / 2] = (Long.parseLong(program.await("main at (\\d+)\n")) - startMs) / 1e3;
        System.err.println(
            (i % 2 == 0 ? "TCP" : "agent")
                + ": main after "
                + seconds[i % 2][i / 2]
                + " s, first byte after "
                + (Long.parseLong(program.await("byte at (\\d+)\n")) - startMs) / 1e3
                + " s");
        program.awaitSuccess();
      }
    }
    double more = median(seconds[1]) - median(seconds[0]);
    print(
        row,
        median(seconds[0]),
        median(seconds[1]),
        "%+.2f s".formatted(more),
        row.meets(more),
        "");
  }

  private static void print(
      Row row, double tcp, double agent, String ratio, boolean met, String warmUps) {
    System.out.printf(
        LINE,
        row.name(),
        figure(tcp) + " " + row.unit(),
        figure(agent) + " " + row.unit(),
        ratio,
        row.target(),
        met ? "met" : "MISSED",
        warmUps);
  }

  private static String figure(double value) {
    return (value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f").formatted(value);
  }

  private static List<String> figures(double[] values) {
    return Arrays.stream(values).mapToObj(Bench::figure).toList();
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
