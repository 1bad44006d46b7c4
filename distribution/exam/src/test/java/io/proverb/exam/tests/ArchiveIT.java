package io.proverb.exam.tests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import io.proverb.Metric;
import io.proverb.Proverb;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordingFile;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The release archive, unpacked elsewhere and used from outside. */
public class ArchiveIT {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private String javaOptions = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
  private Path home;
  private Path output;
  private Process process;

  @Before
  public void unpack() throws Exception {
    home = folder.newFolder("with space").toPath();
    output = folder.newFile().toPath();
    var tar =
        new ProcessBuilder("tar", "xzf", System.getProperty("archive"), "--strip-components=1");
    assertEquals(0, tar.directory(home.toFile()).start().waitFor());
  }

  @After
  public void kill() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  public void shouldUpgradeUnderTrafficAndDrainOnSigterm() throws Exception {
    for (String scheme : FelixTest.PLUGINS.keySet()) {
      Files.writeString(
          home.resolve("etc/io.proverb.echo~" + scheme + ".cfg"),
          "listen = " + scheme + "://127.0.0.1:0");
    }
    start("run");
    try (Proverb proverb = Proverb.open()) {
      List<Client> lasting = new ArrayList<>();
      for (String scheme : FelixTest.PLUGINS.keySet()) {
        String uri = await("listening on (" + scheme + "://\\S+)\\R", 1);
        Path jar = home.resolve("deploy/proverb-" + scheme + ".jar");
        byte[] content = Files.readAllBytes(jar);
        lasting.add(new Client(proverb, uri));
        try (Traffic traffic = new Traffic(proverb, uri)) {
          for (int round = 1; round <= Integer.getInteger("upgrades", 2); round++) {
            Files.write(jar, content);
            await("(upgraded) " + jar.getFileName(), round);
            traffic.awaitProgress();
          }
          System.out.println("upgrades of " + jar.getFileName() + " under " + traffic);
        }
      }

      process.toHandle().destroy();
      await("(waiting) up to", 1);
      for (Client client : lasting) {
        client.exchange().finish();
      }
      assertEndsCleanly();
    }
  }

  @Test
  public void shouldShowItsConnectionsToFlightRecorderAndStat() throws Exception {
    Path recording = folder.getRoot().toPath().resolve("run.jfr");
    javaOptions += " -XX:StartFlightRecording:settings=none,+io.proverb.Closed#enabled=true";
    Files.writeString(home.resolve("etc/io.proverb.echo~a.cfg"), "listen = smc-r://127.0.0.1:0");
    start("run");
    try (Proverb proverb = Proverb.open()) {
      new Client(proverb, await("listening on (smc-r://\\S+)\\R", 1)).exchange().finish();
      Await.until(
          () -> proverb.status(process.pid()).getFirst().counter("connections") == 0, this::text);
      assertTrue(
          Metric.of(proverb.status(process.pid())).stream()
              .anyMatch(each -> each.name().equals("proverb.sent.bytes") && each.value() > 0));
    }
    String jcmd = System.getProperty("java.home") + "/bin/jcmd";
    var dump = new ProcessBuilder(jcmd, process.pid() + "", "JFR.dump", "filename=" + recording);
    assertEquals(0, dump.start().waitFor());

    assertTrue(
        RecordingFile.readAllEvents(recording).stream()
            .filter(event -> event.getEventType().getName().equals("io.proverb.Closed"))
            .anyMatch(event -> event.getLong("sent") > 0));
    process.toHandle().destroy();
    assertTrue(text(), process.waitFor(Await.PATIENCE));
  }

  @Test
  public void shouldHaveTheLibrariesThatItsCommandsNeed() throws Exception {
    start("devices", "--json");
    assertTrue(text(), process.waitFor(Await.PATIENCE));
    assertEquals(text(), 0, process.exitValue());
    assertTrue(Files.exists(home.resolve("lib/HdrHistogram.jar")));
  }

  @Test
  public void shouldAnswerShellCommands() throws Exception {
    start("run", "--shell");
    await("(ready)", 1);
    try (var keyboard = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8)) {
      keyboard.println("proverb:plugins; proverb:providers; proverb:protocols; proverb:services");
      keyboard.println("proverb:status; proverb:status process; lb");
      await("(serving) +io.proverb.smc-r ", 1);
      await("(iwarp): ", 1);
      await("(max-send-wr) ", 1);
      await("\\b(process) ", 2);
      await("(Active).*proverb-core", 1);
    }
    assertEndsCleanly();
    assertFalse(text(), text().contains("listener "));
  }

  private void assertEndsCleanly() throws Exception {
    assertTrue(text(), process.waitFor(Await.PATIENCE));
    assertEquals(text(), 0, process.exitValue());
    assertFalse(text(), Pattern.compile("(?i)error|warn|exception").matcher(text()).find());
  }

  private void start(String... arguments) throws IOException {
    var builder = new ProcessBuilder(home + "/bin/proverb");
    builder.command().addAll(List.of(arguments));
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("JAVA_OPTS", javaOptions);
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  /** Waits for the nth match in the output, and returns its first group. */
  private String await(String regex, int nth) throws Exception {
    Callable<Optional<String>> match =
        () ->
            Pattern.compile(regex)
                .matcher(text())
                .results()
                .skip(nth - 1)
                .map(each -> each.group(1))
                .findFirst();
    Await.until(() -> match.call().isPresent() || !process.isAlive(), this::text);
    return match.call().orElseThrow(() -> new AssertionError("no " + regex + " in:\n" + text()));
  }

  private String text() {
    try {
      return Files.readString(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
