package io.proverb.bench;

import io.proverb.settings.Units;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Round trips and streams against message size, as an SVG image with logarithmic axes. */
final class Chart {
  private static final int WIDTH = 340;
  private static final int HEIGHT = 280;
  private static final int MARGIN = 56;
  private static final Map<Peer, String> COLOURS =
      Map.of(
          Peer.SMC_R,
          "#0072b2",
          Peer.SMC_R_WR,
          "#6a3d9a",
          Peer.SMBDIRECT,
          "#d55e00",
          Peer.IWARP,
          "#e69f00",
          Peer.AERON,
          "#009e73",
          Peer.UCX,
          "#cc79a7",
          Peer.TCP,
          "#333333",
          Peer.TCP_SPIN,
          "#999999",
          Peer.UNIX,
          "#56b4e9");

  /** Places a range of values on a stretch of the image. */
  private record Axis(double low, double high, double from, double to) {
    double at(double value) {
      return high == low
          ? (from + to) / 2
          : from + (to - from) * Math.log(value / low) / Math.log(high / low);
    }
  }

  private final StringBuilder svg = new StringBuilder();
  private final Results results;

  private Chart(Results results) {
    this.results = results;
  }

  static String draw(Results results) {
    Chart chart = new Chart(results);
    int legend = 2 * (MARGIN + WIDTH) + MARGIN / 2;
    chart.svg.append(
        """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">
        <rect width="100%%" height="100%%" fill="white"/>
        """
            .formatted(legend + 2 * MARGIN, HEIGHT + 2 * MARGIN));
    chart.panel(
        MARGIN,
        Workload.ROUND_TRIP,
        "Round trip, µs (lower is better)",
        subject -> results.median(subject, Sample::costNs) / 1e3);
    chart.panel(
        2 * MARGIN + WIDTH,
        Workload.STREAM,
        "Stream, GB/s (higher is better)",
        subject -> subject.size() / results.median(subject, Sample::ns));
    int y = MARGIN;
    for (Peer peer :
        results.cases().stream()
            .map(Case::peer)
            .filter(COLOURS::containsKey)
            .distinct()
            .sorted()
            .toList()) {
      chart.line(point(legend, y) + point(legend + 24, y), style(peer));
      chart.text(legend + 30, y + 4, "start", peer.toString());
      y += 20;
    }
    return chart.svg + "</svg>\n";
  }

  private void panel(int left, Workload workload, String title, ToDoubleFunction<Case> value) {
    List<Case> cases =
        results.cases().stream()
            .filter(subject -> subject.workload() == workload)
            .sorted(Comparator.comparingInt(Case::size))
            .toList();
    if (cases.isEmpty()) {
      return;
    }
    DoubleSummaryStatistics range = cases.stream().mapToDouble(value).summaryStatistics();
    int lowest = (int) Math.floor(Math.log10(range.getMin()));
    int highest = (int) Math.ceil(Math.log10(range.getMax()));
    Axis x = new Axis(cases.getFirst().size(), cases.getLast().size(), left, left + WIDTH);
    Axis y = new Axis(Math.pow(10, lowest), Math.pow(10, highest), MARGIN + HEIGHT, MARGIN);
    text(left + WIDTH / 2.0, MARGIN / 2.0, "middle", title);
    for (int power = lowest; power <= highest; power++) {
      double tick = Math.pow(10, power);
      line(point(left, y.at(tick)) + point(left + WIDTH, y.at(tick)), "stroke=\"#ddd\"");
      text(left - 6, y.at(tick) + 4, "end", Report.number(tick));
    }
    for (int size : cases.stream().map(Case::size).distinct().toList()) {
      text(x.at(size), MARGIN + HEIGHT + 18, "middle", Units.formatSize(size));
    }
    for (Peer peer : cases.stream().map(Case::peer).distinct().toList()) {
      line(
          cases.stream()
              .filter(subject -> subject.peer() == peer)
              .map(subject -> point(x.at(subject.size()), y.at(value.applyAsDouble(subject))))
              .collect(Collectors.joining()),
          style(peer));
    }
  }

  private static String style(Peer peer) {
    return "stroke=\"%s\" stroke-width=\"%s\""
        .formatted(COLOURS.get(peer), peer.isProverb() ? "3" : "1.5");
  }

  private static String point(double x, double y) {
    return Math.round(x) + "," + Math.round(y) + " ";
  }

  private void line(String points, String style) {
    svg.append("<polyline points=\"%s\" fill=\"none\" %s/>\n".formatted(points.strip(), style));
  }

  private void text(double x, double y, String anchor, String text) {
    svg.append(
        "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n"
            .formatted(Math.round(x), Math.round(y), anchor, text));
  }
}
