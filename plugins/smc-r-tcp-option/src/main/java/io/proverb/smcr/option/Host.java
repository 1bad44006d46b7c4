package io.proverb.smcr.option;

import io.proverb.linux.Syscall;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells from settings and {@code /proc} alone whether the program may be loaded, and where.
 *
 * @param self this process's directory in {@code /proc}
 * @param properties looks up a system property
 * @param environment looks up an environment variable
 */
record Host(
    Path self,
    Function<String, @Nullable String> properties,
    Function<String, @Nullable String> environment) {
  private static final String PROPERTY = "proverb.tcp-option";
  private static final String VARIABLE = "PROVERB_TCP_OPTION";
  private static final long CAP_NET_ADMIN = 1L << 12;
  private static final long CAP_SYS_ADMIN = 1L << 21;
  private static final long CAP_BPF = 1L << 39;

  static Host current() {
    return new Host(Path.of("/proc/self"), System::getProperty, System::getenv);
  }

  /** What stands in the way, and what to do about it. */
  Optional<String> problem() {
    return switchedOff().or(this::unfit).map(why -> "the SMC TCP option " + why);
  }

  private Optional<String> switchedOff() {
    String source = properties.apply(PROPERTY) != null ? PROPERTY : VARIABLE;
    String value = source.equals(PROPERTY) ? properties.apply(source) : environment.apply(source);
    if (value == null || value.isBlank() || value.strip().equalsIgnoreCase("auto")) {
      return Optional.empty();
    }
    String remedy = value.strip().equalsIgnoreCase("off") ? "" : ", which is neither auto nor off";
    return Optional.of(
        "is switched off by " + source + "=" + value.strip() + remedy + "; set it to auto");
  }

  private Optional<String> unfit() {
    if (!Syscall.isKnown(properties.apply("os.name"), properties.apply("os.arch"))) {
      return Optional.of("needs Linux on x86-64 or AArch64; use discovery=assume on both ends");
    }
    try {
      List<String> missing = missingCapabilities();
      if (!missing.isEmpty()) {
        return Optional.of(
            "needs "
                + String.join(" and ", missing)
                + "; grant that to this process, or use discovery=assume on both ends");
      }
      if (isInUserNamespace()) {
        return Optional.of(
            "needs capabilities outside this user namespace; use discovery=assume on both ends");
      }
      cgroup();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("is unavailable: " + e.getMessage());
    }
  }

  private List<String> missingCapabilities() throws IOException {
    long held = Long.parseUnsignedLong(field("status", "CapEff:").orElse("0").strip(), 16);
    List<String> missing = new ArrayList<>();
    if ((held & (CAP_BPF | CAP_SYS_ADMIN)) == 0) {
      missing.add("CAP_BPF");
    }
    if ((held & (CAP_NET_ADMIN | CAP_SYS_ADMIN)) == 0) {
      missing.add("CAP_NET_ADMIN");
    }
    return missing;
  }

  private boolean isInUserNamespace() throws IOException {
    return Files.exists(self.resolve("uid_map"))
        && lines("uid_map").stream().noneMatch(line -> line.matches("\\s*0\\s+0\\s+4294967295"));
  }

  /** The directory of this process's version 2 cgroup. */
  Path cgroup() throws IOException {
    Optional<Path> own = field("cgroup", "0::").map(Path::of);
    for (String mount : lines("mountinfo")) {
      if (own.isPresent() && mount.contains(" - cgroup2 ")) {
        String[] fields = mount.split(" ", -1);
        Path root = Path.of(fields[3].translateEscapes());
        if (own.get().startsWith(root)) {
          return Path.of(fields[4].translateEscapes()).resolve(root.relativize(own.get()));
        }
      }
    }
    throw new IOException(
        "no cgroup v2 mount shows this process; run 'mount -t cgroup2 none DIRECTORY'");
  }

  private Optional<String> field(String file, String prefix) throws IOException {
    return lines(file).stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .findFirst();
  }

  private List<String> lines(String file) throws IOException {
    return new String(Files.readAllBytes(self.resolve(file)), StandardCharsets.UTF_8)
        .lines()
        .toList();
  }
}
