package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script at the root, in a mock checkout, with a mock JDK and a mock Maven. */
class LauncherTest {
  @TempDir Path temporary;
  private Path root;
  private Path source;

  @BeforeEach
  void makeCheckout() throws IOException {
    root = Files.createDirectory(temporary.resolve("a checkout"));
    Files.copy(
        Path.of("../../proverb"), root.resolve("proverb"), StandardCopyOption.COPY_ATTRIBUTES);
    write("pom.xml", "");
    source = write("framework/api/src/main/A.java", "");
    write("jdk/release", "JAVA_VERSION=\"25.0.1\"");
    write("jdk/bin/javac", "");
    write(
        "jdk/bin/java",
        """
        #!/bin/sh
        for last; do
          case $last in
            -XX:AOTCacheOutput=*) touch "${last#*=}" ;;
            -XX:AOTCache=*) touch "$0.cached" ;;
          esac
        done
        echo "ran $last"; cat
        """);
    write(
        "bin/mvn",
        "#!/bin/sh\ncat; echo noise; [ ! -e broken ] || exit 1\n"
            + "mkdir -p distribution/cli/target/lib; touch distribution/cli/target/proverb-cli.jar");
  }

  private Path write(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
  }

  /** The status, the standard error and the standard output. */
  private String run() throws Exception {
    var builder = new ProcessBuilder(root.resolve("proverb").toString(), "two words");
    builder.environment().put("JAVA_HOME", root.resolve("jdk").toString());
    builder.environment().merge("PATH", root.resolve("bin") + ":", (rest, first) -> first + rest);
    Process process =
        builder
            .redirectInput(Files.writeString(temporary.resolve("input"), "input").toFile())
            .start();
    return process.waitFor()
        + "|"
        + process.errorReader().readAllAsString()
        + "|"
        + process.inputReader().readAllAsString();
  }

  private void assertBuildsOnce() throws Exception {
    String first = run();
    assertTrue(first.matches("0\\|proverb: building.*\n\\|ran two words\ninput"), first);
    assertEquals("0||ran two words\ninput", run());
  }

  /** Dates everything back, so that the next change is newer even on a coarse clock. */
  private void age() throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
      }
    }
  }

  @Test
  void shouldBuildOnceAfterEachChangeAndLeaveInputAndOutputToTheCommand() throws Exception {
    assertBuildsOnce();
    age();
    Files.writeString(source, "changed");
    assertBuildsOnce();
    age();
    Files.delete(source);
    assertBuildsOnce();
  }

  @Test
  void shouldUseTheAotCacheOnlyUntilAJarChanges() throws Exception {
    Path usedCache = root.resolve("jdk/bin/java.cached");
    assertBuildsOnce();
    assertTrue(Files.deleteIfExists(usedCache));
    age();
    write("distribution/cli/target/lib/proverb-core.jar", "built by hand");
    assertEquals("0||ran two words\ninput", run());
    assertFalse(Files.exists(usedCache));
  }

  @Test
  void shouldNameTheLogOfAFailedBuildAndTryAgain() throws Exception {
    Path broken = write("broken", "");
    String failed = run();
    assertTrue(failed.matches("(?s)1\\|.*the build failed; see .*/build.log\n\\|"), failed);
    Files.delete(broken);
    assertBuildsOnce();
  }
}
