package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * The system calls in use, with their numbers on x86-64 and aarch64. All go through libc's {@code
 * syscall}, so there is little to link and no dependence on the libc's version.
 */
enum Syscall {
  ACCEPT4(288, 242),
  BIND(49, 200),
  CLOSE(3, 57),
  CONNECT(42, 203),
  EPOLL_CREATE1(291, 20),
  EPOLL_CTL(233, 21),
  EPOLL_PWAIT(281, 22),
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
  RECVMSG(47, 212),
  SENDMSG(46, 211),
  SENDTO(44, 206),
  SHUTDOWN(48, 210),
  SOCKET(41, 198),
  WRITE(1, 64);

  static final boolean X86_64 = "amd64".equals(System.getProperty("os.arch"));
  static final int O_CLOEXEC = 0x80000;
  static final int O_NONBLOCK = 0x800;

  private static final MethodHandle WITH_ERRNO =
      link(Linker.Option.firstVariadicArg(1), Linker.Option.captureCallState("errno"));
  // Capturing errno allocates until the call is compiled.
  private static final MethodHandle WITHOUT_ERRNO = link(Linker.Option.firstVariadicArg(1));

  private final int x86;
  private final int arm;

  Syscall(int x86, int arm) {
    this.x86 = x86;
    this.arm = arm;
  }

  @SuppressWarnings("restricted")
  private static MethodHandle link(Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow("syscall"),
        FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
        options);
  }

  /** The size of a page, which varies on aarch64. */
  @SuppressWarnings("restricted")
  static int pageSize() {
    if (X86_64) {
      return 4096;
    }
    Linker linker = Linker.nativeLinker();
    MemorySegment function = linker.defaultLookup().findOrThrow("getpagesize");
    try {
      return (int) linker.downcallHandle(function, FunctionDescriptor.of(JAVA_INT)).invokeExact();
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call getpagesize", e);
    }
  }

  /** Makes the call, again if a signal interrupts it. Returns the result, or errno negated. */
  long call(long... arguments) {
    long[] a = Arrays.copyOf(arguments, 6);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
      while (true) {
        long result = invoke(state, a);
        if (result != -1) {
          return result;
        }
        int errno = state.get(JAVA_INT, 0);
        if (errno != Errno.EINTR) {
          return -errno;
        }
      }
    }
  }

  /** Makes the call, and on failure throws an exception that says "cannot {@code action}". */
  long require(String action, long... arguments) throws VerbsException {
    long result = call(arguments);
    if (result < 0) {
      throw Errno.failure(action, result);
    }
    return result;
  }

  /** Makes the call without allocating. Returns whether it succeeded. */
  boolean attempt(long a, long b, long c, long d) {
    try {
      return (long) WITHOUT_ERRNO.invokeExact(number(), a, b, c, d, 0L, 0L) != -1;
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private long invoke(MemorySegment state, long[] a) {
    try {
      return (long) WITH_ERRNO.invokeExact(state, number(), a[0], a[1], a[2], a[3], a[4], a[5]);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private long number() {
    return X86_64 ? x86 : arm;
  }

  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }

  /** Closes descriptors, passing over negative ones. */
  static void close(int... descriptors) {
    for (int descriptor : descriptors) {
      if (descriptor >= 0) {
        CLOSE.attempt(descriptor, 0, 0, 0);
      }
    }
  }
}
