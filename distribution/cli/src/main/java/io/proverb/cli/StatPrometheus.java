package io.proverb.cli;

import io.proverb.Metric;
import io.proverb.Status;
import io.proverb.cli.StatCommand.Report;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Status rows in Prometheus's text format. Each instance of each process has its own series. */
final class StatPrometheus {
  private StatPrometheus() {}

  static String render(List<Report> reports) {
    Map<String, StringBuilder> families = new TreeMap<>();
    for (Report report : reports) {
      String instance = "1";
      for (Status row : report.status()) {
        if (row.kind().equals("process")) {
          instance = row.attributes().getOrDefault("instance", instance);
        }
        for (Metric metric : Metric.of(List.of(row))) {
          Map<String, String> labels = new TreeMap<>(metric.labels());
          labels.put("pid", Long.toString(report.pid()));
          labels.put("proverb", instance); // Prometheus keeps "instance" for itself.
          String name = metric.name().replace('.', '_') + (metric.counter() ? "_total" : "");
          families
              .computeIfAbsent(name, _ -> header(name, metric))
              .append(name + format(labels) + " " + format(metric.value()) + "\n");
        }
      }
    }
    return String.join("", families.values());
  }

  private static StringBuilder header(String name, Metric metric) {
    return new StringBuilder()
        .append("# HELP " + name + " " + metric.help() + "\n")
        .append("# TYPE " + name + (metric.counter() ? " counter\n" : " gauge\n"));
  }

  private static String format(Map<String, String> labels) {
    return labels.entrySet().stream()
        .map(label -> label.getKey().replaceAll("^\\d|\\W", "_") + "=" + quote(label.getValue()))
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static String quote(String value) {
    return '"' + Text.escape(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String format(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }
}
