package io.proverb.bench;

import io.proverb.settings.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The benchmark's command line. */
@Command(
    name = "distribution/bench/run",
    description =
        "Measures Proverb beside Aeron, UCX and sockets, between two processes on this host.",
    sortOptions = false,
    showDefaultValues = true)
@SuppressWarnings("NullAway.Init")
public final class Main implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Some of ${COMPLETION-CANDIDATES}. All by default.")
  private Set<Workload> workloads;

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "NAME",
      description = "Some of ${COMPLETION-CANDIDATES}. All by default.")
  private Set<Peer> peers;

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "SIZE",
      defaultValue = "64,4KiB,64KiB,1MiB",
      converter = Size.class,
      description = "Of round trips and streams.")
  private List<Integer> sizes;

  @Option(
      names = "--connections",
      paramLabel = "N",
      description = "In place of each workload's own numbers, where it has more than one.")
  private @Nullable Integer connections;

  @Option(names = "--targets", description = "Only the cases that some target needs.")
  private boolean targetsOnly;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      defaultValue = "20",
      description = "When a case's warm-up is cut short.")
  private int warmUpSeconds;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "5",
      description = "Turns that each case gets.")
  private int rounds;

  @Option(
      names = "--millis",
      paramLabel = "N",
      defaultValue = "200",
      description = "Length of one turn.")
  private int millis;

  @Option(
      names = "--pin",
      description = "Give the two ends of a single connection a processor each.")
  private boolean pin;

  @Option(names = "--json", paramLabel = "FILE", description = "Also write the results as JSON.")
  private @Nullable Path json;

  @Option(names = "--chart", paramLabel = "FILE", description = "Also draw them as SVG.")
  private @Nullable Path chart;

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for the measured JVMs, such as a profiler's.")
  private List<String> jvmOptions;

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  @SuppressWarnings("UnusedVariable")
  private boolean help;

  Main() {}

  /** Runs the benchmark. The status is 0 whether or not the targets are met. */
  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    List<Case> cases = cases();
    if (cases.isEmpty() || rounds < 1 || millis < 1 || (connections != null && connections < 1)) {
      throw new ParameterException(
          spec.commandLine(),
          "nothing to run: check --workloads, --peers, --connections, --rounds and --millis");
    }
    try (Tournament tournament =
        new Tournament(
            Duration.ofMillis(millis),
            Duration.ofSeconds(warmUpSeconds),
            pin,
            Objects.requireNonNullElse(jvmOptions, List.of()))) {
      Results results = tournament.play(cases, rounds, this::say);
      spec.commandLine().getOut().print(Report.table(results));
      spec.commandLine().getOut().flush();
      if (json != null) {
        Files.writeString(json, Report.json(results));
      }
      if (chart != null) {
        Files.writeString(chart, Chart.draw(results));
      }
      return 0;
    } catch (IOException e) {
      say("failed: " + e);
      return 1;
    }
  }

  private List<Case> cases() {
    Set<Peer> chosen = peers == null ? EnumSet.allOf(Peer.class) : EnumSet.copyOf(peers);
    if (!Ucx.isInstalled() && chosen.remove(Peer.UCX)) {
      say("leaving out UCX: ucx_perftest is not installed (Debian: ucx-utils)");
    }
    List<Case> cases =
        Stream.of(Workload.values())
            .filter(workload -> workloads == null || workloads.contains(workload))
            .flatMap(workload -> Case.of(workload, sizes).stream())
            .filter(subject -> chosen.contains(subject.peer()))
            .map(subject -> connections == null ? subject : subject.withConnections(connections))
            .distinct()
            .toList();
    return targetsOnly ? Goal.needed(cases) : cases;
  }

  private void say(String line) {
    spec.commandLine().getErr().println(line);
  }

  static final class Size implements CommandLine.ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Units.parseSize(text)
          .filter(size -> size >= 1 && size <= Case.LARGE)
          .orElseThrow(() -> new TypeConversionException(text + " is not a size from 1 to 1MiB"))
          .intValue();
    }
  }
}
