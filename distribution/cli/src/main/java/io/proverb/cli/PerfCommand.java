package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.Proverb;
import io.proverb.TransportPath;
import io.proverb.cli.PerfClient.Result;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "perf", description = "Measure latency and throughput beside TCP.")
final class PerfCommand extends ProverbCommand {
  private static final int TCP_CONNECT_MS = 5000;
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(20);
  private static final Pattern PORT_ZERO = Pattern.compile("[^?]*:0(/?\\?.*|/?)");

  @Parameters(
      arity = "0..1",
      paramLabel = "URI",
      description =
          "Where 'perf --server' listens. With port 0 or no URI, perf starts its own server.")
  String uri = "";

  @Option(names = "--server", description = "Listen on URI and answer clients until stopped.")
  boolean server;

  @Option(names = "--json", description = "Print an array with one object for each path.")
  boolean json;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "How long each test runs, after the warm-up. Default: 1s.")
  Duration time = Duration.ofSeconds(1);

  @Mixin LocalPaths paths = new LocalPaths();

  @Override
  int run(Proverb proverb) throws IOException {
    if (!uri.isEmpty() && paths.isGiven()) {
      throw new IllegalArgumentException(
          "--provider, --protocol and --address stand in for a URI; put them in it, as in ?provider=shm");
    }
    if (server) {
      if (uri.isEmpty()) {
        throw new IllegalArgumentException(
            "--server needs a URI, such as smbdirect://0.0.0.0:5445");
      }
      try (Listener<Connection> listener = proverb.listen(uri)) {
        announce(listener.uri());
        PerfServer.serve(listener);
      }
      return 0;
    }
    List<Result> results = new ArrayList<>();
    for (String target : uri.isEmpty() ? paths.uris(proverb) : List.of(uri)) {
      proverb.protocolOf(target);
      if (PORT_ZERO.matcher(target).matches()) {
        var port = new Peer.Port(Peer.Role.PERF, target);
        try (Peer peer = Peer.start(List.of(port), "", settings)) {
          measure(proverb, peer.uri(port), results);
        }
      } else {
        measure(proverb, target, results);
      }
    }
    System.out.print(json ? Text.json(results, true) + System.lineSeparator() : table(results));
    return 0;
  }

  /** Adds a row for the target, and before the first one a row for TCP to the same server. */
  private void measure(Proverb proverb, String target, List<Result> results) throws IOException {
    try (Connection connection = connect(proverb, target)) {
      var client = new PerfClient(Wire.of(connection));
      TransportPath path = connection.path();
      if (results.isEmpty()) {
        measureTcp(
            new InetSocketAddress(
                connection.remoteAddress().getAddress(), askForTcp(client, connection)),
            results);
      }
      if (results.isEmpty() || path.isFallback() || !path.protocol().equals("tcp")) {
        System.err.println("measuring " + path);
        results.add(client.measure(path.protocol(), path.provider(), path.toString(), time));
      }
    }
  }

  /** The first request, which a server of another kind may never answer. */
  private static int askForTcp(PerfClient client, Connection connection) throws IOException {
    var silence =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, ANSWER_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    var _ = silence.thenRun(connection::abort);
    try {
      return client.openTcp();
    } catch (ClosedChannelException e) {
      throw new IOException("no answer from the peer; is it 'proverb perf --server'?", e);
    } finally {
      silence.cancel(false);
    }
  }

  private void measureTcp(InetSocketAddress address, List<Result> results) throws IOException {
    try (SocketChannel socket = SocketChannel.open()) {
      try {
        socket.socket().connect(address, TCP_CONNECT_MS);
      } catch (IOException e) {
        System.err.println(
            "left out: tcp, as " + address + " cannot be reached: " + Text.describe(e));
        return;
      }
      System.err.println("measuring tcp");
      results.add(new PerfClient(Wire.of(socket)).measure("tcp", "tcp", "tcp", time));
    }
  }

  private static String table(List<Result> results) {
    var table =
        new Table("path", "64 B round trip", "p99", "64 KiB stream", "64 B stream", "allocated");
    Result first = results.getFirst();
    for (Result row : results) {
      boolean compared = !row.equals(first) && first.path().equals("tcp");
      table.add(
          row.path(),
          Text.format("%.2f us", row.rttP50Us())
              + (compared ? Text.format(" (%.2fx)", row.rttP50Us() / first.rttP50Us()) : ""),
          Text.format("%.2f us", row.rttP99Us()),
          Text.scaled(row.bulkBytesPerS(), "B/s")
              + (compared
                  ? Text.format(" (%.1fx)", (double) row.bulkBytesPerS() / first.bulkBytesPerS())
                  : ""),
          Text.scaled(row.smallMessagesPerS(), "msg/s"),
          Text.format("%.2f B/msg", row.allocatedBytesPerMessage()));
    }
    return table.toString();
  }
}
