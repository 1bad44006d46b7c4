package io.proverb.bench;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The results as text and as JSON. */
final class Report {
  private static final String ROW = "%-25s %-10s %13s %17s %9s %9s %9s %8s%s\n";

  private Report() {}

  static String table(Results results) {
    StringBuilder out =
        new StringBuilder(
            ROW.formatted(
                "case",
                "peer",
                "median",
                "min to max",
                "p99 us",
                "p99.9 us",
                "CPU us",
                "alloc B",
                ""));
    String previous = "";
    for (Case subject : results.cases()) {
      Figure figure = Figure.of(results, subject);
      Double allocated = figure.allocatedBytes();
      out.append(
          ROW.formatted(
              subject.title().equals(previous) ? "" : subject.title(),
              figure.peer(),
              number(figure.median()) + " " + figure.unit(),
              number(figure.min()) + " to " + number(figure.max()),
              number(figure.p99Us()),
              number(figure.p999Us()),
              number(figure.cpuUs()),
              allocated == null ? "-" : String.format(Locale.ROOT, "%.1f", allocated),
              remark(figure)));
      previous = subject.title();
    }
    out.append('\n');
    for (Target target : Target.judge(results)) {
      out.append(
          "%-7s %-35s %-20s %7s  (%s %s)\n"
              .formatted(
                  target.met() ? "met" : "MISSED",
                  target.subject(),
                  target.measure(),
                  number(target.value()),
                  target.atMost() ? "at most" : "at least",
                  number(target.bound())));
    }
    return out.toString();
  }

  private static String remark(Figure figure) {
    Double held = figure.heldBytesPerConnection();
    if (held != null) {
      return "  holds " + number(held / 1024) + " KiB for each, both ends together";
    }
    if (figure.bulkGbPerSecond() != null) {
      return "  beside " + number(figure.bulkGbPerSecond()) + " GB/s";
    }
    return figure.openMs() == null
        ? ""
        : "  after %s ms to open and %s ms to connect"
            .formatted(number(figure.openMs()), number(figure.connectMs()));
  }

  static String json(Results results) {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("java", Runtime.version().toString());
    document.put("system", System.getProperty("os.version") + " " + System.getProperty("os.arch"));
    document.put("processors", Runtime.getRuntime().availableProcessors());
    document.put(
        "figures", results.cases().stream().map(subject -> Figure.of(results, subject)).toList());
    document.put("targets", Target.judge(results));
    return new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .setPrettyPrinting()
            .create()
            .toJson(document)
        + "\n";
  }

  /** Three significant digits. */
  static String number(@Nullable Double value) {
    return value == null
        ? "-"
        : BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
