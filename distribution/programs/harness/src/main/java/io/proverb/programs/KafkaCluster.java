package io.proverb.programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Kafka brokers that are also their own controllers, one to a host while hosts last. */
public final class KafkaCluster {
  private static final String CLUSTER_ID = "cHJvdmVyYi1wcm9ncmFtcw";
  private static final int BROKER_PORT = 9100;
  private static final int CONTROLLER_PORT = 9200;

  private final Site site;
  private final int size;
  private final List<Program> brokers = new ArrayList<>();

  /** Starts the brokers, and waits for them. A null profile means no agent. */
  public KafkaCluster(Site site, int size, @Nullable String profile, List<String> options)
      throws IOException {
    this.site = site;
    this.size = size;
    List<Program> formatting = new ArrayList<>();
    for (int id = 0; id < size; id++) {
      Files.writeString(settingsFile(id), settings(id));
      formatting.add(
          site.host(id)
              .java(
                  "kafka",
                  null,
                  "-XX:TieredStopAtLevel=1",
                  "kafka.tools.StorageTool",
                  "format",
                  "-t",
                  CLUSTER_ID,
                  "-c",
                  settingsFile(id)));
    }
    formatting.forEach(Program::awaitSuccess);
    for (int id = 0; id < size; id++) {
      brokers.add(
          site.host(id)
              .java(
                  "kafka",
                  profile,
                  options,
                  "-Xmx384m",
                  "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
                  "kafka.Kafka",
                  settingsFile(id)));
    }
    brokers.forEach(broker -> broker.await("Kafka Server started"));
  }

  /** The brokers, by node id. */
  public List<Program> brokers() {
    return brokers;
  }

  /** The value of {@code bootstrap.servers}. */
  public String addresses() {
    return join(id -> address(id, BROKER_PORT));
  }

  private String address(int id, int firstPort) {
    return site.host(id).address() + ":" + (firstPort + id);
  }

  private String join(IntFunction<String> each) {
    return IntStream.range(0, size).mapToObj(each).collect(Collectors.joining(","));
  }

  private Path settingsFile(int id) {
    return site.folder().resolve("broker" + id + ".properties");
  }

  private String settings(int id) {
    return """
        process.roles=broker,controller
        node.id=%1$d
        controller.quorum.voters=%2$s
        listeners=PLAINTEXT://%3$s,CONTROLLER://%4$s
        advertised.listeners=PLAINTEXT://%3$s,CONTROLLER://%4$s
        controller.listener.names=CONTROLLER
        log.dirs=broker%1$d
        default.replication.factor=%5$d
        offsets.topic.replication.factor=%5$d
        min.insync.replicas=%6$d
        log.cleaner.dedupe.buffer.size=2097152
        log.retention.check.interval.ms=500
        log.initial.task.delay.ms=0
        """
        .formatted(
            id,
            join(voter -> voter + "@" + address(voter, CONTROLLER_PORT)),
            address(id, BROKER_PORT),
            address(id, CONTROLLER_PORT),
            size,
            size / 2 + 1);
  }
}
