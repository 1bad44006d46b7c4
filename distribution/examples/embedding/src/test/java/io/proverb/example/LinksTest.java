package io.proverb.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every link in the manual leads somewhere, and the README leads to every page. */
class LinksTest {
  private static final Path ROOT = Path.of("../../..").toAbsolutePath().normalize();
  private static final Path README = ROOT.resolve("README.md");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Test
  void shouldLinkOnlyToWhatExists() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : Stream.concat(Stream.of(README), pages().stream()).toList()) {
      for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(ROOT.relativize(page) + link.group());
        }
      }
    }
    assertEquals(List.of(), broken);
  }

  @Test
  void shouldListEveryPageInTheReadme() throws IOException {
    String readme = Files.readString(README);

    assertEquals(
        List.of(),
        pages().stream()
            .filter(page -> !readme.contains("(" + ROOT.relativize(page) + ")"))
            .toList());
  }
}
