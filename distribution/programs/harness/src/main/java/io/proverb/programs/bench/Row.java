package io.proverb.programs.bench;

import java.util.List;

/**
 * One line of the table.
 *
 * @param program whose processes it needs; rows of one program share them
 * @param drill what the client is told to do
 * @param plainClient whether only the server has the agent
 * @param target for the ratio to TCP: the most for a time, and the least for a rate
 */
record Row(
    String name, String program, String drill, boolean plainClient, String unit, double target) {
  static final List<Row> ALL =
      List.of(
          new Row("tomcat-1", "tomcat", "1", false, "us", 0.2),
          new Row("tomcat-32", "tomcat", "32", false, "/s", 1.5),
          new Row("tomcat-1000", "tomcat", "1000", false, "/s", 1.2),
          new Row("tomcat-plain", "tomcat", "32", true, "/s", 0.95),
          new Row("jetty-1", "jetty", "1", false, "us", 0.2),
          new Row("grpc-1", "grpc", "1", false, "us", 0.5),
          new Row("grpc-32", "grpc", "32", false, "/s", 1.1),
          new Row("grpc-plain", "grpc", "32", true, "/s", 0.95),
          new Row("kafka-latency", "kafka", "latency", false, "us", 1),
          new Row("kafka-produce", "kafka", "produce", false, "MB/s", 1),
          new Row("kafka-fetch", "kafka", "fetch", false, "MB/s", 1),
          new Row("spark", "spark", "time", false, "s", 1.05),
          new Row("start-up", "start-up", "", false, "s", 0.3));

  boolean meets(double ratio) {
    return unit.endsWith("/s") ? ratio >= target : ratio <= target;
  }
}
