package io.proverb.core.status;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Lets each kind of trouble into the log once a minute, and counts the rest. Thread-safe. */
public final class RepeatFilter {
  private static final long INTERVAL_NS = TimeUnit.MINUTES.toNanos(1);
  private static final Pattern NUMBERS = Pattern.compile("[0-9][0-9a-fx]*");

  /** Peers choose the texts, so further kinds share one entry. */
  private static final int MAX_KINDS = 32;

  private final Map<String, Kind> kinds = new HashMap<>();

  /** Makes a filter that has seen nothing. */
  public RepeatFilter() {}

  /** The text to log, if it is due. Texts that differ only in their numbers are of one kind. */
  public synchronized Optional<String> admit(String text, long nowNs) {
    String key = NUMBERS.matcher(text).replaceAll("");
    Kind kind =
        kinds.computeIfAbsent(
            kinds.size() < MAX_KINDS || kinds.containsKey(key) ? key : "", _ -> new Kind(nowNs));
    if (nowNs - kind.dueNs < 0) {
      kind.withheld++;
      return Optional.empty();
    }
    long withheld = kind.withheld;
    kind.withheld = 0;
    kind.dueNs = nowNs + INTERVAL_NS;
    return Optional.of(withheld == 0 ? text : text + " (and " + withheld + " more like it)");
  }

  private static final class Kind {
    private long dueNs;
    private long withheld;

    Kind(long dueNs) {
      this.dueNs = dueNs;
    }
  }
}
