package io.proverb.core.status;

import io.proverb.Status;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts fallbacks to TCP by reason, and warns once for each peer and reason. Thread-safe. */
public final class FallbackLog {
  private static final Logger LOG = LoggerFactory.getLogger(FallbackLog.class);

  /** Peers choose addresses and reasons, so only this many of each are remembered. */
  private static final int MAX_REMEMBERED = 1024;

  private final Map<String, Long> counts = new HashMap<>();
  private final LinkedHashSet<String> warned = new LinkedHashSet<>();

  private final boolean warns;

  /** Makes an empty log. */
  public FallbackLog(boolean warns) {
    this.warns = warns;
  }

  /** Records one fallback. */
  public synchronized void record(String scheme, InetAddress peer, String code, String reason) {
    counts.merge(
        counts.size() < MAX_REMEMBERED || counts.containsKey(reason) ? reason : "other reasons",
        1L,
        Long::sum);
    if (warns && warned.add(peer.getHostAddress() + " " + reason)) {
      LOG.warn(
          "{} with {} falls back to plain TCP: {} [{}]",
          scheme,
          peer.getHostAddress(),
          reason,
          code);
      if (warned.size() > MAX_REMEMBERED) {
        warned.removeFirst();
      }
    }
  }

  /** The counts, by reason. */
  public synchronized Status snapshot() {
    return new Status("fallbacks", "by reason", Map.of(), counts);
  }
}
