package io.proverb.shm.control;

import io.proverb.linux.Errno;
import io.proverb.linux.Syscall;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Abstract socket names. They belong to one network namespace and vanish with their process. */
final class AbstractNamespace extends SocketNamespace {
  private static String full(String name) {
    return "@proverb." + Integer.toUnsignedString(UID) + "." + name;
  }

  @Override
  public @Nullable Claim claim(String name) throws VerbsException {
    int socket = UnixSocket.listen(UnixSocket.SEQPACKET, full(name));
    if (socket == -Errno.EADDRINUSE) {
      return null;
    }
    if (socket < 0) {
      throw Errno.failure("listen on " + full(name), socket);
    }
    try {
      return new Claim(name, socket, UnixSocket.post(notice(name)));
    } catch (VerbsException e) {
      Syscall.close(socket);
      throw e;
    }
  }

  /** A name without the user in it, so that another user's caller can say why it finds nobody. */
  private static String notice(String name) {
    return "@proverb.notice." + name;
  }

  @Override
  boolean isTakenByAnotherUser(String name) throws VerbsException {
    int socket = UnixSocket.connect(UnixSocket.DGRAM, notice(name));
    Syscall.close(socket);
    // This user's own listener may have appeared since the call.
    return socket >= 0 && !isTaken(name);
  }

  @Override
  public boolean isTaken(String name) throws VerbsException {
    return UnixSocket.isBound(full(name));
  }

  @Override
  int connect(String name) throws VerbsException {
    return UnixSocket.connect(UnixSocket.SEQPACKET, full(name));
  }

  @Override
  String inThisNetwork(String name) {
    return name;
  }

  @Override
  List<String> inAnyNetwork(String name) {
    return List.of();
  }

  @Override
  void alias(Claim claim, List<String> names) {
    // No other network namespace can see an abstract name.
  }

  @Override
  public Optional<Path> directory() {
    return Optional.empty();
  }

  @Override
  public String describe() {
    return "in this network namespace; processes in separate containers need a shared directory,"
        + " named by the setting "
        + Rendezvous.DIRECTORY;
  }
}
