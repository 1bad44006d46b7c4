package io.proverb.bench;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures this process from {@link #start} to {@link #stop}. Making one takes a while. */
final class Meter {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final Map<Path, Long> cpuBefore = cpuByThread();
  private long allocatedBefore;
  private long ownCpuBefore;
  private long startNs;

  Meter() throws IOException {}

  void start() {
    allocatedBefore = THREADS.getTotalThreadAllocatedBytes();
    ownCpuBefore = THREADS.getCurrentThreadCpuTime();
    startNs = System.nanoTime();
  }

  Sample stop(long operations) throws IOException {
    double elapsedNs = (double) (System.nanoTime() - startNs);
    double cpuNs = (double) (THREADS.getCurrentThreadCpuTime() - ownCpuBefore);
    double allocated = (double) (THREADS.getTotalThreadAllocatedBytes() - allocatedBefore);
    for (Map.Entry<Path, Long> thread : cpuByThread().entrySet()) {
      cpuNs += (double) (thread.getValue() - cpuBefore.getOrDefault(thread.getKey(), 0L));
    }
    return Sample.ofTime(elapsedNs / operations)
        .costing(cpuNs / operations, allocated / operations);
  }

  /**
   * The scheduler's own account of the other threads, the compiler and the collector among them.
   * The caller's is left out, as it would include reading this.
   */
  private static Map<Path, Long> cpuByThread() throws IOException {
    Map<Path, Long> times = new HashMap<>();
    try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
      for (Path task : tasks.toList()) {
        try {
          String line = Files.readString(task.resolve("schedstat"));
          times.put(task, Long.parseLong(line.substring(0, line.indexOf(' '))));
        } catch (IOException e) {
          if (Files.exists(task)) {
            throw e;
          }
        }
      }
    }
    times.remove(
        Path.of("/proc/self/task")
            .resolve(Path.of("/proc/thread-self").toRealPath().getFileName()));
    return times;
  }

  /**
   * The live Java heap and direct buffers, and half of the host's shared memory and kernel objects,
   * as both ends add theirs.
   */
  static long heldBytes() throws IOException {
    System.gc();
    long held = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      held += pool.getName().equals("direct") ? pool.getMemoryUsed() : 0;
    }
    Matcher kibibytes =
        Pattern.compile("(?:Shmem|SUnreclaim): *(\\d+)")
            .matcher(Files.readString(Path.of("/proc/meminfo")));
    while (kibibytes.find()) {
      held += Long.parseLong(kibibytes.group(1)) * 1024 / 2;
    }
    return held;
  }
}
