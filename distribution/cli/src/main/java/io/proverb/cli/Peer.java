package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Pattern;

/** The second process of {@code demo} and {@code perf}. It ends when its parent does. */
final class Peer implements AutoCloseable {
  /** What the process does on a port. */
  enum Role {
    PERF,
    DEMO
  }

  record Port(Role role, String uri) {}

  /** JVM options that claim a port or a file, and so cannot be given twice. */
  private static final Pattern EXCLUSIVE =
      Pattern.compile("-agentlib:jdwp|-Xrunjdwp|-Dcom\\.sun\\.management|-XX:StartFlightRecording");

  private static final String READY = "listening on ";

  private final Process process;
  private final Map<Port, String> uris;

  private Peer(Process process, Map<Port, String> uris) {
    this.process = process;
    this.uris = uris;
  }

  /** Starts a JVM like this one, and waits until it listens. */
  static Peer start(List<Port> ports, String file, Map<String, String> settings)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> !EXCLUSIVE.matcher(option).lookingAt())
        .forEach(command::add);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Peer.class.getName()));
    command.addAll(List.of(file, Integer.toString(ports.size())));
    ports.forEach(port -> command.addAll(List.of(port.role.name(), port.uri)));
    settings.forEach((name, value) -> command.addAll(List.of(name, value)));
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    // What these hold is among the input arguments already.
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process process = builder.start();
    BufferedReader output = process.inputReader();
    Map<Port, String> uris = new HashMap<>();
    for (Port port : ports) {
      uris.put(port, awaitListening(output, port));
    }
    // JVM options such as -Xlog may write more, and a full pipe would stop the process.
    Thread.ofPlatform().daemon().start(() -> output.lines().forEach(System.err::println));
    return new Peer(process, uris);
  }

  private static String awaitListening(BufferedReader output, Port port) throws IOException {
    for (String line; (line = output.readLine()) != null; ) {
      if (line.startsWith(READY)) {
        return line.substring(READY.length());
      }
      System.err.println(line);
    }
    throw new IOException("the second process could not listen on " + port.uri);
  }

  /** Where it listens, with the real port. */
  String uri(Port port) {
    return Objects.requireNonNull(uris.get(port));
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  /**
   * The process itself. The arguments are a file, the number of ports, the role and URI of each,
   * and the settings' names and values.
   */
  static void main(String[] args) throws Exception {
    Main.shortenLogLines();
    Thread.ofPlatform().daemon().start(Peer::exitWithParent);
    int firstSetting = 2 + 2 * Integer.parseInt(args[1]);
    Map<String, String> settings = new HashMap<>();
    for (int i = firstSetting; i < args.length; i += 2) {
      settings.put(args[i], args[i + 1]);
    }
    BlockingQueue<Exception> failures = new LinkedBlockingQueue<>();
    try (Proverb proverb = Proverb.open(settings)) {
      for (int i = 2; i < firstSetting; i += 2) {
        var port = new Port(Role.valueOf(args[i]), args[i + 1]);
        System.out.println(READY + open(proverb, port, args[0], failures));
      }
      throw failures.take();
    } catch (IOException | IllegalArgumentException e) {
      System.exit(Main.report(e));
    }
  }

  /** Serves a port on a thread of its own, and returns its URI with the real port. */
  static String open(Proverb proverb, Port port, String file, Queue<Exception> failures)
      throws IOException {
    Listener<Connection> listener = proverb.listen(port.uri);
    Thread.ofPlatform().daemon().start(() -> serve(port.role, listener, file, failures));
    return listener.uri();
  }

  private static void serve(
      Role role, Listener<Connection> listener, String file, Queue<Exception> failures) {
    try {
      switch (role) {
        case PERF -> PerfServer.serve(listener);
        case DEMO -> DemoCommand.receiveAll(listener, file);
      }
    } catch (ClosedChannelException exiting) {
      return;
    } catch (IOException | RuntimeException e) {
      failures.add(e);
    }
  }

  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.exit(1);
    }
    System.exit(0);
  }
}
