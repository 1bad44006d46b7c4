package io.proverb.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one configuration for each file: {@code PID.cfg} or {@code FACTORY~NAME.cfg}. */
final class ConfigFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ConfigFiles.class);

  /** The key under which File Install names the file, so messages do so in any container. */
  static final String FILE_NAME = "felix.fileinstall.filename";

  private static final String PREFIX = "io.proverb.";

  private final Map<Path, Configuration> configurations = new HashMap<>();
  private final List<Path> unchecked = new ArrayList<>();

  synchronized void apply(Folder.Changes changes, ConfigurationAdmin admin) {
    for (Path file : changes.written()) {
      try {
        Map<String, String> values = ConfigText.parse(Files.readAllBytes(file));
        if (!values.isEmpty()) {
          unchecked.add(file);
        } else if (declaresService(file)) {
          LOG.warn(
              "{}: it has no settings, so it starts no service; write listen = SCHEME://HOST:PORT",
              Printable.of(file));
        }
        values.put(FILE_NAME, file.toString());
        String[] id = id(file).split("~", 2);
        Configuration configuration =
            id.length == 1
                ? admin.getConfiguration(id[0], "?")
                : admin.getFactoryConfiguration(id[0], id[1], "?");
        configuration.update(FrameworkUtil.asDictionary(values));
        configurations.put(file, configuration);
      } catch (IOException | IllegalArgumentException e) {
        String reason = e instanceof IOException ? e.toString() : e.getMessage();
        LOG.error(
            "{}: {}; the previous settings stay in force",
            Printable.of(file),
            Printable.of(reason));
      }
    }
    for (Path file : changes.deleted()) {
      Configuration configuration = configurations.remove(file);
      try {
        if (configuration != null) {
          configuration.delete();
        }
      } catch (IOException | IllegalStateException e) {
        LOG.error(
            "{}: cannot withdraw its settings: {}",
            Printable.of(file),
            Printable.of(e.getMessage()));
      }
    }
  }

  /** A file with a misspelt name would otherwise do nothing, in silence. */
  synchronized void warnOfUnused(Published published) {
    List<String> known = new ArrayList<>();
    published.protocols().forEach(scheme -> known.add(PREFIX + scheme + ".cfg"));
    Stream.of(ServiceKind.values()).forEach(kind -> known.add(kind.pid() + "~NAME.cfg"));
    for (Path file : unchecked) {
      String id = id(file);
      if (id.startsWith(PREFIX)
          && !known.contains(id + ".cfg")
          && !known.contains(id.replaceFirst("~.*", "") + "~NAME.cfg")) {
        LOG.warn(
            "{}: nothing that is installed reads this file; the names are io.proverb.cfg, {}",
            Printable.of(file),
            String.join(", ", known));
      }
    }
    unchecked.clear();
  }

  private static boolean declaresService(Path file) {
    String pid = id(file).replaceFirst("~.*", "");
    return Stream.of(ServiceKind.values()).anyMatch(kind -> kind.pid().equals(pid));
  }

  private static String id(Path file) {
    return file.getFileName().toString().replaceFirst("\\.cfg$", "");
  }
}
