package io.proverb.programs.kafka;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.programs.AgentOutput;
import io.proverb.programs.KafkaCluster;
import io.proverb.programs.Program;
import io.proverb.programs.Site;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaIT {
  private static final boolean FULL = Boolean.getBoolean("programs.full");

  @ParameterizedTest
  @CsvSource({"shm,1,auto", "iwarp,4,assume"})
  void shouldLoseNoAcknowledgedRecordWhenOneOfThreeBrokersIsKilled(
      String provider, int hosts, String discovery) throws IOException {
    String profile =
        "smc-r?fallback=false&log=info&provider=" + provider + "&discovery=" + discovery;
    List<String> options =
        FULL ? List.of() : List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    try (var site = new Site(hosts)) {
      var cluster = new KafkaCluster(site, 3, profile, options);
      Program audit =
          site.host(3)
              .java(
                  "kafka",
                  profile,
                  options,
                  Audit.class.getName(),
                  cluster.addresses(),
                  FULL ? 300_000 : 10_000);
      audit.await("under way");

      cluster.brokers().get(1).kill();
      audit.tell("go on");

      String verdict = audit.await("sent \\d+, .*;");
      System.out.println("Kafka over " + provider + ": " + verdict);
      assertTrue(verdict.endsWith(", refused 0, lost 0, changed or out of order 0;"), verdict);
      AgentOutput.assertAllOver(provider, audit.awaitSuccess());
      cluster.brokers().forEach(broker -> AgentOutput.assertAllOver(provider, broker.output()));
    }
  }
}
