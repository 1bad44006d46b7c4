package io.proverb.core.status;

import io.proverb.Status;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts fallbacks to TCP, and warns once for each peer and reason. Thread-safe. */
public final class FallbackLog {
  private static final Logger LOG = LoggerFactory.getLogger(FallbackLog.class);

  /** Peers choose addresses and reasons, so only this many of each are remembered. */
  private static final int MAX_REMEMBERED = 1024;

  private final Map<String, Long> counts = new HashMap<>();
  private final LinkedHashSet<String> warned = new LinkedHashSet<>();
  private final Totals byCode = new Totals();
  private final LabelValues codes = new LabelValues();
  private final boolean warns;

  /** Makes an empty log. */
  public FallbackLog(boolean warns) {
    this.warns = warns;
  }

  /** Records one fallback. */
  public synchronized void record(String scheme, InetAddress peer, String word, String text) {
    String code = codes.of(word);
    String reason = Printable.of(text);
    byCode.add(new Totals.Labels(scheme, "tcp", "code", code), "fallbacks", 1);
    FlightRecording.fellBack(scheme, peer, code, reason);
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

  /** Adds the counts by code. */
  public synchronized void addTo(Totals totals) {
    byCode.addTo(totals);
  }

  /** The counts, by reason. */
  public synchronized Status snapshot() {
    return new Status("fallbacks", "by reason", Map.of(), counts);
  }
}
