package io.proverb.linux;

import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The system calls in use, with their numbers on x86-64 and aarch64. All go through libc's {@code
 * syscall}, so there is little to link and no dependence on the libc's version.
 */
public enum Syscall {
  ACCEPT4(288, 242),
  BIND(49, 200),
  BPF(321, 280),

  CONNECT(42, 203),

  EPOLL_CREATE1(291, 20),
  EPOLL_CTL(233, 21),
  /** Only {@code epoll_pwait} exists on aarch64, where no signal mask is given. */
  EPOLL_WAIT(232, 22),
  EVENTFD2(290, 19),
  FALLOCATE(285, 47),
  FCHMOD(91, 52),
  FCNTL(72, 25),
  FLOCK(73, 32),
  FTRUNCATE(77, 46),
  FUTEX(202, 98),
  GETEUID(107, 175),
  GETSOCKOPT(55, 209),
  LISTEN(50, 201),
  LSEEK(8, 62),
  MADVISE(28, 233),
  MEMBARRIER(324, 283),
  MEMFD_CREATE(319, 279),
  MMAP(9, 222),
  MUNMAP(11, 215),
  OPENAT(257, 56),
  PRCTL(157, 167),
  READ(0, 63),
  RECVFROM(45, 207),
  RECVMSG(47, 212),
  SCHED_GETATTR(315, 275),
  SCHED_SETATTR(314, 274),
  SENDMSG(46, 211),
  SENDTO(44, 206),
  SHUTDOWN(48, 210),
  SOCKET(41, 198),
  SOCKETPAIR(53, 199),
  WRITE(1, 64);

  public static final boolean X86_64 = "amd64".equals(System.getProperty("os.arch"));
  public static final int O_CLOEXEC = 0x80000;
  public static final int O_NONBLOCK = 0x800;

  /** Found at the first call, so that {@link #isKnown} can be asked anywhere. */
  private static final class Libc {
    static final MemorySegment SYSCALL = Native.function("syscall");
    static final MemorySegment CLOSE = Native.function("close");
  }

  private final int x86;
  private final int arm;

  Syscall(int x86, int arm) {
    this.x86 = x86;
    this.arm = arm;
  }

  /** Whether these are the calls of a system, given its {@code os.name} and {@code os.arch}. */
  public static boolean isKnown(@Nullable String system, @Nullable String architecture) {
    return "Linux".equals(system)
        && ("amd64".equals(architecture) || "aarch64".equals(architecture));
  }

  /** The size of a page, which varies on aarch64. */
  public static int pageSize() {
    return (int) Native.quick(Native.function("getpagesize"), 0, 0, 0, 0, 0, 0, 0);
  }

  /** Makes the call, again if a signal interrupts it. Returns the result, or errno negated. */
  public long call(long... arguments) {
    long[] all = new long[arguments.length + 1];
    all[0] = number();
    System.arraycopy(arguments, 0, all, 1, arguments.length);
    while (true) {
      Native.Result result = Native.call(Libc.SYSCALL, all);
      if (result.value() != -1) {
        return result.value();
      }
      if (result.errno() != Errno.EINTR) {
        return -result.errno();
      }
    }
  }

  /** Makes the call, and on failure throws an exception that says "cannot {@code action}". */
  public long require(String action, long... arguments) throws VerbsException {
    long result = call(arguments);
    if (result < 0) {
      throw Errno.failure(action, result);
    }
    return result;
  }

  /**
   * Makes the call without allocating, and returns -1 for any failure. A call that has more than
   * four arguments gets zeros for the rest.
   */
  public long quick(long a, long b, long c, long d) {
    return Native.quick(Libc.SYSCALL, number(), a, b, c, d, 0, 0);
  }

  /** As {@link #quick}. Returns whether it succeeded. */
  public boolean attempt(long a, long b, long c, long d) {
    return quick(a, b, c, d) != -1;
  }

  private long number() {
    return X86_64 ? x86 : arm;
  }

  /** Closes descriptors, passing over negative ones. It works on any architecture. */
  public static void close(int... descriptors) {
    for (int descriptor : descriptors) {
      if (descriptor >= 0) {
        Native.quick(Libc.CLOSE, descriptor, 0, 0, 0, 0, 0, 0);
      }
    }
  }
}
