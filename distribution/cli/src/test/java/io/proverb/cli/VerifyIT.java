package io.proverb.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** {@code devices --verify}, on the providers that need no adapter. */
class VerifyIT {
  private static final String ALL_OK = "( +ok){8}$";

  private static void assertFinds(String regex, String text) {
    assertTrue(Pattern.compile(regex, Pattern.MULTILINE).matcher(text).find(), text);
  }

  @Test
  void shouldTryEveryOperationAndBothProtocolsOnEachDevice() throws Exception {
    String table = Cli.run("devices", "--verify").succeeded().output();
    assertFinds("^device +send +inline +read +write +window +invalidate +smbdirect +smc-r$", table);
    assertFinds("^shm shm0" + ALL_OK, table);
    assertFinds("^iwarp tcp" + ALL_OK, table);
  }

  @Test
  void shouldVerifyAgainstAPeerAndNameWhatFailsWithoutOne() throws Exception {
    String uri;
    try (Cli peer =
        Cli.start("devices", "--verify", "--listen", "smc-r://127.0.0.1:0?provider=iwarp")) {
      uri = peer.uri();
      assertFinds("^iwarp tcp" + ALL_OK, Cli.run("devices", "--verify", uri).succeeded().output());
    }
    Cli.run("devices", "--verify", uri).failedWith(1, "failed: peer smc-r");
  }

  @Test
  void shouldTryOnlySendsAgainstAnEchoServer() throws Exception {
    try (Cli echo = Cli.start("echo", "smbdirect://127.0.0.1:0?provider=iwarp")) {
      String table = Cli.run("devices", "--verify", echo.uri()).succeeded().output();
      assertFinds("^iwarp tcp +ok +ok( +-){4} +ok +-$", table);
      assertFinds("the peer only echoes", table);
    }
  }
}
