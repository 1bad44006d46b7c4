package io.proverb.core.discovery;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Where a provider has found nobody, so that only a first connect waits to learn that. Port 0
 * stands for a whole host. Thread-safe.
 */
public final class AbsentPeers {
  private static final int CAPACITY = 1 << 14;
  private static final long RETRY_NS = TimeUnit.SECONDS.toNanos(10);

  private record Key(String provider, InetSocketAddress address) {}

  /**
   * What is known of an absence.
   *
   * @param due whether the caller should look again
   */
  public record Absence(String cause, boolean due) {}

  private record Entry(String cause, long lookedNs) {}

  private final LinkedHashMap<Key, Entry> entries = new LinkedHashMap<>();

  /** The address that stands for every port of a host. */
  public static InetSocketAddress wholeHost(InetAddress host) {
    return new InetSocketAddress(host, 0);
  }

  /** Notes an absence. */
  public synchronized void add(
      String provider, InetSocketAddress address, String cause, long nowNs) {
    entries.putLast(new Key(provider, address), new Entry(cause, nowNs));
    if (entries.size() > CAPACITY) {
      entries.pollFirstEntry();
    }
  }

  /** The absence of this address or its host. Only one caller in a while is told to look again. */
  public synchronized Optional<Absence> find(
      String provider, InetSocketAddress address, long nowNs) {
    for (InetSocketAddress known : List.of(address, wholeHost(address.getAddress()))) {
      Entry entry = entries.get(new Key(provider, known));
      if (entry != null) {
        boolean due = nowNs - entry.lookedNs >= RETRY_NS;
        if (due) {
          add(provider, known, entry.cause, nowNs);
        }
        return Optional.of(new Absence(entry.cause, due));
      }
    }
    return Optional.empty();
  }

  /** Forgets an absence. */
  public synchronized void remove(String provider, InetSocketAddress address) {
    entries.remove(new Key(provider, address));
  }
}
