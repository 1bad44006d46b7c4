package io.proverb.programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A network namespace.
 *
 * @param pid a process that holds it
 */
public record Host(Site site, long pid, String address) {
  /** The JVM that runs this code. */
  public static final String JAVA = System.getProperty("java.home") + "/bin/java";

  /** The option that gives a JVM the archive's agent. */
  public static String agent(String profile) {
    return "-javaagent:" + Site.HOME.resolve("lib/proverb-agent.jar") + "=" + profile;
  }

  /** The words that give every JVM of a command the agent, or none for a null profile. */
  public static List<String> exec(@Nullable String profile) {
    return profile == null ? List.of() : List.of(proverb(), "exec", "--profile", profile, "--");
  }

  /** The archive's command. */
  public static String proverb() {
    return Site.HOME.resolve("bin/proverb").toString();
  }

  /** Starts a command, whose words may come in lists. It ends with this thread at the latest. */
  public Program start(String name, Object... words) throws IOException {
    List<String> command = new ArrayList<>(List.of("nsenter", "--net", "--target", "" + pid));
    flatten(List.of(words), command);
    return site.start(name, command);
  }

  private static void flatten(List<?> words, List<String> command) {
    for (Object word : words) {
      if (word instanceof List<?> more) {
        flatten(more, command);
      } else {
        command.add(word.toString());
      }
    }
  }

  /**
   * Starts a class of one of the neighbouring modules.
   *
   * @param profile the agent's, or null for no agent
   * @param words JVM options, the class and its arguments
   */
  public Program java(String module, @Nullable String profile, Object... words) throws IOException {
    return start(
        module,
        JAVA,
        "-Xmx256m",
        // Programs load their own native libraries, and the benchmark watches the compiler threads.
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-XX:-UseDynamicNumberOfCompilerThreads",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        profile == null ? List.of() : List.of(agent(profile)),
        "-cp",
        Site.classPath(module),
        List.of(words));
  }

  void ip(String arguments) throws IOException {
    start("ip", "ip", List.of(arguments.split(" "))).awaitSuccess();
  }

  /** The bytes that this host's kernel has carried, on all interfaces. */
  public long kernelBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid + "/net/dev")).stream()
        .skip(2)
        .mapToLong(
            line -> Long.parseLong(line.substring(line.indexOf(':') + 1).strip().split(" ", 2)[0]))
        .sum();
  }
}
