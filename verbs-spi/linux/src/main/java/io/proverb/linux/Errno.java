package io.proverb.linux;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Linux error numbers, and what to tell the user about them. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EINTR = 4;
  public static final int EBADF = 9;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;
  public static final int EACCES = 13;
  public static final int ENOTDIR = 20;
  public static final int ENFILE = 23;
  public static final int EMFILE = 24;
  public static final int EFBIG = 27;
  public static final int ENOSPC = 28;
  public static final int EROFS = 30;
  public static final int EPIPE = 32;
  public static final int ENOSYS = 38;
  public static final int EADDRINUSE = 98;
  public static final int ECONNRESET = 104;
  public static final int ENOBUFS = 105;
  public static final int ETOOMANYREFS = 109;
  public static final int ECONNREFUSED = 111;

  private static final int MAX_TEXT_BYTES = 255;

  private Errno() {}

  /** The C library's words for an error. */
  public static String text(int errno) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment copy = arena.allocate(MAX_TEXT_BYTES + 1);
      long text = Native.call(Native.function("strerror"), errno).value();
      Native.call(Native.function("strncpy"), copy.address(), text, MAX_TEXT_BYTES);
      return copy.getString(0);
    }
  }

  /** The exception for a system call's negative result. */
  public static VerbsException failure(String action, long result) {
    int errno = (int) -result;
    Reason reason =
        switch (errno) {
          case EMFILE, ENFILE, ETOOMANYREFS, ENOMEM, ENOSPC, ENOBUFS, EFBIG -> Reason.NO_RESOURCES;
          case EAGAIN -> Reason.TIMED_OUT;
          case EPERM, EACCES, EROFS, ENOENT, ENOTDIR, ENOSYS -> Reason.UNAVAILABLE;
          case EPIPE, ECONNRESET -> Reason.DISCONNECTED;
          default -> Reason.DEVICE_FAILURE;
        };
    return new VerbsException(reason, "cannot " + action + ": " + explain(errno));
  }

  private static String explain(int errno) {
    return switch (errno) {
      case EMFILE, ENFILE, ETOOMANYREFS -> "too many open files; raise the limit (ulimit -n)";
      case ENOMEM, ENOSPC, ENOBUFS ->
          "out of memory or address space; free some, or raise the limit (cgroup, ulimit -v)";
      case EFBIG -> "over the file size limit; raise it (ulimit -f)";
      case EAGAIN -> "the peer has too many calls waiting; try again";
      case EPERM, EACCES -> "permission denied";
      case EROFS -> "the file system is read-only";
      case ENOENT, ENOTDIR -> "no such directory";
      case ENOSYS -> "the kernel or its sandbox lacks the system call";
      case EPIPE, ECONNRESET -> "the peer has gone";
      default -> text(errno);
    };
  }
}
