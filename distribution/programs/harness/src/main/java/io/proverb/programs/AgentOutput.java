package io.proverb.programs;

import java.util.List;
import java.util.regex.Pattern;

/** Reads what the agent printed under {@code log=info}: a line for each connection or bypass. */
public final class AgentOutput {
  private static final Pattern LINE =
      Pattern.compile(
          "(?m)^proverb: (?:\\S+:\\d+ with \\S+:\\d+: (.*)|(a socket bypassed.*|.*: excluded))$");

  private AgentOutput() {}

  /** The path of each connection, and the line of each socket that the agent did not take. */
  public static List<String> paths(String output) {
    return LINE.matcher(output)
        .results()
        .map(line -> line.group(line.group(1) == null ? 2 : 1))
        .toList();
  }

  /** Asserts that there were connections, and that each was SMC-R over {@code provider}. */
  public static void assertAllOver(String provider, String output) {
    assertAll("smc-r v\\S+ over " + provider + ".*", output);
  }

  /** Asserts that there were connections, and that each one's path matches. */
  public static void assertAll(String regex, String output) {
    List<String> paths = paths(output);
    if (paths.isEmpty() || !paths.stream().allMatch(Pattern.compile(regex).asMatchPredicate())) {
      throw new AssertionError("not all paths are " + regex + ": " + paths);
    }
  }
}
