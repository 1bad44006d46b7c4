package io.proverb.agent;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a JVM with the agent starts and ends. */
class StartIT {
  private static final Path JAR = Path.of("target/proverb-agent.jar");
  private static final Path JDK = Path.of(System.getProperty("java.home"));

  private record Outcome(int status, List<String> agentLines, String all) {}

  private static Outcome run(Path jdk, Path jar, String profile, String... arguments)
      throws Exception {
    List<String> command =
        new ArrayList<>(List.of(jdk + "/bin/java", "-Xmx64m", "-javaagent:" + jar + "=" + profile));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertTrue(process.waitFor(60, TimeUnit.SECONDS), "the JVM stays alive");
      String all = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(
          process.exitValue(),
          all.lines().filter(line -> line.startsWith("proverb: ")).toList(),
          all);
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void shouldSayNothingAndEndOpenSocketsCleanlyAtExit() throws Exception {
    var counts = new Counts();
    try (var server = new ServerSocket(0, 1, Counts.TAKEN)) {
      Outcome outcome =
          run(
              JDK,
              JAR,
              "smc-r?fallback=false",
              "-Dslf4j.provider=the.programs.Own",
              "--illegal-native-access=deny",
              "-cp",
              "target/test-classes",
              Greeter.class.getName(),
              "" + server.getLocalPort());

      assertEquals(new Outcome(0, List.of(), ""), outcome);
      try (Socket accepted = server.accept()) {
        assertEquals(
            "hello and goodbye", new String(accepted.getInputStream().readAllBytes(), US_ASCII));
      }
    }
    counts.assertGrewBy("{taken=1}");
  }

  @ParameterizedTest
  @CsvSource({"smc-r?falback=false,fallback", "log=loud,smc-r?", "?log=loud,'warn, info'"})
  void shouldStopOnABadArgumentWithTheChoices(String profile, String choice) throws Exception {
    Outcome outcome = run(JDK, JAR, profile, "-version");

    assertEquals(2, outcome.status());
    assertEquals(List.of(outcome.all().strip()), outcome.agentLines());
    assertTrue(outcome.all().contains(choice), outcome::all);
  }

  @Test
  void shouldStopOnABadProcessSetting() throws Exception {
    Outcome outcome = run(JDK, JAR, "", "-Dproverb.spin=soon", "-version");

    assertEquals(2, outcome.status());
    assertTrue(outcome.all().contains("spin"), outcome::all);
  }

  @Test
  void shouldLetAnOlderJdkRunUnlessFallbackIsOff() throws Exception {
    Optional<Path> older;
    try (Stream<Path> installed = Files.list(JDK.getParent())) {
      older = installed.filter(StartIT::isOlderJdk).findAny();
    }
    assumeTrue(older.isPresent(), "no JDK older than 25 is installed beside this one");

    assertGivesUp(older.get(), JAR, "needs Java 25");
  }

  private static boolean isOlderJdk(Path home) {
    try {
      return Pattern.compile("JAVA_VERSION=\"(1|2[0-4])")
          .matcher(Files.readString(home.resolve("release")))
          .find();
    } catch (IOException noJdk) {
      return false;
    }
  }

  @Test
  void shouldLetTheProgramRunWithoutHooksUnlessFallbackIsOff(@TempDir Path folder)
      throws Exception {
    Path copy = Files.copy(JAR, folder.resolve("agent.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(copy)) {
      Path manifest = jar.getPath("META-INF/MANIFEST.MF");
      Files.writeString(
          manifest, Files.readString(manifest).replace("Classes: true", "Classes: false"));
    }

    assertGivesUp(JDK, copy, "a hook cannot be placed");
  }

  private static void assertGivesUp(Path jdk, Path jar, String cause) throws Exception {
    Outcome lenient = run(jdk, jar, "smc-r", "-version");
    assertEquals(0, lenient.status(), lenient::all);
    assertEquals(1, lenient.agentLines().size(), lenient::all);
    assertTrue(
        lenient.agentLines().getFirst().matches(".*" + cause + ".*runs on TCP"), lenient::all);

    Outcome strict = run(jdk, jar, "smc-r?fallback=false", "-version");
    assertEquals(1, strict.status(), strict::all);
    assertTrue(strict.all().strip().matches(".*" + cause + ".*fallback=false"), strict::all);
  }

  @Test
  void shouldShowTheProgramNoLibraryOfItsOwn() throws IOException {
    try (var jar = new ZipFile(JAR.toFile())) {
      assertEquals(
          List.of(),
          jar.stream()
              .filter(entry -> !entry.isDirectory())
              .map(ZipEntry::getName)
              .filter(
                  name ->
                      !name.matches(
                          "io/proverb/agent/.*|META-INF/(proverb-agent/.*|maven/.*|MANIFEST.MF)"))
              .toList());
    }
  }
}
