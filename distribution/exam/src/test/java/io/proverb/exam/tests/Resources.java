package io.proverb.exam.tests;

import io.proverb.Proverb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What this process holds, to compare before and after. */
record Resources(List<String> threads, long descriptors, List<String> rows) {
  static Resources of(Proverb proverb) throws IOException {
    List<String> threads =
        Thread.getAllStackTraces().keySet().stream()
            .map(Thread::getName)
            .filter(name -> !name.matches("ForkJoinPool.*|VirtualThread.*|.*Poller|Felix.*|SCR.*"))
            .sorted()
            .toList();
    List<String> rows =
        proverb.status().stream()
            .filter(row -> !row.kind().matches("fallbacks|totals"))
            .map(row -> row.kind() + " " + row.counters().getOrDefault("registered-bytes", 0L))
            .sorted()
            .toList();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return new Resources(threads, descriptors.count(), rows);
    }
  }

  /** Whether it has no more than {@code before}, and no connection, pool or registered byte. */
  boolean isWithin(Resources before) {
    return threads.size() <= before.threads.size()
        && descriptors <= before.descriptors
        && rows.equals(List.of("listener 0", "process 0"));
  }
}
