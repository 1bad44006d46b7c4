package io.proverb.lab.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.lab.Guest;
import io.proverb.lab.Job;
import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import io.proverb.lab.Rdma;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The JDK's HTTP server under the agent, on soft-RoCE. */
@LabTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AgentIT {
  private static final String AGENT =
      "-javaagent:$LAB_HOME/../agent/target/proverb-agent.jar"
          + "='smc-r?log=info&link-timeout=120s&connect-timeout=180s'";

  /** A JVM with an agent cannot use the lab's start-up cache. */
  private static final Duration PATIENCE = Duration.ofMinutes(6);

  private static Guest client;
  private static Job server;
  private static String address;

  @BeforeAll
  static void startServer() {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    client = guests.client();
    address = guests.server().address() + " 7400";
    server = guests.server().start(command("lab-java -Dproverb.tcp-option=auto", "serve"));
  }

  /** The kernel's link group would hold on to the device. */
  @AfterAll
  static void powerOff() {
    client.powerOff();
  }

  private static String command(String launch, String role) {
    return String.join(" ", "exec", launch, AGENT, WebProgram.class.getName(), role, address);
  }

  @Test
  @Order(1)
  void shouldServeAnUnprivilegedHttpClientUnderTheAgent() {
    server.await("^serving", PATIENCE);
    Job get = client.start(command("unprivileged lab-java", "get"));
    get.succeed(PATIENCE);
    get.await("smc-r v2.1 over ibverbs");
    server.await("smc-r v2.1 over ibverbs");
  }

  /** It comes second, since the kernel does not wait for a cold JVM. */
  @Test
  @Order(2)
  void shouldServeTheKernelsSmcSocket() {
    server.await("^serving", PATIENCE);
    Peer kernel = Peer.kernel(client);
    kernel.order("eid " + Peer.EID);
    assertEquals("SMC-R 200 " + WebProgram.PAGE_BYTES, kernel.ask("get " + address));
  }
}
