package io.proverb.programs.services;

import io.proverb.programs.AgentOutput;
import io.proverb.programs.Host;
import io.proverb.programs.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Drivers against Debian's servers: over SMC-R to {@code proverb forward}, and directly over TCP.
 */
class DatabaseIT extends Fixture {
  private static final int PORT = 7000;

  DatabaseIT() throws IOException {}

  @Test
  void shouldCarryLettuce() throws IOException {
    host.start("redis", "redis-server", "--bind", "127.0.0.1", "--port", PORT, "--save", "")
        .await("Ready to accept");

    checkBothPaths("lettuce", "redis://127.0.0.1:PORT");
  }

  @Test
  void shouldCarryThePostgresqlDriver() throws IOException {
    Files.setPosixFilePermissions(site.folder(), PosixFilePermissions.fromString("rwxrwxrwx"));
    postgresql("initdb -D data -U test -A trust --no-sync").awaitSuccess();
    Program server =
        postgresql(
            "postgres -D data -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -p " + PORT);
    try {
      server.await("ready to accept");

      checkBothPaths("postgresql", "postgresql://127.0.0.1:PORT/postgres?user=test");
    } finally {
      // Killed, it would leave its shared memory behind.
      postgresql("pg_ctl -D data -m immediate stop").awaitExit();
    }
  }

  /** PostgreSQL refuses to be root. */
  private Program postgresql(String line) throws IOException {
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      Path newest = versions.max(Comparator.naturalOrder()).orElseThrow();
      return host.start(
          "postgresql",
          List.of(
              ("setpriv --pdeathsig=QUIT --reuid=nobody --regid=nogroup --clear-groups "
                      + newest
                      + "/bin/"
                      + line)
                  .split(" ")));
    }
  }

  private void checkBothPaths(String name, String uri) throws IOException {
    Program forward =
        host.start(
            "forward", Host.proverb(), "forward", "smc-r://127.0.0.1:0", "tcp://127.0.0.1:" + PORT);

    AgentOutput.assertAllOver("shm", client(STRICT, name, uri.replace("PORT", port(forward))));
    AgentOutput.assertAll(FELL_BACK, client(LENIENT, name, uri.replace("PORT", "" + PORT)));
  }
}
