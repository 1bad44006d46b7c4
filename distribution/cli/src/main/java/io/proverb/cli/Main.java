package io.proverb.cli;

import io.proverb.settings.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The entry point: chooses the command, and turns its failure into a line and a status. */
@Command(
    name = "proverb",
    description = "SMB Direct and SMC-R for Java, over shared memory, iWARP or RDMA adapters.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "%nA URI is smbdirect://HOST[:PORT], smc-r://HOST:PORT or tcp://HOST:PORT, with any settings"
          + " after it, as in ?provider=shm&credits=16. 'proverb help settings' lists them.",
      "Exit status: 0 done, 1 failed, 2 bad usage."
    },
    subcommands = {
      DemoCommand.class,
      SendCommand.class,
      ReceiveCommand.class,
      EchoCommand.class,
      PerfCommand.class,
      DevicesCommand.class,
      ExecCommand.class,
      ForwardCommand.class,
      GatewayCommand.class,
      StatCommand.class
    })
public final class Main {
  private static final String LOGGER = "org.slf4j.simpleLogger.";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  /** Runs one command and exits. */
  public static void main(String[] args) {
    shortenLogLines();
    System.exit(commandLine().execute(args));
  }

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Log each connection and decision.")
  void verbose(boolean on) {
    if (on) {
      System.setProperty(LOGGER + "defaultLogLevel", "debug");
    }
  }

  static void shortenLogLines() {
    System.getProperties().putIfAbsent(LOGGER + "showThreadName", "false");
    System.getProperties().putIfAbsent(LOGGER + "showLogName", "false");
  }

  static CommandLine commandLine() {
    var line = new CommandLine(new Main());
    ServiceLoader.load(Subcommand.class).forEach(line::addSubcommand);
    if (!line.getSubcommands().containsKey("run")) {
      line.addSubcommand(new CommandLine(new AbsentRun()).setUnmatchedArgumentsAllowed(true));
    }
    line.addSubcommand(new HelpCommand());
    line.getCommandSpec().version("proverb " + Main.class.getPackage().getImplementationVersion());
    return line.setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .registerConverter(Duration.class, Main::parseTime)
        .setParameterExceptionHandler((e, args) -> reportUsage(e))
        .setExecutionExceptionHandler((e, command, parsed) -> report(e));
  }

  /**
   * Keeps {@code run} in the help where the runtime's jars, which bring the command, are absent.
   */
  @Command(name = "run", description = "Run the Felix runtime, watching DIR/deploy and DIR/etc.")
  private static final class AbsentRun implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
      throw new IOException(
          "the runtime is not on this class path; put 'run' first, right after ./proverb or bin/proverb");
    }
  }

  private static Duration parseTime(String text) {
    return Units.parseDuration(text)
        .filter(Duration::isPositive)
        .orElseThrow(
            () -> new TypeConversionException("'" + text + "' is not a time such as 500ms or 2s"));
  }

  private static int reportUsage(ParameterException e) {
    System.err.println("proverb: " + Text.describe(e));
    System.err.println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  /** Prints an expected failure. Any other is a bug, and keeps its stack trace. */
  static int report(Exception e) throws Exception {
    boolean usage = e instanceof IllegalArgumentException;
    if (!usage && !(e instanceof IOException)) {
      throw e;
    }
    System.err.println("proverb: " + Text.describe(e));
    return usage ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
