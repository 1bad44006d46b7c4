package io.proverb.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.NetworkChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;

/**
 * Finds a channel's file descriptor, which no public API gives. The channel sets a socket option to
 * one random value after another, and its descriptor is the one that shows them all. Other threads'
 * descriptors are only read, so they may come and go meanwhile.
 */
public final class Descriptors {
  private static final int MAX_KEEPIDLE = 32767;
  private static final int ROUNDS = 4;

  private static final int IPPROTO_TCP = 6;
  private static final int TCP_KEEPIDLE = 4;

  // By name, because adapters also run where the numbers of system calls are not known.
  private static final MemorySegment EVENTFD = Native.function("eventfd");
  private static final MemorySegment GETSOCKOPT = Native.function("getsockopt");

  private Descriptors() {}

  /** The descriptor that the kernel will hand out next, unless another thread gets in between. */
  public static int next() throws IOException {
    int probe = Native.require("open a descriptor", EVENTFD, 0, Syscall.O_CLOEXEC);
    Syscall.close(probe);
    return probe;
  }

  /** The descriptor of a TCP channel that no other thread uses yet. */
  public static int find(NetworkChannel channel, int likely) throws IOException {
    int usual = channel.getOption(ExtendedSocketOptions.TCP_KEEPIDLE);
    int[] found = narrow(channel, new int[] {likely});
    if (found.length == 0) {
      try (Stream<Path> all = Files.list(Path.of("/proc/self/fd"))) {
        found =
            narrow(
                channel,
                all.mapToInt(link -> Integer.parseInt(link.getFileName().toString())).toArray());
      }
    }
    channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, usual);
    if (found.length == 0) {
      throw new IOException("cannot find the descriptor of a new socket in /proc/self/fd");
    }
    return found[0];
  }

  private static int[] narrow(NetworkChannel channel, int[] candidates) throws IOException {
    int[] left = candidates;
    for (int round = 0; round < ROUNDS && left.length > 0; round++) {
      int tag = 1 + ThreadLocalRandom.current().nextInt(MAX_KEEPIDLE);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, tag);
      left = Arrays.stream(left).filter(candidate -> keepIdle(candidate) == tag).toArray();
    }
    return left;
  }

  /** A descriptor's TCP_KEEPIDLE, or 0 if it is not a TCP socket. */
  static int keepIdle(int descriptor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(JAVA_INT);
      MemorySegment length = arena.allocateFrom(JAVA_INT, Integer.BYTES);
      Native.call(
          GETSOCKOPT, descriptor, IPPROTO_TCP, TCP_KEEPIDLE, value.address(), length.address());
      return value.get(JAVA_INT, 0);
    }
  }
}
