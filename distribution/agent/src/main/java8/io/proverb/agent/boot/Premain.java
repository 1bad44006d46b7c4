package io.proverb.agent.boot;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.util.regex.Pattern;

/** The agent's entry point. It runs on Java 8 and later, and decides what a failure means. */
public final class Premain {
  private static final int NEEDED_JAVA = 25;
  private static final int FAILED = 1;
  private static final int BAD_USAGE = 2;

  private static String first;

  private Premain() {}

  /** Called by the JVM, once for each time that the agent is named. */
  public static void premain(String argument, Instrumentation instrumentation) {
    String profile = argument == null ? "" : argument.trim();
    if (first != null) {
      if (!profile.isEmpty() && !profile.equals(first)) {
        giveUp(profile, "the agent was named twice", "the first profile counts");
      }
      return;
    }
    first = profile;
    String version = System.getProperty("java.specification.version");
    if (version.startsWith("1.") || Integer.parseInt(version) < NEEDED_JAVA) {
      giveUp(profile, "the agent needs Java " + NEEDED_JAVA + ", and this is " + version);
      return;
    }
    try {
      Class.forName("io.proverb.agent.boot.Isolation")
          .getMethod("start", String.class, Instrumentation.class)
          .invoke(null, profile, instrumentation);
    } catch (ReflectiveOperationException | LinkageError e) {
      Throwable cause = e;
      while (cause instanceof InvocationTargetException) {
        cause = cause.getCause();
      }
      if (cause instanceof IllegalArgumentException) {
        print(cause.getMessage());
        System.exit(BAD_USAGE);
      }
      giveUp(profile, "the agent cannot start: " + cause);
    }
  }

  private static void giveUp(String profile, String cause) {
    giveUp(profile, cause, "the program runs on TCP");
  }

  private static void giveUp(String profile, String cause, String outcome) {
    boolean required = Pattern.compile("(?i)[?&]fallback=false(&|$)").matcher(profile).find();
    print(cause + "; " + (required ? "stopping, since fallback=false" : outcome));
    if (required) {
      System.exit(FAILED);
    }
  }

  private static void print(String line) {
    System.err.println("proverb: " + line.replaceAll("\\p{Cc}", "?"));
  }
}
