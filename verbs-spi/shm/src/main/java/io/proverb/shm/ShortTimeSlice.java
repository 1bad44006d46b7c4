package io.proverb.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.proverb.linux.Syscall;
import io.proverb.verbs.WakeUpBoost;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Gives a thread the shortest time slice while it sleeps. From Linux 6.12 on, such a thread does
 * not wait for the slice of a running one to end. Its share of the processor stays the same.
 */
enum ShortTimeSlice implements WakeUpBoost {
  INSTANCE;

  private static final long SHORTEST_NS = 100_000;
  private static final int PR_GET_SECCOMP = 21;
  private static final int SCHED_OTHER = 0;

  // The first version of struct sched_attr, and behind it the slice to go back to.
  private static final int POLICY = 4;
  private static final int RUNTIME = 24;
  private static final int ATTRIBUTE_BYTES = 48;
  private static final int FORMER_SLICE = ATTRIBUTE_BYTES;

  private static final ThreadLocal<MemorySegment> ATTRIBUTES =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(FORMER_SLICE + Long.BYTES, Long.BYTES));

  /** Empty under a seccomp filter, since systemd's {@code ~@resources} kills for these calls. */
  static Optional<WakeUpBoost> ifAllowed() {
    return isFiltered() ? Optional.empty() : Optional.of(INSTANCE);
  }

  private static boolean isFiltered() {
    return Syscall.PRCTL.quick(PR_GET_SECCOMP, 0, 0, 0) > 0;
  }

  @Override
  public void begin() {
    MemorySegment attributes = ATTRIBUTES.get();
    long formerNs = readSlice(attributes);
    boolean shortened = formerNs > SHORTEST_NS && writeSlice(attributes, SHORTEST_NS);
    attributes.set(JAVA_LONG, FORMER_SLICE, shortened ? formerNs : 0);
  }

  @Override
  public void end() {
    MemorySegment attributes = ATTRIBUTES.get();
    long formerNs = attributes.get(JAVA_LONG, FORMER_SLICE);
    // Read again, since the thread's niceness or policy may have been changed while it slept.
    if (formerNs != 0 && readSlice(attributes) == SHORTEST_NS) {
      writeSlice(attributes, formerNs);
    }
  }

  /** The current thread's slice, or 0 under another policy or an older kernel. */
  private static long readSlice(MemorySegment attributes) {
    return Syscall.SCHED_GETATTR.attempt(0, attributes.address(), ATTRIBUTE_BYTES, 0)
            && attributes.get(JAVA_INT, POLICY) == SCHED_OTHER
        ? attributes.get(JAVA_LONG, RUNTIME)
        : 0;
  }

  private static boolean writeSlice(MemorySegment attributes, long sliceNs) {
    attributes.set(JAVA_LONG, RUNTIME, sliceNs);
    return Syscall.SCHED_SETATTR.attempt(0, attributes.address(), 0, 0);
  }
}
