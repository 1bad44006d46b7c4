package io.proverb.cli;

import io.proverb.Proverb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The run from which the launcher makes the JDK's AOT cache: both ends of the demo, in brief. */
final class Training {
  private static final int SAMPLE_MIB = 8;
  private static final Duration TURN = Duration.ofMillis(200);

  private Training() {}

  static void main(String[] args) throws IOException {
    Main.shortenLogLines();
    Main.commandLine().parseArgs("send", "FILE", "URI");
    Path directory = Files.createTempDirectory("proverb-training");
    Path sample = DemoCommand.writeSample(directory.resolve("sample"), SAMPLE_MIB);
    Path copy = directory.resolve("copy");
    Queue<Exception> failures = new ConcurrentLinkedQueue<>();
    try (Proverb near = Proverb.open();
        Proverb far = Proverb.open()) {
      var paths = new LocalPaths();
      List<String> uris = new ArrayList<>(paths.uris(near));
      uris.add(paths.uri("tcp"));
      for (String uri : uris) {
        String transfers =
            Peer.open(far, new Peer.Port(Peer.Role.DEMO, uri), copy.toString(), failures);
        String requests = Peer.open(far, new Peer.Port(Peer.Role.PERF, uri), "", failures);
        try (var path = new DemoPath(near, transfers, requests, sample)) {
          path.verify(copy);
          path.timeTransfers(TURN);
          path.timeRoundTrips(TURN);
        }
      }
    } finally {
      Files.delete(sample);
      Files.deleteIfExists(copy);
      Files.delete(directory);
    }
    if (!failures.isEmpty()) {
      throw new IOException("the receiving end failed", failures.peek());
    }
  }
}
