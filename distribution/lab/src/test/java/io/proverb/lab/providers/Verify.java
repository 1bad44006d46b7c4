package io.proverb.lab.providers;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.lab.Job;
import io.proverb.lab.Node;

/** One end of {@code proverb devices --verify}, which tries both protocols and every operation. */
record Verify(Node node, String command, String provider) {
  /** An emulated processor may need far longer than the default to answer on a link. */
  private static final String PATIENT = "&link-timeout=60s&connect-timeout=120s";

  /** Runs against a peer, and checks the table's row: the path that was taken, and each result. */
  void against(Verify peer, int port, String expectedRow) {
    String uri = " 'smc-r://%s:%d?provider=".formatted(peer.node.address(), port);
    try (Job serving =
        peer.node.start(
            peer.command + " devices --verify --listen" + uri + peer.provider + PATIENT + "'")) {
      serving.await("^listening on");
      assertRow(
          expectedRow, node.run(command + " devices --verify" + uri + provider + PATIENT + "'"));
    }
  }

  static void assertRow(String expected, String table) {
    assertTrue(table.lines().anyMatch(line -> line.replaceAll(" +", " ").equals(expected)), table);
  }
}
