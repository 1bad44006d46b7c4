package io.proverb.shm.control;

import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Socket files in a directory that containers share. A file that a killed process left is removed
 * by the next one to open the directory or to want that name.
 */
final class DirectoryNamespace extends SocketNamespace {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryNamespace.class);
  private static final String PREFIX = "proverb.";
  private static final String SUFFIX = ".sock";
  private static final int AT_FDCWD = -100;
  private static final int LOCK_EX_NB = 6;
  private static final long LOCK_PATIENCE_NS = 200_000_000;

  private final Path directory;
  private final String network;

  private DirectoryNamespace(Path directory, String network) {
    this.directory = directory;
    this.network = network;
  }

  static DirectoryNamespace open(String text) throws VerbsException {
    DirectoryNamespace opened;
    try {
      Path directory = Path.of(text).toAbsolutePath();

      String network = Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString();
      opened = new DirectoryNamespace(directory, ".net" + network.replaceAll("\\D", ""));
    } catch (IOException | InvalidPathException e) {
      throw unusable(text, e);
    }
    opened.create();
    opened.sweep();
    return opened;
  }

  private static VerbsException unusable(Object directory, Exception e) {
    return new VerbsException(
        Reason.UNAVAILABLE,
        "cannot use the rendezvous directory %s (%s); name one that this user can write to"
            .formatted(directory, e),
        e);
  }

  private void create() throws VerbsException {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
    } catch (IOException e) {
      throw unusable(directory, e);
    }
  }

  private void sweep() throws VerbsException {
    int lock = lock();
    try {
      for (String name : list("")) {
        removeIfStale(name);
      }
    } finally {
      Syscall.close(lock);
    }
  }

  @Override
  public @Nullable Claim claim(String name) throws VerbsException {
    create();
    int lock = lock();
    try {
      removeIfStale(name);
      int socket = withPath(name, path -> UnixSocket.listen(UnixSocket.SEQPACKET, path));
      if (socket == -Errno.EADDRINUSE) {
        return null;
      }
      if (socket < 0) {
        throw Errno.failure("make a socket in the rendezvous directory " + directory, socket);
      }
      Claim claim = new Claim(name, socket, -1);
      claim.add(file(name));
      return claim;
    } finally {
      Syscall.close(lock);
    }
  }

  @Override
  void alias(Claim claim, List<String> names) throws VerbsException {
    claim.aliases().addAll(names);
    int lock = lock();
    try {
      for (String name : names) {
        removeIfStale(name);
        try {
          claim.add(Files.createLink(file(name), file(claim.name())));
        } catch (IOException e) {
          LOG.warn("other containers will not find {}: {}", file(name), e.toString());
        }
      }
    } finally {
      Syscall.close(lock);
    }
  }

  @Override
  public boolean isTaken(String name) throws VerbsException {
    int result = probe(name);
    return result != -Errno.ECONNREFUSED && result != -Errno.ENOENT;
  }

  /** Files have no user in their names, so calling one tells. */
  @Override
  boolean isTakenByAnotherUser(String name) {
    return false;
  }

  /** Calls with the wrong socket type, which a live socket refuses differently from a dead one. */
  private int probe(String name) throws VerbsException {
    int result = withPath(name, path -> UnixSocket.connect(UnixSocket.STREAM, path));
    Syscall.close(result);
    return result;
  }

  private void removeIfStale(String name) throws VerbsException {
    if (probe(name) == -Errno.ECONNREFUSED && !Files.isRegularFile(file(name))) {
      delete(file(name));
    }
  }

  @Override
  int connect(String name) throws VerbsException {
    return withPath(name, path -> UnixSocket.connect(UnixSocket.SEQPACKET, path));
  }

  @Override
  String inThisNetwork(String name) {
    return name + network;
  }

  @Override
  List<String> inAnyNetwork(String name) throws VerbsException {
    List<String> live = new ArrayList<>();
    for (String candidate : list(name + ".net")) {
      if (isTaken(candidate)) {
        live.add(candidate);
      }
    }
    return live;
  }

  private List<String> list(String start) {
    String[] files = directory.toFile().list();
    return Stream.of(files == null ? new String[0] : files)
        .filter(file -> file.startsWith(PREFIX + start))
        .map(file -> file.substring(PREFIX.length()))
        .filter(rest -> rest.endsWith(SUFFIX))
        .map(rest -> rest.substring(0, rest.length() - SUFFIX.length()))
        .toList();
  }

  @Override
  public Optional<Path> directory() {
    return Optional.of(directory);
  }

  @Override
  public String describe() {
    return "in the rendezvous directory " + directory + ", which both ends must share";
  }

  private Path file(String name) {
    return directory.resolve(PREFIX + name + SUFFIX);
  }

  private interface SocketCall {
    int at(String path) throws VerbsException;
  }

  /** A path too long for a socket address is reached through a descriptor of the directory. */
  private int withPath(String name, SocketCall call) throws VerbsException {
    Path file = file(name);
    if (file.toString().getBytes(StandardCharsets.UTF_8).length <= UnixSocket.MAX_NAME_BYTES) {
      return call.at(file.toString());
    }
    int descriptor = openDirectory();
    try {
      return call.at("/proc/self/fd/" + descriptor + "/" + file.getFileName());
    } finally {
      Syscall.close(descriptor);
    }
  }

  private int openDirectory() throws VerbsException {
    try (Arena arena = Arena.ofConfined()) {
      long path = arena.allocateFrom(directory.toString()).address();
      return (int)
          Syscall.OPENAT.require(
              "open the rendezvous directory " + directory, AT_FDCWD, path, Syscall.O_CLOEXEC);
    }
  }

  /**
   * Keeps two processes from replacing one stale file at once. Closing the result unlocks. A holder
   * that is paused is not waited for.
   */
  private int lock() throws VerbsException {
    int descriptor = openDirectory();
    long start = System.nanoTime();
    while (Syscall.FLOCK.call(descriptor, LOCK_EX_NB) == -Errno.EAGAIN
        && System.nanoTime() - start < LOCK_PATIENCE_NS) {
      LockSupport.parkNanos(100_000);
    }
    return descriptor;
  }

  static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.debug("cannot remove {}", file, e);
    }
  }
}
