package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "demo",
    description =
        "Send a file between two processes over each protocol, verify it, and show the speed and"
            + " the round trip beside TCP.")
final class DemoCommand extends ProverbCommand {
  private static final int SAMPLE_MIB = 64;
  private static final int ROUNDS = 15;
  private static final int LONGEST_FACTOR = 3;
  private static final String NOWHERE =
      System.getProperty("os.name").startsWith("Windows") ? "NUL" : "/dev/null";

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The file. Default: 64 MiB of random bytes.")
  @Nullable Path file;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description =
          "How long to measure each path: up to three times this while the JIT compiler is busy."
              + " Default: 3s.")
  Duration time = Duration.ofSeconds(3);

  @Mixin LocalPaths paths = new LocalPaths();

  @Override
  int run(Proverb proverb) throws IOException {
    List<String> uris = new ArrayList<>(paths.uris(proverb));
    uris.addFirst(paths.uri("tcp"));
    Path directory = Files.createTempDirectory("proverb-demo");
    Path sample = directory.resolve("sample");
    Path copy = directory.resolve("copy");
    Stream.of(directory, sample, copy).forEach(path -> path.toFile().deleteOnExit());
    Path original = file == null ? writeSample(sample, SAMPLE_MIB) : file;
    if (Files.exists(original) && !Files.isRegularFile(original)) {
      throw new IOException("cannot use " + original + ": the demo needs a regular file");
    }
    try (Source source = Source.open(original.toAbsolutePath().toString())) {
      System.err.println(
          "Sending "
              + (file == null ? "random bytes" : file)
              + " ("
              + Text.scaled(source.size(), "B")
              + ") between two processes");
    }
    List<Peer.Port> ports =
        uris.stream()
            .distinct()
            .flatMap(uri -> Stream.of(Peer.Role.values()).map(role -> new Peer.Port(role, uri)))
            .toList();
    List<DemoPath> compared = new ArrayList<>();
    try (Peer peer = Peer.start(ports, copy.toString(), settings)) {
      try {
        for (String uri : uris.stream().distinct().toList()) {
          String transferUri = peer.uri(new Peer.Port(Peer.Role.DEMO, uri));
          String perfUri = peer.uri(new Peer.Port(Peer.Role.PERF, uri));
          compared.add(new DemoPath(proverb, transferUri, perfUri, original));
          compared.getLast().verify(copy);
        }
        measure(compared);
      } finally {
        for (DemoPath path : compared) {
          path.close();
        }
      }
    }
    System.out.print(table(compared));
    return 0;
  }

  /**
   * The paths take turns, so that what else the host does falls on all alike. Only the later half
   * counts, and on a small machine the JIT compiler can fill that too, so the run then goes on
   * until half of it was quiet.
   */
  private void measure(List<DemoPath> compared) throws IOException {
    Duration turn = time.dividedBy(2 * ROUNDS);
    long wantedNs = time.toNanos() * compared.size();
    long startNs = System.nanoTime();
    long busyNs = 0;
    for (long ranNs = 0; ranNs <= Math.clamp(2 * busyNs, wantedNs, LONGEST_FACTOR * wantedNs); ) {
      long compiledMs = compilerMs();
      for (DemoPath path : compared) {
        path.timeTransfers(turn);
      }
      for (DemoPath path : compared) {
        path.timeRoundTrips(turn);
      }
      long roundNs = System.nanoTime() - startNs - ranNs;
      ranNs += roundNs;
      if (TimeUnit.MILLISECONDS.toNanos(compilerMs() - compiledMs) > roundNs / 2) {
        busyNs += roundNs;
      }
    }
  }

  private static long compilerMs() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }

  private static Table table(List<DemoPath> compared) {
    var table = new Table("path", "copy", "speed", "beside TCP", "round trip", "beside TCP");
    DemoPath tcp = compared.getFirst();
    for (DemoPath path : compared) {
      table.add(
          path.route(),
          "verified",
          Text.scaled(path.bytesPerSecond(), "B/s"),
          times(path.bytesPerSecond(), tcp.bytesPerSecond()),
          Text.time(path.roundTripNs()),
          times(tcp.roundTripNs(), path.roundTripNs()));
    }
    return table;
  }

  private static String times(long more, long less) {
    return less > 0 ? Text.format("%.1fx", (double) more / less) : "-";
  }

  static Path writeSample(Path sample, int mebibytes) throws IOException {
    byte[] mebibyte = new byte[1 << 20];
    try (OutputStream output = Files.newOutputStream(sample)) {
      for (int i = 0; i < mebibytes; i++) {
        ThreadLocalRandom.current().nextBytes(mebibyte);
        output.write(mebibyte);
      }
    }
    return sample;
  }

  /** The second process: stores the first transfer, and only verifies the others. */
  static void receiveAll(Listener<Connection> listener, String copy) throws IOException {
    for (String target = copy; ; target = NOWHERE) {
      Receiver receiver = Receiver.accept(listener);
      try (Sink sink = Sink.open(target)) {
        receiver.run(sink, new Tally(false));
      }
    }
  }
}
