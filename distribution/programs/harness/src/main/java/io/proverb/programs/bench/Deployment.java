package io.proverb.programs.bench;

import io.proverb.programs.Host;
import io.proverb.programs.KafkaCluster;
import io.proverb.programs.Program;
import io.proverb.programs.Site;
import io.proverb.programs.SparkCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One program's server and client on a host of their own, each with or without the agent. */
final class Deployment implements AutoCloseable {
  private static final String SERVICES = "io.proverb.programs.services.";
  private static final int SLICE_MS = 1000;
  private static final int WARM_UP_LIMIT_S = 60;

  /** The compilers have finished when they take less than this part of a slice. */
  private static final double QUIET = 0.03;

  private final Site site = new Site(1);
  private final List<Program> programs = new ArrayList<>();
  private final Program client;

  /** A null profile means no agent. */
  Deployment(
      String program,
      @Nullable String serverProfile,
      @Nullable String clientProfile,
      List<String> options)
      throws IOException {
    Host host = site.host(0);
    if (program.equals("spark")) {
      client = new SparkCluster(site, serverProfile, 192).driver();
    } else if (program.equals("kafka")) {
      var cluster = new KafkaCluster(site, 1, serverProfile, options);
      programs.addAll(cluster.brokers());
      client =
          host.java(
              "kafka",
              clientProfile,
              options,
              "io.proverb.programs.kafka.KafkaLoad",
              cluster.addresses());
      client.await("(?m)^ready");
    } else {
      Program server = host.java("services", serverProfile, options, SERVICES + "Servers", program);
      programs.add(server);
      String port = server.await("listening on (\\d+)\n");
      client =
          host.java(
              "services",
              clientProfile,
              options,
              SERVICES + (program.equals("grpc") ? "GrpcLoad" : "HttpLoad"),
              port);
      client.await("(?m)^ready");
    }
    programs.add(client);
  }

  double run(String drill) throws IOException {
    client.tell(drill + " " + SLICE_MS);
    return Double.parseDouble(client.await("result (\\S+);"));
  }

  /** Runs the drill until the JIT compilers rest, and says how long that took. */
  String warmUp(String drill) throws IOException {
    long startNs = System.nanoTime();
    for (int quiet = 0; quiet < 2; ) {
      long sliceNs = System.nanoTime();
      if (sliceNs - startNs > WARM_UP_LIMIT_S * 1e9) {
        return ">" + WARM_UP_LIMIT_S;
      }
      long compiledNs = compilerNs();
      run(drill);
      quiet = compilerNs() - compiledNs < QUIET * (System.nanoTime() - sliceNs) ? quiet + 1 : 0;
    }
    return "" + Math.round((System.nanoTime() - startNs) / 1e9);
  }

  private long compilerNs() throws IOException {
    long totalNs = 0;
    for (ProcessHandle process :
        programs.stream().flatMap(each -> each.family().stream()).toList()) {
      try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
        totalNs += threads.mapToLong(Deployment::compilerNs).sum();
      }
    }
    return totalNs;
  }

  private static long compilerNs(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).contains("CompilerThre")
          ? Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0])
          : 0;
    } catch (IOException threadEnded) {
      return 0;
    }
  }

  /** Lets the JVMs end in order, so that a flight recording is written. */
  @Override
  public void close() throws IOException {
    try (site) {
      programs.forEach(program -> program.family().forEach(ProcessHandle::destroy));
      programs.forEach(Program::awaitExit);
    }
  }
}
