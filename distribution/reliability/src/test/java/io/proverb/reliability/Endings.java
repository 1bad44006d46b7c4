package io.proverb.reliability;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A process writes to an SMC-R peer that reads nothing, and may even be stopped, and then ends in
 * each way that a process can. The peer must afterwards get every byte that a write accepted.
 */
final class Endings {
  private static final int WRITE = 1000;
  private static final int WRITES = 300;
  private static final Duration LIMIT = Duration.ofSeconds(60);

  /** How the writer's process ends. */
  enum Ending {
    RETURN_AFTER_CLOSE,
    EXIT_WITH_NOTHING_CLOSED,
    KILL
  }

  private Endings() {}

  /** Takes nothing; or, as one of its two processes, a role and a route. */
  public static void main(String[] args) throws IOException {
    if (args.length == 0) {
      Verdict.exitAfter(Endings::tryAll);
    } else if (args[0].equals("reader")) {
      read(Route.valueOf(args[1]));
    } else {
      write(Route.valueOf(args[1]), Ending.valueOf(args[0]), Integer.parseInt(args[2]));
    }
  }

  private static void tryAll() throws IOException, InterruptedException {
    for (Route route : List.of(Route.SMCR_SHM, Route.SMCR_WR)) {
      for (Ending ending : Ending.values()) {
        System.out.println(check(route, ending, false));
        System.out.println(check(route, ending, true));
      }
    }
  }

  /** Returns what happened, or throws if something was lost. */
  static String check(Route route, Ending ending, boolean stopReader)
      throws IOException, InterruptedException {
    List<Process> started = new ArrayList<>();
    try {
      Process reader = start(started, "reader", route.name());
      BufferedReader fromReader = reader.inputReader();
      Process writer = start(started, ending.name(), route.name(), fromReader.readLine());
      Verdict.require("accepted".equals(fromReader.readLine()), "the reader has no connection");
      if (stopReader) {
        Victim.signal(reader, "STOP");
      }
      proceed(writer);
      long accepted = Long.parseLong(writer.inputReader().readLine());
      if (ending == Ending.KILL) {
        writer.toHandle().destroyForcibly();
      }
      Verdict.require(writer.waitFor(LIMIT), "the writer does not exit");
      Victim.signal(reader, "CONT");
      proceed(reader);
      String got = String.valueOf(fromReader.readLine());
      String result =
          "%s, %s, reader %s: %d accepted; %s"
              .formatted(route, ending, stopReader ? "stopped" : "late", accepted, got);
      // A stopped reader returns no credit, so a close that travels as a message cannot leave.
      boolean endCanLeave =
          ending == Ending.RETURN_AFTER_CLOSE && (route == Route.SMCR_SHM || !stopReader);
      Verdict.require(
          accepted > 0 && got.equals(accepted + (endCanLeave ? " and the end" : " and an error")),
          result);
      return result;
    } finally {
      started.forEach(Process::destroyForcibly);
    }
  }

  private static Process start(List<Process> started, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(Victim.java());
    command.add(Endings.class.getName());
    command.addAll(List.of(arguments));
    started.add(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start());
    return started.getLast();
  }

  private static void proceed(Process process) throws IOException {
    process.outputWriter().append('\n').flush();
  }

  private static void read(Route route) throws IOException {
    try (Proverb proverb = Proverb.open(Map.of("jmx", "false"));
        Listener<ByteStream> listener = proverb.listenStreams(route.uri(0))) {
      IO.println(listener.address().getPort());
      ByteStream stream = listener.accept(LIMIT);
      IO.println("accepted");
      IO.readln();
      var buffer = ByteBuffer.allocate(Payload.MAX);
      long total = 0;
      try {
        for (int count; (count = stream.read(buffer.clear(), LIMIT)) >= 0; total += count) {
          Payload.check(0, total, MemorySegment.ofBuffer(buffer.flip()), "the stream");
        }
        IO.println(total + " and the end");
      } catch (SocketTimeoutException e) {
        throw new UncheckedIOException(e);
      } catch (IOException _) {
        IO.println(total + " and an error");
      }
    }
  }

  private static void write(Route route, Ending ending, int port) throws IOException {
    var stream =
        (ByteStream) route.connect(Proverb.open(Map.of("jmx", "false")), port, "linger=2s");
    IO.readln();
    long total = 0;
    try {
      for (int i = 0; i < WRITES; i++) {
        total += stream.write(Payload.at(0, total, WRITE).asByteBuffer(), Duration.ofSeconds(2));
      }
    } catch (SocketTimeoutException _) {
      // Without shared cursors, a stopped reader's credits run out before its ring does.
    }
    if (ending == Ending.RETURN_AFTER_CLOSE) {
      stream.close();
    }
    IO.println(total);
    if (ending == Ending.EXIT_WITH_NOTHING_CLOSED) {
      System.exit(0);
    } else if (ending == Ending.KILL) {
      IO.readln();
    }
  }
}
