package io.proverb.linux;

import io.proverb.settings.Units;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limit on pinned memory, which registered regions and an adapter's queues count against. */
public final class Memlock {
  private static final long CAP_IPC_LOCK = 1L << 14;

  private Memlock() {}

  /** The limit in bytes, or {@code Long.MAX_VALUE} if there is none or the process is exempt. */
  public static long limit() {
    // A capability held only in a user namespace does not lift the limit.
    if ((number("status", "CapEff:", 16, 0) & CAP_IPC_LOCK) != 0 && !isInUserNamespace()) {
      return Long.MAX_VALUE;
    }
    return number("limits", "Max locked memory", 10, Long.MAX_VALUE);
  }

  /** What to tell someone whose memory ran out. */
  public static String advice() {
    long limit = limit();
    if (limit == Long.MAX_VALUE) {
      return "there is no memlock limit, so the host or the device is out of resources: use fewer connections or smaller buffers";
    }
    return "%s is pinned and the memlock limit is %s: raise it with 'ulimit -l', LimitMEMLOCK= in systemd or --ulimit memlock= in Docker"
        .formatted(
            Units.formatSize(number("status", "VmPin:", 10, 0) * 1024), Units.formatSize(limit));
  }

  private static boolean isInUserNamespace() {
    String map = read("uid_map");
    return !map.isEmpty() && !map.contains("4294967295");
  }

  private static long number(String file, String label, int radix, long otherwise) {
    Matcher line = Pattern.compile(label + "\\s*(\\p{XDigit}+)\\b").matcher(read(file));
    return line.find() ? Long.parseUnsignedLong(line.group(1), radix) : otherwise;
  }

  private static String read(String file) {
    try (InputStream in = new FileInputStream("/proc/self/" + file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException withoutProc) {
      return "";
    }
  }
}
