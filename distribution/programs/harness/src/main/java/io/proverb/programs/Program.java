package io.proverb.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A running process, whose two outputs go to one file. */
public final class Program {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int TAIL = 6000;

  private final Process process;
  private final Path log;
  private int seen;

  Program(List<String> command, Path folder, Path log) throws IOException {
    this.log = log;
    List<String> guarded = new ArrayList<>(List.of("setpriv", "--pdeathsig=KILL"));
    guarded.addAll(command);
    var builder = new ProcessBuilder(guarded).directory(folder.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", "-Xmx128m");
    builder.environment().put("PROVERB_TCP_OPTION", "off");
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** The process's id. */
  public long pid() {
    return process.pid();
  }

  /** The process and all that it started. */
  public List<ProcessHandle> family() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
  }

  /** All that it has printed. */
  public String output() {
    try {
      return Files.readString(log, StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives it a line of input. */
  public void tell(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Waits for a match after the previous one, and returns its last group. */
  public String await(String regex) {
    Pattern pattern = Pattern.compile(regex);
    for (long startNs = System.nanoTime(); ; pause(startNs, regex)) {
      boolean alive = process.isAlive();
      Matcher match = pattern.matcher(output());
      if (match.find(seen)) {
        seen = match.end();
        return match.group(match.groupCount());
      }
      if (!alive) {
        throw failure("ended before it printed " + regex);
      }
    }
  }

  /** Waits for the end, and returns the exit status. */
  public int awaitExit() {
    for (long startNs = System.nanoTime(); process.isAlive(); ) {
      pause(startNs, "its end");
    }
    return process.exitValue();
  }

  /** Waits for exit status 0, and returns the output. */
  public String awaitSuccess() {
    if (awaitExit() != 0) {
      throw failure("ended with status " + process.exitValue());
    }
    return output();
  }

  /** The longer the wait, the rarer the looks, so that they take nothing from a measurement. */
  private void pause(long startNs, String what) {
    long waitedNs = System.nanoTime() - startNs;
    if (waitedNs > PATIENCE.toNanos()) {
      throw failure("gave no " + what + " in " + PATIENCE);
    }
    LockSupport.parkNanos(Math.clamp(waitedNs / 4, 2_000_000, 100_000_000));
  }

  private AssertionError failure(String what) {
    String output = output();
    return new AssertionError(
        log.getFileName()
            + " "
            + what
            + ":\n"
            + output.substring(Math.max(0, output.length() - TAIL)));
  }

  /** Sends SIGKILL to it and to all that it started, and waits for its end. */
  public void kill() {
    family().forEach(ProcessHandle::destroyForcibly);
    awaitExit();
  }
}
