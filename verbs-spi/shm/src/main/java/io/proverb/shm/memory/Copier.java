package io.proverb.shm.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.proverb.linux.Native;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Copies between a local segment and a peer's heap. Long copies go through the C library, which is
 * quicker than the JVM at writing lines that another core has read.
 */
public final class Copier {
  private static final int LONG_COPY = 4096;

  /** The C function ignores a fourth argument, for which the linker keeps the segment alive. */
  @SuppressWarnings("restricted")
  private static final MethodHandle MEMMOVE =
      Linker.nativeLinker()
          .downcallHandle(
              Native.function("memmove"),
              FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS),
              Linker.Option.critical(false));

  private Copier() {}

  /** The caller has checked that {@code length} bytes at {@code remote} are the peer's to fill. */
  public static void toPeer(MemorySegment local, long offset, long remote, int length) {
    if (suitsLibrary(local, length)) {
      move(remote, addressOf(local, offset, length), length, local);
    } else {
      MemorySegment.copy(local, JAVA_BYTE, offset, Raw.ALL, JAVA_BYTE, remote, length);
    }
  }

  /** The other way, into registered memory. */
  public static void fromPeer(long remote, MemorySegment local, long offset, int length) {
    if (suitsLibrary(local, length)) {
      move(addressOf(local, offset, length), remote, length, local);
    } else {
      MemorySegment.copy(Raw.ALL, JAVA_BYTE, remote, local, JAVA_BYTE, offset, length);
    }
  }

  /** A mapped file can be cut short, and only the JVM's own copy survives that. */
  private static boolean suitsLibrary(MemorySegment local, int length) {
    return length >= LONG_COPY && local.isNative() && !local.isMapped();
  }

  private static long addressOf(MemorySegment local, long offset, int length) {
    return local.address() + Objects.checkFromIndexSize(offset, length, local.byteSize());
  }

  private static void move(long to, long from, long length, MemorySegment keptAlive) {
    try {
      MEMMOVE.invokeExact(to, from, length, keptAlive);
    } catch (Throwable e) {
      throw Native.unchecked(e);
    }
  }
}
