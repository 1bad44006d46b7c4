package io.proverb.smcr.option;

import io.proverb.linux.Errno;
import io.proverb.linux.Native;
import io.proverb.linux.Syscall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** The system calls that this module makes. */
final class Kernel {
  private static final int AT_FDCWD = -100;

  /** An open file descriptor. */
  static final class Descriptor implements AutoCloseable {
    private final int number;
    private boolean kept;

    Descriptor(int number) {
      this.number = number;
    }

    int number() {
      return number;
    }

    /** Leaves it open until the process ends. */
    void keep() {
      kept = true;
    }

    @Override
    public void close() {
      if (!kept) {
        Syscall.close(number);
      }
    }
  }

  private Kernel() {}

  @SuppressWarnings("restricted")
  static void link() throws IOException {
    Native.link("io.proverb.smcr.option", Linker.nativeLinker()::downcallHandle);
  }

  static int bpf(String purpose, long command, MemorySegment attributes) throws IOException {
    return check(purpose, Syscall.BPF.call(command, attributes.address(), attributes.byteSize()));
  }

  static Descriptor open(Path path) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(path.toString()).address();
      return new Descriptor(
          check("open " + path, Syscall.OPENAT.call(AT_FDCWD, name, Syscall.O_CLOEXEC)));
    }
  }

  private static int check(String purpose, long result) throws IOException {
    if (result < 0) {
      throw new IOException("cannot " + purpose + " (" + Errno.text((int) -result) + ")");
    }
    return (int) result;
  }
}
