package io.proverb.reliability;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A process that calls and answers on every route at once, until it is killed or its input ends.
 */
final class Victim implements AutoCloseable {
  /** With these, a paused peer is lost after twice this time. */
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Process process;
  private final BufferedReader output;

  /** Its listeners' ports. */
  final String ports;

  /** Starts one and waits until it listens. It calls {@code peer} from {@link #go} on. */
  Victim(Party peer, long seed, boolean impatient, String... jvmOptions) throws IOException {
    List<String> command = new ArrayList<>(java());
    command.addAll(List.of(jvmOptions));
    command.addAll(List.of(Victim.class.getName(), peer.ports(), "" + seed, "" + impatient));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output = process.inputReader();
    ports = Objects.requireNonNull(output.readLine(), "the victim did not start");
  }

  /** The command for a small JVM with this one's class path. */
  static List<String> java() {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--enable-native-access=ALL-UNNAMED",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-Xmx128m",
        "-Xlog:disable",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
        "-Droutes=" + System.getProperty("routes", ""),
        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
        "-cp",
        System.getProperty("java.class.path"));
  }

  public static void main(String[] args) {
    Verdict.exitAfter(
        () -> {
          long seed = Long.parseLong(args[1]);
          boolean impatient = Boolean.parseBoolean(args[2]);
          var party =
              new Party(1 + (int) (seed & 1), route -> impatient ? route.impatient(PATIENCE) : "");
          System.out.println(party.ports());
          if (System.in.read() >= 0) {
            party.keepCalling(args[0], seed, 22);
            System.in.readAllBytes();
          }
        });
  }

  void go() throws IOException {
    process.getOutputStream().write(1);
    process.getOutputStream().flush();
  }

  void signal(String name) throws IOException, InterruptedException {
    signal(process, name);
  }

  static void signal(Process process, String name) throws IOException, InterruptedException {
    int status =
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
            .inheritIO()
            .start()
            .waitFor();
    Verdict.require(status == 0, "cannot send SIG" + name);
  }

  /** Sends SIGKILL, and returns the time at which the process was gone. */
  long kill() throws IOException, InterruptedException {
    process.toHandle().destroyForcibly();
    int status = process.waitFor();
    long goneNs = System.nanoTime();
    Verdict.expect(status == 128 + 9, "the victim ended by itself, with status " + status);
    output
        .lines()
        .filter(line -> line.startsWith("FAULT"))
        .forEach(line -> Verdict.expect(false, "the victim says " + line));
    return goneNs;
  }

  /** Lets it exit in the middle of its conversations, and returns its exit status. */
  int dismiss() throws IOException, InterruptedException {
    process.getOutputStream().close();
    return process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
