package io.proverb.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.Proverb;
import io.proverb.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.TreeMap;

/** Where this process's sockets went since some moment, read as {@code proverb stat} reads it. */
final class Counts {
  /** The tests' agent excludes this name, so a socket that uses it is a plain TCP peer. */
  static final InetAddress PLAIN = loopback("plain.test");

  static final InetAddress TAKEN = loopback("taken.test");

  private static final Proverb READER = Proverb.open(Map.of("jmx", "false"));

  private final Map<String, Long> before = totals();

  private static InetAddress loopback(String name) {
    try {
      return InetAddress.getByAddress(name, new byte[] {127, 0, 0, 1});
    } catch (UnknownHostException e) {
      throw new AssertionError(e);
    }
  }

  static Map<String, Long> row(String kind) {
    try {
      return READER.status(ProcessHandle.current().pid()).stream()
          .filter(row -> row.kind().equals(kind))
          .findAny()
          .map(Status::counters)
          .orElse(Map.of());
    } catch (ConnectException noSocketYet) {
      return Map.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, Long> totals() {
    return row("agent");
  }

  /** Asserts the growth of every total, as in {@code {excluded=1, fell-back=1}}. */
  void assertGrewBy(String expected) {
    Map<String, Long> growth = new TreeMap<>(totals());
    before.forEach((name, count) -> growth.merge(name, -count, Long::sum));
    growth.values().removeIf(count -> count == 0);
    assertEquals(expected, growth.toString());
  }
}
