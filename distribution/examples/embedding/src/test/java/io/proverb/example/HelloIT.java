package io.proverb.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example in the ways that docs/api.md describes. */
class HelloIT {
  private static final String OUTPUT = "hello by smc-r v2.1 over shm (shm0)";
  private static final String MAIN = "io.proverb.example.Hello";
  private static final String JARS =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(jar -> Path.of(jar).getFileName().toString().matches("(proverb-|slf4j-api).*jar"))
          .collect(Collectors.joining(File.pathSeparator));

  @TempDir Path directory;

  @Test
  void shouldBeExampleOfReadme() throws Exception {
    String source = Files.readString(Path.of("src/main/java/io/proverb/example/Hello.java"));
    String readme = Files.readString(Path.of("../../../README.md"));
    int start = readme.indexOf("```java\n") + "```java\n".length();
    assertEquals(
        source.substring(source.indexOf("import ")),
        readme.substring(start, readme.indexOf("```", start)));
  }

  @Test
  void shouldRunOnClassPath() throws Exception {
    Path jdk = Path.of(System.getProperty("java.home"));
    assertEquals(OUTPUT, java(jdk, "--enable-native-access=ALL-UNNAMED", "-cp", JARS, MAIN));
  }

  @Test
  void shouldRunFromJlinkImage() throws Exception {
    Path image = directory.resolve("image");
    String[] link = {"-p", JARS, "--add-modules", "io.proverb.example", "--output", image + ""};
    assertEquals(
        0, ToolProvider.findFirst("jlink").orElseThrow().run(System.out, System.err, link));

    String nativeAccess =
        "--enable-native-access=io.proverb.shm,io.proverb.ibverbs,io.proverb.smcr.option";
    assertEquals(OUTPUT, java(image, nativeAccess, "-m", "io.proverb.example/" + MAIN));
  }

  private String java(Path jdk, String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(jdk + "/bin/java", "--illegal-native-access=deny"));
    command.addAll(List.of(arguments));
    Path output = directory.resolve("output");
    Path errors = directory.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertTrue(process.waitFor(100, TimeUnit.SECONDS), "the example has not ended");
      assertEquals(0, process.exitValue(), Files.readString(errors));
      return Files.readString(output).strip();
    } finally {
      process.destroyForcibly();
    }
  }
}
