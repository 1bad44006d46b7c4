package io.proverb.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server and a client JVM. They sleep between their trials. */
final class WorkerPair implements Contestant {
  private final List<Process> workers = new ArrayList<>();

  WorkerPair(Peer peer, Affinity affinity, List<String> jvmOptions)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("-Xmx1g");
    if (peer == Peer.AERON) {
      command.add("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
      command.add("--add-opens=java.base/java.util.zip=ALL-UNNAMED");
    }
    if (affinity == Affinity.APART) {
      // Or the JVM would choose another collector.
      command.add("-XX:ActiveProcessorCount=" + Runtime.getRuntime().availableProcessors());
    }
    command.addAll(jvmOptions);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName(), peer.name()));
    try {
      command.add(start(affinity.launcher(false), command));
      start(affinity.launcher(true), command);
      awaitCompilers();
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private String start(List<String> launcher, List<String> command)
      throws IOException, InterruptedException {
    Process worker =
        new ProcessBuilder(Stream.concat(launcher.stream(), command.stream()).toList())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    workers.add(worker);
    return answer(worker);
  }

  @Override
  public Sample run(Trial trial) throws IOException, InterruptedException {
    for (Process worker : workers) {
      Writer orders = worker.outputWriter();
      orders.write(Worker.JSON.toJson(trial) + "\n");
      orders.flush();
    }
    Sample client = Worker.JSON.fromJson(answer(workers.getLast()), Sample.class);
    Sample server = Worker.JSON.fromJson(answer(workers.getFirst()), Sample.class);
    awaitCompilers();
    return client.plus(server);
  }

  @Override
  public long compilerNs() throws IOException {
    long totalNs = 0;
    for (Process worker : workers) {
      totalNs += Compilers.cpuNs(worker);
    }
    return totalNs;
  }

  private void awaitCompilers() throws IOException, InterruptedException {
    for (Process worker : workers) {
      Compilers.awaitIdle(worker);
    }
  }

  private static String answer(Process worker) throws IOException, InterruptedException {
    FutureTask<@Nullable String> reading = new FutureTask<>(() -> nextAnswer(worker));
    Thread.ofPlatform().daemon().start(reading);
    try {
      String line = reading.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      if (line == null) {
        throw new IOException("a worker process failed");
      }
      return line;
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException(
          "process " + worker.pid() + " did not answer in " + PATIENCE.toSeconds() + " s", e);
    }
  }

  private static @Nullable String nextAnswer(Process worker) throws IOException {
    for (String line; (line = worker.inputReader().readLine()) != null; System.err.println(line)) {
      if (line.startsWith(Worker.ANSWER)) {
        return line.substring(Worker.ANSWER.length());
      }
    }
    return null;
  }

  @Override
  public void close() {
    workers.forEach(Process::destroy);
    workers.forEach(
        worker ->
            worker
                .onExit()
                .completeOnTimeout(worker, 5, TimeUnit.SECONDS)
                .join()
                .destroyForcibly());
  }
}
