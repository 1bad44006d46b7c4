package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.proverb.ByteStream;
import io.proverb.Proverb;
import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsIT {
  private static void assertFinds(String pattern, String text) {
    assertTrue(Pattern.compile(pattern).matcher(text).find(), text);
  }

  @Test
  void shouldDemonstrateEachProtocolOnSharedMemoryBesideTcp() throws Exception {
    String table = Cli.run("demo", "--time=1ms", "target/lib/picocli.jar").succeeded().output();
    for (String path : List.of("tcp", "smbdirect .*over shm.*by RDMA read", "smc-r .*over shm.*")) {
      assertFinds(
          "(?m)^" + path + " +verified +[0-9.]+ [kMG]?B/s +[0-9.]+x +[0-9.]+ [um]s +[0-9.]+x$",
          table);
    }
  }

  @Test
  void shouldMeasureEachProtocolOnEachProvider() throws Exception {
    Cli.Outcome outcome =
        Cli.run("perf", "--json", "--time=10ms", "--provider=shm,iwarp").succeeded();
    assertEquals(
        Set.of("tcp/tcp", "smbdirect/shm", "smc-r/shm", "smbdirect/iwarp", "smc-r/iwarp"),
        measuredPaths(outcome));
  }

  @Test
  void shouldEchoAgainAfterItsFirstCallersTookEveryDescriptor() throws Exception {
    try (Cli echo = Cli.inShell("ulimit -n 100 && exec \"$@\"", "echo", "smc-r://127.0.0.1:0")) {
      int port = URI.create(echo.uri()).getPort();
      List<Socket> storm = new ArrayList<>();
      while (storm.size() < 150) {
        storm.add(new Socket(InetAddress.getLoopbackAddress(), port));
        storm.getLast().getOutputStream().write(1);
      }
      Path descriptors = Path.of("/proc/" + echo.handle().pid() + "/fd");
      Cli.await(() -> descriptors.toFile().list().length >= 99);
      for (Socket socket : storm) {
        socket.close();
      }
      try (var plain = new Socket(InetAddress.getLoopbackAddress(), port)) {
        plain.getOutputStream().write(2);
        assertEquals(2, plain.getInputStream().read());
      }
      Cli.await(() -> descriptors.toFile().list().length < 70);
      try (Proverb proverb = Proverb.open();
          ByteStream stream = proverb.connectStream(echo.uri() + "?fallback=false")) {
        stream.write(ByteBuffer.allocate(1));
        assertEquals(1, stream.read(ByteBuffer.allocate(1)));
      }
    }
  }

  @Test
  void shouldMeasureAgainstARunningServer() throws Exception {
    try (Cli server = Cli.start("perf", "--server", "smc-r://127.0.0.1:0")) {
      assertEquals(
          Set.of("tcp/tcp", "smc-r/shm"),
          measuredPaths(Cli.run("perf", server.uri(), "--json", "--time=10ms").succeeded()));
    }
  }

  private static Set<String> measuredPaths(Cli.Outcome outcome) {
    Set<String> paths = new HashSet<>();
    for (JsonElement element : JsonParser.parseString(outcome.output()).getAsJsonArray()) {
      JsonObject row = element.getAsJsonObject();
      assertTrue(
          paths.add(row.get("protocol").getAsString() + "/" + row.get("provider").getAsString()));
      for (String figure :
          List.of("rtt_p50_us", "rtt_p99_us", "bulk_bytes_per_s", "small_messages_per_s")) {
        assertTrue(row.get(figure).getAsDouble() > 0, row::toString);
      }
      assertTrue(row.has("allocated_bytes_per_message"));
    }
    return paths;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2 | send pom.xml 127.0.0.1:PORT | URI",
        "2 | echo smc://127.0.0.1:0 | smc-r",
        "2 | echo smbdirect://127.0.0.1:0?credit=3 | unknown setting .credit.*credits",
        "2 | echo smc-r://127.0.0.1:0?max-send-wr=1 | 2 to 2048",
        "2 | receive tcp://127.0.0.1:0 | FILE",
        "1 | send absent tcp://127.0.0.1:PORT | cannot read absent: no such file",
        "1 | receive tcp://127.0.0.1:0 absent/copy | cannot write absent/copy: no such file"
      })
  void shouldExplainBadInputInALineOrTwo(int status, String arguments, String cause)
      throws Exception {
    try (var unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Cli.run(arguments.replace("PORT", "" + unused.getLocalPort()).split(" "))
          .failedWith(status, cause);
    }
  }

  @Test
  void shouldSayWhatEachUnusableProviderLacks() throws Exception {
    Assumptions.assumeFalse(
        Files.exists(Path.of("/dev/infiniband")), "this host has an RDMA device");
    String report = Cli.run("devices").succeeded().output();
    assertFinds("provider shm: usable", report);
    assertFinds("provider iwarp: usable", report);
    assertFinds("provider ibverbs: unusable: .*(no RDMA device|libibverbs)", report);
    assertFinds("provider disni: unusable: not installed", report);
    assertFinds("memlock limit: (unlimited|\\d)", report);
  }

  @Test
  void shouldNameLibdisniWhenOnlyItsJarsAreThere() throws Exception {
    String disni =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.contains("disni"))
            .collect(Collectors.joining(File.pathSeparator));
    try (var cli =
        new Cli(Cli.command(Cli.CLASS_PATH + File.pathSeparator + disni, "devices", "--json"))) {
      JsonObject provider =
          JsonParser.parseString(cli.finish().succeeded().output())
              .getAsJsonObject()
              .getAsJsonArray("providers")
              .asList()
              .stream()
              .map(JsonElement::getAsJsonObject)
              .filter(row -> row.get("name").getAsString().equals("disni"))
              .findAny()
              .orElseThrow();
      assertFalse(provider.get("usable").getAsBoolean());
      assertFinds("^(?!not installed).*libdisni", provider.get("problem").getAsString());
    }
  }

  @Test
  void shouldCheckAUriStepByStep() throws Exception {
    String uri;
    try (Cli echo = Cli.start("echo", "smbdirect://127.0.0.1:0?provider=iwarp")) {
      uri = echo.uri();
      assertFinds(
          "device +ok.*\naddress +ok.*\nconnection +ok.*iwarp",
          Cli.run("devices", uri).succeeded().output());
    }
    Cli.run("devices", uri).failedWith(1, "the connection step failed");
  }
}
