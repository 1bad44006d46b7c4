package io.proverb.shm.ring;

import io.proverb.linux.Syscall;
import java.util.concurrent.locks.LockSupport;

/**
 * A memory fence on another process's behalf. It lets the rare side of a handshake pay for both, so
 * that the frequent side needs no fence.
 */
public final class Membarrier {
  private static final int QUERY = 0;
  private static final int GLOBAL_EXPEDITED = 2;
  private static final int REGISTER_GLOBAL_EXPEDITED = 4;

  private static volatile boolean registered;
  private static boolean registering;

  private Membarrier() {}

  /** Whether this process can {@link #issue} one. */
  public static boolean isAvailable() {
    long commands = Syscall.MEMBARRIER.call(QUERY);
    return commands > 0 && (commands & GLOBAL_EXPEDITED) != 0;
  }

  /** Makes this process subject to others' barriers. Takes some milliseconds the first time. */
  static void register() {
    registered = Syscall.MEMBARRIER.call(REGISTER_GLOBAL_EXPEDITED) == 0;
  }

  /** Registers once, on a thread that then ends, so that the first connection need not wait. */
  public static synchronized void registerSoon() {
    if (!registering) {
      registering = true;
      Thread.ofPlatform()
          .name("proverb-shm-membarrier")
          .daemon()
          .inheritInheritableThreadLocals(false)
          .start(Membarrier::register);
    }
  }

  static boolean isRegistered() {
    return registered;
  }

  /** Returns once every running thread of every registered process has passed a full fence. */
  public static void issue() {
    if (!Syscall.MEMBARRIER.attempt(GLOBAL_EXPEDITED, 0, 0, 0)) {
      // The kernel was short of memory. A store leaves its core far sooner than this.
      LockSupport.parkNanos(1_000_000);
    }
  }
}
