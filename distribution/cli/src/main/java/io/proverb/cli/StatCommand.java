package io.proverb.cli;

import io.proverb.Proverb;
import io.proverb.Status;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "stat",
    description =
        "Show the live connections, paths, credits, pools and stalls of a running process.")
final class StatCommand extends ProverbCommand {
  private static final String CLEAR_SCREEN = "\033[H\033[J";

  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      description = "The process. Default: all of this user's that use Proverb.")
  @Nullable Long pid;

  @Option(
      names = "--json",
      description =
          "Print an array with one object for each process; with --every, one array a line.")
  boolean json;

  @Option(names = "--prometheus", description = "Print the totals in Prometheus's text format.")
  boolean prometheus;

  @Option(
      names = "--every",
      paramLabel = "TIME",
      description = "Refresh at this interval until stopped. Default: 1s on a terminal.")
  @Nullable Duration every;

  @Option(names = "--once", description = "Print once, even on a terminal.")
  boolean once;

  /** One process's rows. */
  record Report(long pid, List<Status> status) {}

  @Override
  int run(Proverb proverb) throws IOException, InterruptedException {
    if (json && prometheus) {
      throw new IllegalArgumentException("--json and --prometheus are two formats; choose one");
    }
    boolean screen = !json && !prometheus && !once && Text.isTerminal(1);
    Duration interval = once ? null : every == null && screen ? Duration.ofSeconds(1) : every;
    var view = new StatView();
    while (true) {
      List<Report> reports =
          pid == null ? askAll(proverb) : List.of(new Report(pid, proverb.status(pid)));
      String text =
          json
              ? Text.json(reports, interval == null) + System.lineSeparator()
              : prometheus
                  ? StatPrometheus.render(reports)
                  : view.render(reports, System.nanoTime());
      if (prometheus) { // The format is UTF-8 in any locale.
        System.out.writeBytes(text.getBytes(StandardCharsets.UTF_8));
      } else {
        System.out.print((screen ? CLEAR_SCREEN : "") + text);
      }
      if (interval == null || System.out.checkError()) {
        return 0;
      }
      Thread.sleep(interval);
    }
  }

  private static List<Report> askAll(Proverb proverb) {
    ProcessHandle self = ProcessHandle.current();
    Optional<String> user = self.info().user();
    return ProcessHandle.allProcesses()
        .filter(process -> !process.equals(self) && process.info().user().equals(user))
        .flatMap(process -> ask(proverb, process.pid()).stream())
        .toList();
  }

  private static Optional<Report> ask(Proverb proverb, long pid) {
    try {
      return Optional.of(new Report(pid, proverb.status(pid)));
    } catch (ConnectException notProverb) {
      return Optional.empty();
    } catch (IOException e) {
      System.err.println("left out: process " + pid + ": " + Text.describe(e));
      return Optional.empty();
    }
  }
}
