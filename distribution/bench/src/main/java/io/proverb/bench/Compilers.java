package io.proverb.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The JIT compiler's threads in another JVM. While they run, they take a core from every trial. */
final class Compilers {
  private static final int PAUSE_MS = 5;
  private static final int MAX_PAUSES = 4000;

  private Compilers() {}

  /** Waits, for up to 20 seconds, until they have nothing left to do. */
  static void awaitIdle(Process jvm) throws IOException, InterruptedException {
    for (int i = 0; i < MAX_PAUSES && areRunning(jvm); i++) {
      Thread.sleep(PAUSE_MS);
    }
  }

  /** The processor time that they have taken. */
  static long cpuNs(Process jvm) throws IOException {
    try (Stream<Path> threads = Files.list(threadsOf(jvm))) {
      return threads.mapToLong(Compilers::cpuNs).sum();
    }
  }

  private static long cpuNs(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).contains("CompilerThre")
          ? Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0])
          : 0;
    } catch (IOException ended) {
      return 0;
    }
  }

  private static boolean areRunning(Process jvm) throws IOException {
    try (Stream<Path> threads = Files.list(threadsOf(jvm))) {
      return threads.anyMatch(Compilers::isRunningCompiler);
    }
  }

  private static Path threadsOf(Process jvm) {
    return Path.of("/proc/" + jvm.pid() + "/task");
  }

  private static boolean isRunningCompiler(Path thread) {
    try {
      return Files.readString(thread.resolve("stat")).contains(" CompilerThre) R ");
    } catch (IOException ended) {
      return false;
    }
  }
}
