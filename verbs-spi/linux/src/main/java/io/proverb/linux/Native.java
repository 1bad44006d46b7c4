package io.proverb.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Calls C functions whose arguments are integers and pointers. 64-bit Linux passes those alike for
 * every function, variadic or not, so two method handles serve them all and linking is quick.
 */
public final class Native {
  private static final int MAX_ARGUMENTS = 7;
  private static @Nullable Links links;

  /** Makes method handles with the native access of the module that implements it. */
  public interface Downcalls {
    /** As {@link Linker#downcallHandle(FunctionDescriptor, Linker.Option...)}. */
    MethodHandle link(FunctionDescriptor type, Linker.Option... options);
  }

  /** What a function returned, and {@code errno} just after. */
  public record Result(long value, int errno) {}

  private record Links(MethodHandle quick, MethodHandle withErrno) {}

  /** Constants, which the compiler turns into direct calls. */
  private static final class Linked {
    @SuppressWarnings("restricted")
    static final Links LINKS = links(Linker.nativeLinker()::downcallHandle);

    static final long ERRNO =
        Linker.Option.captureStateLayout()
            .byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  }

  private Native() {}

  /**
   * Links on behalf of a module, so that users grant native access to it and not to this one.
   *
   * @param module its name, for the remedy
   * @param downcalls {@code Linker.nativeLinker()::downcallHandle}, written in that module
   * @throws VerbsException {@code UNAVAILABLE} if the JVM denies it native access
   */
  public static void link(String module, Downcalls downcalls) throws VerbsException {
    try {
      // Also when another module has linked: its access is not this one's.
      remember(linkWith(downcalls));
    } catch (IllegalCallerException e) {
      throw new VerbsException(
          Reason.UNAVAILABLE,
          "the JVM denies native access; start it with --enable-native-access=ALL-UNNAMED, or ="
              + module
              + " on the module path",
          e);
    }
    loadLibc();
  }

  /** The JDK opens a library to find the C functions, and never tries again if that fails. */
  private static void loadLibc() throws VerbsException {
    try (var _ = new FileInputStream("/dev/null")) {
      function("syscall");
    } catch (IOException | NoSuchElementException e) {
      throw new VerbsException(
          Reason.NO_RESOURCES,
          "cannot link the C library: "
              + e.getMessage()
              + "; check the limit on open files (ulimit -n)",
          e);
    }
  }

  private static synchronized void remember(Links made) {
    links = made;
  }

  private static synchronized Links links(Downcalls own) {
    return links != null ? links : linkWith(own);
  }

  private static Links linkWith(Downcalls downcalls) {
    MemoryLayout[] arguments = new MemoryLayout[MAX_ARGUMENTS];
    Arrays.fill(arguments, JAVA_LONG);
    Linker.Option variadic = Linker.Option.firstVariadicArg(1);
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_LONG, arguments);
    return new Links(
        downcalls.link(type, variadic),
        downcalls.link(type, variadic, Linker.Option.captureCallState("errno")));
  }

  /** A function of the C library. */
  public static MemorySegment function(String name) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(name);
  }

  /** Calls a function without allocating, and so without {@code errno}. Cast an {@code int}. */
  public static long quick(
      MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
    try {
      return (long) Linked.LINKS.quick.invokeExact(function, a, b, c, d, e, f, g);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Calls a function with up to seven arguments. */
  public static Result call(MemorySegment function, long... arguments) {
    long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
      long value =
          (long)
              Linked.LINKS.withErrno.invokeExact(
                  function, state, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
      return new Result(value, state.get(JAVA_INT, Linked.ERRNO));
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Calls a function that returns an {@code int}, and for -1 throws "cannot {@code action}". */
  static int require(String action, MemorySegment function, long... arguments)
      throws VerbsException {
    Result result = call(function, arguments);
    if ((int) result.value() == -1) {
      throw Errno.failure(action, -result.errno());
    }
    return (int) result.value();
  }

  /** What to throw for a method handle's exception, which is never a checked one. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
