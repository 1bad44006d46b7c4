package io.proverb.container;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells which files of a directory were written or deleted, once two scans in a row agree. */
final class Folder {
  private static final Logger LOG = LoggerFactory.getLogger(Folder.class);

  /** Files in the order of their names. */
  record Changes(List<Path> written, List<Path> deleted) {}

  private final Path directory;
  private final String suffix;
  private final Map<Path, Object> settled = new HashMap<>();
  private final Set<Path> changed = new TreeSet<>();
  private Map<Path, Object> lastScan = Map.of();
  private boolean unreadable;

  Folder(Path directory, String suffix) {
    this.directory = directory;
    this.suffix = suffix;
    lastScan = fingerprints();
    scan();
  }

  Path directory() {
    return directory;
  }

  /** Looks at the directory, and returns whether that found something for {@link #takeChanges}. */
  synchronized boolean scan() {
    Map<Path, Object> now = fingerprints();
    Set<Path> files = new HashSet<>(now.keySet());
    files.addAll(settled.keySet());
    boolean found = false;
    for (Path file : files) {
      Object fingerprint = now.get(file);
      if (Objects.equals(fingerprint, lastScan.get(file))
          && !Objects.equals(fingerprint, settled.get(file))) {
        settled.compute(file, (_, _) -> fingerprint);
        changed.add(file);
        found = true;
      }
    }
    lastScan = now;
    return found;
  }

  synchronized boolean isSettling() {
    return !lastScan.equals(settled);
  }

  synchronized Changes takeChanges() {
    Changes changes =
        new Changes(
            changed.stream().filter(settled::containsKey).toList(),
            changed.stream().filter(file -> !settled.containsKey(file)).toList());
    changed.clear();
    return changes;
  }

  private Map<Path, Object> fingerprints() {
    // A copy can keep the size and the time of modification, but not the time of change.
    boolean unix = directory.getFileSystem().supportedFileAttributeViews().contains("unix");
    String attributes = unix ? "unix:size,ino,ctime,lastModifiedTime" : "size,lastModifiedTime";
    Map<Path, Object> found = new HashMap<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(this::isWanted).toList()) {
        found.put(file, Files.readAttributes(file, attributes));
      }
    } catch (NoSuchFileException e) {
      return Files.exists(directory) ? lastScan : Map.of();
    } catch (IOException | UncheckedIOException e) {
      if (!unreadable) {
        LOG.error(
            "cannot read {}, so nothing changes until it can be read: {}",
            Printable.of(directory),
            Printable.of(e));
      }
      unreadable = true;
      return lastScan;
    }
    unreadable = false;
    return found;
  }

  private boolean isWanted(Path file) {
    String name = file.getFileName().toString();
    return name.endsWith(suffix) && !name.startsWith(".") && Files.isRegularFile(file);
  }
}
