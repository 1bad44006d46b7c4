package io.proverb.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.proverb.verbs.WakeUpBoost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The oracle is the kernel's own account of the thread. Each test has a thread of its own. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShortTimeSliceTest {
  private static final Path THREAD = Path.of("/proc/thread-self");

  private static Optional<String> field(String name) throws IOException {
    return Files.readAllLines(THREAD.resolve("sched")).stream()
        .filter(line -> line.startsWith(name + " "))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findAny();
  }

  private static WakeUpBoost boost() throws IOException {
    Optional<WakeUpBoost> boost = ShortTimeSlice.ifAllowed();
    assumeTrue(boost.isPresent(), "this process is under a seccomp filter");
    String[] release = System.getProperty("os.version").split("\\D", 3);
    assumeTrue(
        100 * Integer.parseInt(release[0]) + Integer.parseInt(release[1]) >= 612
            && Files.exists(THREAD.resolve("sched"))
            && field("se.slice").isPresent(),
        "this kernel does not set and show a thread's time slice");
    return boost.get();
  }

  private static void runOnThisThread(String command) throws Exception {
    String id = Files.readSymbolicLink(THREAD).getFileName().toString();
    Process process = new ProcessBuilder((command + " " + id).split(" ", -1)).start();
    process.waitFor(20, TimeUnit.SECONDS);
    assertEquals(0, process.exitValue());
  }

  @Test
  void shouldShortenTheSliceUntilTheSleepEnds() throws Exception {
    WakeUpBoost boost = boost();
    Optional<String> before = field("se.slice");

    boost.begin();
    assertEquals(Optional.of("100000"), field("se.slice"));
    boost.end();

    assertEquals(before, field("se.slice"));
  }

  @Test
  void shouldKeepANicenessThatWasSetDuringTheSleep() throws Exception {
    WakeUpBoost boost = boost();
    Optional<String> before = field("se.slice");

    boost.begin();
    runOnThisThread("renice -n 19 -p");
    boost.end();

    assertEquals(List.of(before, Optional.of("139")), List.of(field("se.slice"), field("prio")));
  }

  @Test
  void shouldLeaveAThreadOfAnotherPolicyAlone() throws Exception {
    WakeUpBoost boost = boost();
    runOnThisThread("chrt --batch -p 0");
    Optional<String> before = field("se.slice");

    boost.begin();
    assertEquals(List.of(before, Optional.of("3")), List.of(field("se.slice"), field("policy")));
    boost.end();
  }
}
