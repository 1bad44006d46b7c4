package io.proverb.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class BenchmarkTest {
  private final StringWriter output = new StringWriter();

  private int run(String arguments) {
    PrintWriter writer = new PrintWriter(output, true);
    return new CommandLine(new Main()).setOut(writer).setErr(writer).execute(arguments.split(" "));
  }

  @Test
  void shouldMeasureBetweenProcessesAndWriteEveryForm(@TempDir Path directory) throws Exception {
    Path json = directory.resolve("results.json");
    Path chart = directory.resolve("results.svg");

    int status =
        run(
            "--peers smc-r,smbdirect,copy --workloads round-trip,stream,rdma-read --sizes 64 --rounds 1 --millis 1"
                + " -J-XX:TieredStopAtLevel=1 --json "
                + json
                + " --chart "
                + chart);

    assertEquals(0, status, output::toString);
    assertTrue(output.toString().contains("rate / copy"), output::toString);
    List<JsonElement> figures =
        JsonParser.parseString(Files.readString(json))
            .getAsJsonObject()
            .getAsJsonArray("figures")
            .asList();
    assertEquals(6, figures.size());
    figures.forEach(figure -> assertTrue(figure.getAsJsonObject().get("median").getAsDouble() > 0));
    assertEquals(
        "svg",
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(chart.toFile())
            .getDocumentElement()
            .getTagName());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--sizes 2MiB",
        "--rounds 0",
        "--peers copy --workloads idle",
        "--peers carrier-pigeon"
      })
  void shouldRefuseBadUsage(String arguments) {
    assertEquals(2, run(arguments), output::toString);
  }

  @Test
  void shouldJudgeByRatiosWithinEachRound() {
    Case ours = new Case(Workload.CONNECT, 1, 1, Peer.SMC_R);
    Results results = new Results();
    double[][] rounds = {{20, 10}, {60, 30}, {90, 10}};
    for (double[] round : rounds) {
      results.add(ours, Sample.ofTime(round[0]));
      results.add(ours.on(Peer.TCP), Sample.ofTime(round[1]));
    }

    assertEquals(
        List.of(new Target("smc-r connect", "time / tcp", 2, true, 2, true)),
        Target.judge(results));
  }

  @Test
  void shouldCountASlowerStreamAsAMissAndLeaveOutTargetsWithOneSide() {
    Case ours = new Case(Workload.STREAM, Case.SMALL, 1, Peer.SMBDIRECT);
    Results results = new Results();
    results.add(ours, Sample.ofTime(200));
    assertEquals(List.of(), Target.judge(results));

    results.add(ours.on(Peer.UCX), Sample.ofTime(100));
    assertEquals(
        List.of(new Target("smbdirect stream 64B", "rate / ucx", 0.5, false, 0.6, false)),
        Target.judge(results));
  }

  @Test
  void shouldKeepForTheTargetsBothSidesOfEachAndNothingElse() {
    assertEquals(
        List.of("aeron", "smc-r", "smbdirect", "iwarp", "tcp-spin"),
        Goal.needed(Case.of(Workload.ROUND_TRIP, List.of(Case.SMALL, Case.BULK))).stream()
            .map(subject -> subject.peer().toString())
            .toList());
  }

  @Test
  void shouldDoubleUcxsOneWayLatency() throws IOException {
    String line =
        "     200      0.612  1285.947  3578.621        0.05       0.02         778         279\n";
    assertEquals(1224, Ucx.parse(line, true).costNs(), 1e-6);
    assertThrows(IOException.class, () -> Ucx.parse("UCX ERROR", true));
  }
}
