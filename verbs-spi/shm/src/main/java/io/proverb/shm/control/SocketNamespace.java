package io.proverb.shm.control;

import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.settings.Settings;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where control sockets get their names: among abstract sockets, or in a directory. */
public abstract sealed class SocketNamespace permits AbstractNamespace, DirectoryNamespace {
  public static final int UID = (int) Syscall.GETEUID.call();

  /** What {@link #dial} returns when nobody holds the name. */
  public static final int NOBODY = -1;

  private static final int OVERFLOW_UID = 65534;

  public static SocketNamespace of(Settings settings) throws VerbsException {
    String directory = settings.get(Rendezvous.DIRECTORY);
    return directory.isEmpty() ? new AbstractNamespace() : DirectoryNamespace.open(directory);
  }

  /** Listens under a name. Null if it is taken. */
  public abstract @Nullable Claim claim(String name) throws VerbsException;

  /** Whether a live socket holds the name. Its owner notices nothing. */
  public abstract boolean isTaken(String name) throws VerbsException;

  /** Whether another user's process holds the name, under which this user's cannot call it. */
  abstract boolean isTakenByAnotherUser(String name) throws VerbsException;

  /** Returns a socket connected to the name, or errno negated. */
  abstract int connect(String name) throws VerbsException;

  /** The name as it is known from within this network namespace. */
  abstract String inThisNetwork(String name);

  /** The live holders of the name, in whichever network namespace, if others can be seen. */
  abstract List<String> inAnyNetwork(String name) throws VerbsException;

  /** Lets other network namespaces find a claim under further names, if they can see it at all. */
  abstract void alias(Claim claim, List<String> names) throws VerbsException;

  /** The directory, if there is one. */
  public abstract Optional<Path> directory();

  /** Where this looks and how to look further, to end a sentence. */
  public abstract String describe();

  /** Returns a socket connected to a process of this user, or {@link #NOBODY}. */
  public final int dial(String name) throws VerbsException {
    int socket = connect(name);
    if (socket == -Errno.ECONNREFUSED || socket == -Errno.ENOENT) {
      return NOBODY;
    }
    if (socket < 0 && socket != -Errno.EACCES) {
      throw Errno.failure("call " + name, socket);
    }
    if (socket < 0 || !isOwnUser(socket)) {
      Syscall.close(socket);
      throw otherUser("the shm socket " + name);
    }
    return socket;
  }

  static VerbsException otherUser(String what) {
    return new VerbsException(
        Reason.UNAVAILABLE,
        "%s belongs to another user; shm needs both ends to run as one user, and this is user %s"
            .formatted(what, Integer.toUnsignedString(UID)));
  }

  static boolean isOwnUser(int socket) {
    return UnixSocket.peer(socket).uid() == UID && (UID != OVERFLOW_UID || mapsEveryUser());
  }

  /** In a user namespace, every user without a mapping appears as the overflow user. */
  private static boolean mapsEveryUser() {
    try (var map = new FileInputStream("/proc/self/uid_map")) {
      return new String(map.readAllBytes(), StandardCharsets.US_ASCII).contains("4294967295");
    } catch (IOException e) {
      return false;
    }
  }
}
