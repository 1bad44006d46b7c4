package io.proverb.core.resource;

import io.proverb.settings.Units;
import io.proverb.verbs.Device;
import io.proverb.verbs.VerbsException;
import java.util.function.LongSupplier;

/**
 * The registered memory of one instance. Two limits apply: the {@code memory-budget} setting, and
 * for devices that pin their memory, the process's memlock limit. Thread-safe.
 */
public final class MemoryBudget {
  /**
   * A newcomer is offered at most this fraction of what is left, so that many more fit after it.
   */
  private static final int MIN_SHARES = 16;

  private static final long PAGE = 4096;

  private final LongSupplier sizer;
  private long limitBytes;
  private long usedBytes;
  private long pinnedBytes;
  private int regions;

  /** Makes an unused budget, whose {@code size} is asked for once, when first needed. */
  public MemoryBudget(LongSupplier size) {
    this.sizer = size;
  }

  /** The bytes in use. */
  public synchronized long used() {
    return usedBytes;
  }

  /** The bytes allowed. */
  public synchronized long limit() {
    if (limitBytes == 0) {
      limitBytes = sizer.getAsLong();
    }
    return limitBytes;
  }

  synchronized long allowance(Device device) {
    long left = limit() - usedBytes;
    if (pins(device)) {
      long memlock = device.limits().lockedBytes();
      left = Math.min(left, memlock - memlock / 8 - pinnedBytes); // An eighth is kept for queues.
    }
    return Math.max(0, left) / Math.max(MIN_SHARES, regions / 2);
  }

  synchronized void charge(Device device, long size) throws VerbsException {
    chargePages(device, wholePages(size));
    regions++;
  }

  synchronized void chargePages(Device device, long bytes) throws VerbsException {
    if (bytes > limit() - usedBytes) {
      throw refusal(device, bytes, usedBytes, "memory-budget", limit(), "raise that setting");
    }
    if (pins(device) && bytes > device.limits().lockedBytes() - pinnedBytes) {
      throw refusal(
          device,
          bytes,
          pinnedBytes,
          "memlock limit",
          device.limits().lockedBytes(),
          "raise it with ulimit -l, or LimitMEMLOCK under systemd");
    }
    book(device, bytes);
  }

  synchronized void refund(Device device, long size) {
    refundPages(device, wholePages(size));
    regions--;
  }

  synchronized void refundPages(Device device, long bytes) {
    book(device, -bytes);
  }

  private void book(Device device, long bytes) {
    usedBytes += bytes;
    pinnedBytes += pins(device) ? bytes : 0;
  }

  private static boolean pins(Device device) {
    return device.limits().lockedBytes() != Long.MAX_VALUE;
  }

  static long wholePages(long size) {
    return Math.ceilDiv(Math.min(size, Long.MAX_VALUE / 2), PAGE) * PAGE;
  }

  private static VerbsException refusal(
      Device device, long need, long used, String limitName, long limit, String remedy) {
    return new VerbsException(
        VerbsException.Reason.NO_RESOURCES,
        "cannot register %s on %s: the %s is %s and %s is in use; %s"
            .formatted(
                Units.formatSize(need),
                device.name(),
                limitName,
                Units.formatSize(limit),
                Units.formatSize(used),
                remedy));
  }
}
