package io.proverb.agent;

import java.io.PrintStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/** Logs to the process's standard error, and reads none of the program's logging configuration. */
public final class AgentLog implements SLF4JServiceProvider {
  private static volatile Level threshold = Level.WARN;

  private final Logger logger = new Lines();

  /** For {@link ServiceLoader}. */
  public AgentLog() {}

  /** Binds SLF4J, which would otherwise look here for a provider that the program named. */
  static void start(String level) {
    threshold = Level.valueOf(level.toUpperCase(Locale.ROOT));
    String named = System.clearProperty(LoggerFactory.PROVIDER_PROPERTY_KEY);
    try {
      var _ = LoggerFactory.getILoggerFactory();
    } finally {
      if (named != null) {
        System.setProperty(LoggerFactory.PROVIDER_PROPERTY_KEY, named);
      }
    }
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return _ -> logger;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  private static final class Lines extends LegacyAbstractLogger {
    /** The stream at start-up: one that the program puts in its place may write to a socket. */
    private final PrintStream out = System.err;

    private static boolean shows(Level level) {
      return level.toInt() >= threshold.toInt();
    }

    @Override
    public boolean isTraceEnabled() {
      return shows(Level.TRACE);
    }

    @Override
    public boolean isDebugEnabled() {
      return shows(Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
      return shows(Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
      return shows(Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
      return shows(Level.ERROR);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      String text = MessageFormatter.basicArrayFormat(pattern, arguments);
      out.println("proverb: " + text.replaceAll("\\p{Cc}", "?"));
      if (cause != null) {
        cause.printStackTrace(out);
      }
    }
  }
}
