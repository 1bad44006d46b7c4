package io.proverb.programs.services;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.programs.AgentOutput;
import io.proverb.programs.Host;
import io.proverb.programs.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecIT extends Fixture {
  ExecIT() throws IOException {}

  private Program exec(Object... words) throws IOException {
    return host.start("exec", Host.proverb(), "exec", List.of(words));
  }

  @Test
  void shouldReachAJvmThatTheCommandStartsWithSettingsAsGiven() throws IOException {
    Path rendezvous = Files.createDirectory(site.folder().resolve("it's \"$(odd)\""));

    String output =
        exec(
                "--profile",
                STRICT,
                "--set",
                "rendezvous=" + rendezvous,
                "--",
                "sh",
                "-c",
                "\"$@\" && true",
                "sh",
                Host.JAVA,
                "-Xmx64m",
                "-XshowSettings:properties",
                "-cp",
                "" + Path.of("target/classes").toAbsolutePath(),
                FirstByte.class.getName())
            .awaitSuccess();

    AgentOutput.assertAllOver("shm", output);
    assertTrue(output.contains("proverb.rendezvous = " + rendezvous + "\n"), output);
    assertFalse(output.contains("WARNING"), output);
  }

  @Test
  void shouldBecomeTheCommandWithItsInputSignalsAndStatus() throws IOException {
    Program shell =
        exec(
            "sh",
            "-c",
            "trap 'exit 42' TERM; read line; echo \"$$ $line $1;\"; read line",
            "sh",
            "--set *");
    shell.tell("typed");
    assertEquals(shell.pid() + " typed --set *", shell.await("(.*);"));

    ProcessHandle.of(shell.pid()).orElseThrow().destroy();

    assertEquals(42, shell.awaitExit());
  }

  @ParameterizedTest
  @CsvSource({
    "--profile smc-r?falback=false -- touch ran,2,fallback",
    "--set spinn=1s -- touch ran,2,spin",
    "--,2,COMMAND",
    "--help,0,--profile",
    "-- no-such-program,127,no-such-program"
  })
  void shouldRunNothingAndSayWhy(String line, int status, String word) throws IOException {
    Program program = exec(List.of(line.split(" ")));

    assertEquals(status, program.awaitExit(), program::output);
    assertTrue(program.output().contains(word), program::output);
    assertFalse(Files.exists(site.folder().resolve("ran")));
  }
}
