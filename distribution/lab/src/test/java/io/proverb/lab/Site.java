package io.proverb.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.NetworkInterface;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the lab's files are, and the environment of every job.
 *
 * @param home the lab's source directory
 * @param share the directory that every node sees, under the same path
 */
record Site(Path home, Path share, Map<String, String> environment) {
  private static @Nullable Site instance;

  /** Checks that the lab can run, and empties the shared directory, the first time. */
  static synchronized Site get() {
    if (instance == null) {
      try {
        instance = create();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return instance;
  }

  private static Site create() throws IOException {
    Path home = Path.of("").toAbsolutePath();
    Path share = home.resolve("target/lab");
    String cache =
        System.getenv().getOrDefault("LAB_CACHE", System.getenv("HOME") + "/.cache/proverb-lab");
    Path kernel = Path.of(cache, "kernel-" + System.getenv().getOrDefault("LAB_KERNEL", "stable"));
    if (NetworkInterface.getByName("lab0") == null || !Files.exists(kernel)) {
      throw new AssertionError("the lab is not set up; run its tests with distribution/lab/run");
    }
    Map<String, String> environment = new TreeMap<>();
    environment.put("PATH", home.resolve("tools") + ":/usr/sbin:/usr/bin:/sbin:/bin");
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("LAB_HOME", home.toString());
    environment.put("LAB_CACHE", cache);
    environment.put("LAB_KERNEL_FILES", kernel.toString());
    environment.put("LAB_SHARE", share.toString());
    environment.put("LAB_CLASSPATH", classPath(home.resolve("target")));
    environment.put("PROVERB_JMX", "false");

    delete(share);
    Files.createDirectories(share);
    StringBuilder boot = new StringBuilder();
    environment.forEach((name, value) -> boot.append("export " + name + "=" + quote(value) + "\n"));
    Files.writeString(share.resolve("boot"), boot + "exec \"$LAB_HOME/scripts/boot\"\n");
    return new Site(home, share, environment);
  }

  /**
   * Only jars, in a fixed order, as the start-up cache needs. {@code startup-cache} makes the
   * first.
   */
  private static String classPath(Path target) throws IOException {
    try (Stream<Path> jars = Files.list(target.resolve("lib"))) {
      return Stream.concat(Stream.of(target.resolve("lab-tests.jar")), jars.sorted())
          .map(Path::toString)
          .filter(file -> file.endsWith(".jar"))
          .collect(Collectors.joining(":"));
    }
  }

  String script(String name) {
    return home.resolve("scripts").resolve(name).toString();
  }

  /** Makes one word for the shell. */
  static String quote(Object word) {
    return "'" + word.toString().replace("'", "'\\''") + "'";
  }

  /** What a file holds so far: nothing, if it is not there yet. */
  static String read(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void delete(Path tree) {
    if (!Files.exists(tree)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(tree)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
