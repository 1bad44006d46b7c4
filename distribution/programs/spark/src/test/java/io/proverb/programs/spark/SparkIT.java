package io.proverb.programs.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.programs.AgentOutput;
import io.proverb.programs.Program;
import io.proverb.programs.Site;
import io.proverb.programs.SparkCluster;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkIT {
  private static final int MEGABYTES = Boolean.getBoolean("programs.full") ? 1024 : 64;
  private static final String RESULT = "result (\\S+);";

  private static String overTcp = "";

  @BeforeAll
  static void runOverTcp() throws IOException {
    try (var site = new Site(1)) {
      Program driver = new SparkCluster(site, null, MEGABYTES).driver();
      driver.tell("checksum 0");
      overTcp = driver.await(RESULT);
      assertTrue(
          site.host(0).kernelBytes() > (MEGABYTES << 20) / 8, "the shuffle crossed no socket");
    }
  }

  @ParameterizedTest
  @CsvSource({"shm,1,auto", "iwarp,3,assume"})
  void shouldGiveTcpsResultWhenAnExecutorIsKilledInTheShuffle(
      String provider, int hosts, String discovery) throws IOException {
    String profile =
        "smc-r?fallback=false&log=info&provider=" + provider + "&discovery=" + discovery;
    try (var site = new Site(hosts)) {
      var cluster = new SparkCluster(site, profile, MEGABYTES);
      Program driver = cluster.driver();
      ProcessHandle victim = cluster.executors().getFirst();
      driver.tell("checksum 0");
      driver.await("fetching");

      victim.destroyForcibly();

      driver.await("Lost executor");
      assertEquals(overTcp, driver.await(RESULT));
      driver.tell("checksum 0");
      assertEquals(overTcp, driver.await(RESULT));
      List<String> outputs = cluster.outputs();
      AgentOutput.assertAllOver(provider, String.join("\n", outputs));
      // The driver, the first two executors, and any daemons. The executor's successor may be
      // starting.
      assertTrue(
          outputs.stream().filter(each -> !AgentOutput.paths(each).isEmpty()).count()
              >= (hosts == 1 ? 3 : 6));
      if (provider.equals("shm")) {
        assertTrue(site.host(0).kernelBytes() < 1 << 20, "the shuffle crossed the kernel");
      }
    }
  }
}
