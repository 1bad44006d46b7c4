package io.proverb.shm.control;

import io.proverb.linux.Syscall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listening socket under a name, and what else makes it known. */
public final class Claim {
  private final String name;
  private final int socket;
  private final int notice;
  private final List<String> aliases = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();
  private @Nullable Object identity;

  /** Takes over the socket, and one that tells other users of it, or -1. */
  Claim(String name, int socket, int notice) {
    this.name = name;
    this.socket = socket;
    this.notice = notice;
  }

  String name() {
    return name;
  }

  int socket() {
    return socket;
  }

  /** The further names under which other network namespaces find it. */
  List<String> aliases() {
    return aliases;
  }

  /** Notes the socket's file, or a link to it. */
  void add(Path file) {
    if (files.isEmpty()) {
      identity = identityOf(file);
    }
    files.add(file);
  }

  /** Whether one of its files was removed or replaced. */
  boolean isLost() {
    return !files.stream().allMatch(this::owns);
  }

  private boolean owns(Path file) {
    return identity != null && identity.equals(identityOf(file));
  }

  private static @Nullable Object identityOf(Path file) {
    try {
      return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    } catch (IOException missing) {
      return null;
    }
  }

  void removeFiles() {
    files.stream().filter(this::owns).forEach(DirectoryNamespace::delete);
  }

  /** Gives up the name. A file that has since become another's stays. */
  public void close() {
    removeFiles();
    Syscall.close(notice, socket);
  }
}
