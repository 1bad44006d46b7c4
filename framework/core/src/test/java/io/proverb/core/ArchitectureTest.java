package io.proverb.core;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.NodeList;

/**
 * Dependencies point one way: plugins, then the framework's API, then the verbs SPI, which
 * providers also depend on.
 */
class ArchitectureTest {
  private static final Path ROOT = Path.of("../..");
  private static final Set<String> API = Set.of("proverb-api", "proverb-verbs-api");

  private static Set<String> allowedFor(String module) {
    return switch (module) {
      case "verbs-spi/api" -> Set.of();
      case "verbs-spi/shm", "verbs-spi/ibverbs", "verbs-spi/disni" ->
          Set.of("proverb-verbs-api", "proverb-linux");
      case "plugins/smc-r-tcp-option" -> Set.of("proverb-api", "proverb-linux");
      case "framework/api" -> Set.of("proverb-verbs-api");
      case "framework/osgi" -> Set.of("proverb-api", "proverb-verbs-api", "proverb-core");
      case "framework/micrometer" -> Set.of("proverb-api");
      case "framework/netty", "framework/nio" -> Set.of("proverb-api", "proverb-sockets");
      case "framework/testkit" -> Set.of("proverb-core", "proverb-verbs-testkit");
      default -> module.startsWith("verbs-spi/") ? Set.of("proverb-verbs-api") : API;
    };
  }

  private static List<String> libraries() throws Exception {
    List<String> modules =
        select(ROOT.resolve("pom.xml"), "/project/modules/module").stream()
            .filter(module -> !module.startsWith("distribution/"))
            .toList();
    assertTrue(
        modules.containsAll(List.of("verbs-spi/shm", "framework/core", "plugins/smc-r")),
        modules::toString);
    return modules;
  }

  @Test
  void shouldDependOnlyTowardsTheApis() throws Exception {
    for (String module : libraries()) {
      List<String> used =
          select(
              ROOT.resolve(module).resolve("pom.xml"),
              "/project/dependencies/dependency[groupId='io.proverb' and not(scope='test')]/artifactId");

      assertTrue(allowedFor(module).containsAll(used), module + " depends on " + used);
    }
  }

  @Test
  void shouldMakeNativeCallsOnlyWhereTheDesignAllows() throws Exception {
    Set<String> allowed =
        Set.of(
            "verbs-spi/linux",
            "verbs-spi/shm",
            "verbs-spi/ibverbs",
            "verbs-spi/disni",
            "plugins/smc-r-tcp-option");
    for (String module : libraries()) {
      assertNoMatch(
          module,
          allowed.contains(module)
              ? "sun\\.misc\\.Unsafe"
              : "sun\\.misc\\.Unsafe|foreign\\.Linker|loadLibrary");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plugins/smbdirect", "plugins/smc-r"})
  void shouldGiveProtocolsNoThreadOrClockAndNoExports(String module) throws IOException {
    assertNoMatch(
        module,
        "new Thread|Thread\\.(of|sleep)|Executors\\.|nanoTime|currentTimeMillis|(?m)^\\s*exports ");
  }

  /** A module's top package is its entry point, and may be both above and below the others. */
  @Test
  void shouldHaveNoCyclesBetweenPackages() throws Exception {
    for (String module : libraries()) {
      Map<String, Set<String>> uses = importsByPackage(module);
      if (uses.isEmpty()) {
        continue;
      }
      uses.remove(Collections.min(uses.keySet()));
      while (!uses.isEmpty()) {
        assertTrue(
            uses.entrySet()
                .removeIf(entry -> Collections.disjoint(entry.getValue(), uses.keySet())),
            () -> "there is a cycle among " + uses.keySet());
      }
    }
  }

  private static Map<String, Set<String>> importsByPackage(String module) throws IOException {
    Map<String, Set<String>> uses = new TreeMap<>();
    for (Path file : sourcesOf(module)) {
      String text = Files.readString(file);
      Matcher home = Pattern.compile("(?m)^package (.+);").matcher(text);
      if (home.find()) {
        Set<String> used = uses.computeIfAbsent(home.group(1), _ -> new HashSet<>());
        Pattern.compile("(?m)^import (?:static )?([a-z0-9.]+)[.][A-Z]")
            .matcher(text)
            .results()
            .forEach(found -> used.add(found.group(1)));
        used.remove(home.group(1));
      }
    }
    return uses;
  }

  private static List<Path> sourcesOf(String module) throws IOException {
    Path sources = ROOT.resolve(module).resolve("src/main/java");
    try (Stream<Path> files = Files.exists(sources) ? Files.walk(sources) : Stream.empty()) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static void assertNoMatch(String module, String forbidden) throws IOException {
    Pattern pattern = Pattern.compile(forbidden);
    for (Path file : sourcesOf(module)) {
      Matcher match = pattern.matcher(Files.readString(file));
      assertFalse(match.find(), () -> file + " has " + match.group());
    }
  }

  private static List<String> select(Path pom, String query) throws Exception {
    var document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(pom.toFile());
    var nodes =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(query, document, XPathConstants.NODESET);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> nodes.item(i).getTextContent())
        .toList();
  }
}
