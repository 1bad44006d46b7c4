package io.proverb.core.instance;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Finds the plugins that were merged into one jar with the core. Such a jar keeps only one of the
 * service files that share a name, unless its build merges them. So each plugin's jar also has an
 * empty file {@code META-INF/proverb/CLASS}, whose name no other has.
 */
final class MergedJar {
  private static final String FOLDER = "META-INF/proverb/";

  private MergedJar() {}

  /** The names of the plugins' classes in the core's own jar, where usually there are none. */
  static List<String> plugins() throws IOException, URISyntaxException {
    CodeSource source = MergedJar.class.getProtectionDomain().getCodeSource();
    return source == null
            || source.getLocation() == null
            || !source.getLocation().getProtocol().equals("file")
        ? List.of()
        : plugins(Path.of(source.getLocation().toURI()));
  }

  static List<String> plugins(Path jar) throws IOException {
    if (!Files.isRegularFile(jar)) {
      return List.of();
    }
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.getEntry(FOLDER) == null
          ? List.of()
          : zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.startsWith(FOLDER) && !name.endsWith("/"))
              .map(name -> name.substring(FOLDER.length()))
              .toList();
    }
  }
}
