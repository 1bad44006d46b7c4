package io.proverb.cli;

import io.proverb.Status;
import io.proverb.cli.StatCommand.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Status rows as text. From the second view on, byte counters come with their rate. */
final class StatView {
  private static final String STALLS = "stalls.";
  private static final String STALLED_NS = "stalled-ns.";
  private static final int WIDTH = 100;

  private Map<String, Status> previous = Map.of();
  private long previousNs;

  String render(List<Report> reports, long nowNs) {
    var text = new StringBuilder();
    Map<String, Status> seen = new HashMap<>();
    for (Report report : reports) {
      for (Status row : report.status()) {
        if (row.kind().equals("totals") && row.counters().values().stream().allMatch(n -> n == 0)) {
          continue;
        }
        String key = report.pid() + " " + row.kind() + " " + row.name();
        seen.put(key, row);
        append(text, row, previous.getOrDefault(key, row), nowNs - previousNs);
      }
      text.append(System.lineSeparator());
    }
    previous = seen;
    previousNs = nowNs;
    return reports.isEmpty()
        ? "no process of this user has a Proverb listener or connection" + System.lineSeparator()
        : text.toString();
  }

  private static void append(StringBuilder text, Status row, Status before, long elapsedNs) {
    Map<String, String> attributes = new TreeMap<>(row.attributes());
    if (row.kind().equals("totals")) {
      attributes.clear(); // Its name says the same.
    }
    String path = attributes.remove("path");
    String stalled = attributes.remove("stalled");
    line(text, row.kind() + " " + row.name() + (path == null ? "" : ": " + path));
    if (stalled != null && !stalled.isEmpty()) {
      line(text, "    STALLED on " + stalled);
    }
    wrap(text, attributes.entrySet().stream().map(e -> e.getKey() + ": " + e.getValue()).toList());
    List<String> counters = new ArrayList<>();
    List<String> stalls = new ArrayList<>();
    row.counters()
        .forEach(
            (name, value) -> {
              if (name.startsWith(STALLS) && value > 0) {
                String cause = name.substring(STALLS.length());
                long nanos = row.counters().getOrDefault(STALLED_NS + cause, 0L);
                stalls.add(
                    "waited for "
                        + cause
                        + ": "
                        + Text.time(nanos)
                        + " in "
                        + value
                        + (value == 1 ? " stall" : " stalls"));
              } else if (!name.startsWith(STALLS) && !name.startsWith(STALLED_NS)) {
                counters.add(
                    name
                        + "="
                        + value
                        + rate(
                            name, value - before.counters().getOrDefault(name, value), elapsedNs));
              }
            });
    wrap(text, counters);
    wrap(text, stalls);
  }

  private static String rate(String name, long growth, long elapsedNs) {
    return name.contains("-bytes") && !name.startsWith("un") && growth > 0
        ? " (" + Text.scaled(Math.round(growth * 1e9 / elapsedNs), "B/s") + ")"
        : "";
  }

  private static void wrap(StringBuilder text, List<String> items) {
    var current = new StringBuilder();
    for (String item : items) {
      if (!current.isEmpty() && current.length() + item.length() + 2 > WIDTH) {
        line(text, current.toString());
        current.setLength(0);
      }
      current.append(current.isEmpty() ? "    " : "  ").append(item);
    }
    if (!current.isEmpty()) {
      line(text, current.toString());
    }
  }

  private static void line(StringBuilder text, String line) {
    text.append(Text.escape(line)).append(System.lineSeparator());
  }
}
