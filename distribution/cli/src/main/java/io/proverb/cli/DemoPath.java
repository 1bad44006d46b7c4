package io.proverb.cli;

import io.proverb.Connection;
import io.proverb.Proverb;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One row of the demo: transfers and round trips to the second process over one path. */
final class DemoPath implements Closeable {
  private final Proverb proverb;
  private final String transferUri;
  private final Path original;
  private final Closeable requests;
  private final PerfClient client;
  private final List<Long> speeds = new ArrayList<>();
  private final List<Long> roundTrips = new ArrayList<>();
  private String route = "";

  DemoPath(Proverb proverb, String transferUri, String perfUri, Path original) throws IOException {
    this.proverb = proverb;
    this.transferUri = transferUri;
    this.original = original;
    Connection connection = ProverbCommand.connect(proverb, perfUri);
    if (connection.path().protocol().equals("tcp")) {
      // TCP's round trip is the JDK's own, with nothing of Proverb in the way.
      try (connection) {
        int port = new PerfClient(Wire.of(connection)).openTcp();
        var socket =
            SocketChannel.open(
                new InetSocketAddress(connection.remoteAddress().getAddress(), port));
        requests = socket;
        client = new PerfClient(Wire.of(socket));
      }
    } else {
      requests = connection;
      client = new PerfClient(Wire.of(connection));
    }
  }

  /** Makes the first transfer, which the second process stores, and compares it byte for byte. */
  void verify(Path copy) throws IOException {
    send();
    long difference = Files.mismatch(original, copy);
    Files.delete(copy);
    if (difference >= 0) {
      throw new IOException("the copy over " + route + " differs at byte " + difference);
    }
  }

  /** Repeats the transfer, with the checksum but without the disk. */
  void timeTransfers(Duration turn) throws IOException {
    long startNs = System.nanoTime();
    do {
      speeds.add(send());
    } while (System.nanoTime() - startNs < turn.toNanos());
  }

  void timeRoundTrips(Duration turn) throws IOException {
    roundTrips.add(client.roundTripNs(turn));
  }

  private long send() throws IOException {
    try (Source source = Source.open(original.toAbsolutePath().toString());
        Connection connection = ProverbCommand.connect(proverb, transferUri)) {
      var tally = new Tally(Text.isTerminal(2));
      var sender = new Sender(connection, source, tally);
      sender.run();
      route = sender.route();
      return tally.bytesPerSecond();
    }
  }

  String route() {
    return route;
  }

  long bytesPerSecond() {
    return warmMedian(speeds);
  }

  long roundTripNs() {
    return warmMedian(roundTrips);
  }

  /** The JIT compiler has a share of the processors for the first half. */
  private static long warmMedian(List<Long> values) {
    List<Long> warm = values.stream().skip(values.size() / 2).sorted().toList();
    return warm.get(warm.size() / 2);
  }

  @Override
  public void close() throws IOException {
    requests.close();
  }
}
