package io.proverb.cli;

import io.proverb.Proverb;
import io.proverb.agent.boot.Isolation;
import io.proverb.agent.profile.AgentProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Checks the arguments, and answers the launcher with the number of words in the command and the
 * JVM options. The launcher then becomes the command, so no process stands between it and its
 * caller.
 */
@Command(
    name = "exec",
    description = "Run a command, and put the TCP sockets of every JVM that it starts on SMC-R.",
    modelTransformer = ExecCommand.OptionsComeFirst.class)
final class ExecCommand extends ProverbCommand {
  private static final String ANSWER_FILE = "io.proverb.cli.exec.answer";

  @Option(
      names = "--profile",
      paramLabel = "PROFILE",
      description = "The agent's argument, such as smc-r?fallback=false&exclude=*:8080.")
  String profile = "";

  @Parameters(
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "The program and its arguments.")
  List<String> command = List.of();

  @Override
  int run(Proverb proverb) throws IOException {
    var _ = AgentProfile.parse(profile).streams(proverb);
    String answerFile = System.getProperty(ANSWER_FILE);
    if (answerFile == null) {
      throw new IOException(
          "exec needs the launcher; put it first, right after ./proverb or bin/proverb");
    }
    Files.writeString(
        Path.of(answerFile), command.size() + " " + options(Isolation.jar(), profile, settings));
    return 0;
  }

  /** What to add to {@code JAVA_TOOL_OPTIONS}. */
  static String options(Path agent, String profile, Map<String, String> settings)
      throws IOException {
    if (agent.toString().contains("=")) {
      throw new IOException("a JVM takes no agent with '=' in its path; move " + agent);
    }
    var options = new StringJoiner(" ");
    settings.forEach((name, value) -> options.add(quote("-Dproverb." + name + "=" + value)));
    return options
        .add(quote("-javaagent:" + agent + (profile.isBlank() ? "" : "=" + profile)))
        .toString();
  }

  /** The JVM splits at white space, joins what is quoted, and knows no escape. */
  private static String quote(String option) {
    return option.matches("[^\\s'\"]*") ? option : "'" + option.replace("'", "'\"'\"'") + "'";
  }

  /** Leaves the command's own options to it, also without {@code --}. */
  static final class OptionsComeFirst implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec spec) {
      spec.parser().stopAtPositional(true);
      return spec;
    }
  }
}
