package io.proverb.lab.providers;

import io.proverb.lab.GuestSuite;
import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import io.proverb.lab.Rdma;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The disni provider on rxe. */
@LabTest
@EnabledIfEnvironmentVariable(
    named = "PROVERB_LIBDISNI",
    matches = ".+",
    disabledReason = "PROVERB_LIBDISNI does not name a libdisni.so")
class DisniIT {
  private static String libraryPath() {
    return "-Djava.library.path=" + Path.of(System.getenv("PROVERB_LIBDISNI")).getParent();
  }

  @TestFactory
  Stream<DynamicTest> shouldKeepTheContract() {
    return GuestSuite.run(
        Lab.guest(Rdma.RXE), "lab-java -Dprovider=disni " + libraryPath(), AdapterContract.class);
  }

  @Test
  void shouldCarryBothProtocols() {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    new Verify(guests.client(), command(), "disni")
        .against(
            new Verify(guests.server(), command(), "disni"),
            7310,
            "disni rxe0 ok - ok ok ok - ok ok");
  }

  /** A plain registration cannot be invalidated, and the receiver's device could try to. */
  @Test
  void shouldGrantToAndCarrySmcRFromIbverbs() throws IOException {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    new Transfer(guests.client(), command(), "provider=disni", "disni (rxe0)")
        .sendTo(Transfer.over(guests.server(), "ibverbs", "rxe0"), "smbdirect", 445);
    new Transfer(guests.client(), "proverb", "link-timeout=60s", "ibverbs (rxe0)")
        .sendTo(
            new Transfer(
                guests.server(), command(), "provider=disni&link-timeout=60s", "disni (rxe0)"),
            "smc-r",
            7311);
  }

  private static String command() {
    return "LAB_JAVA_OPTIONS=" + libraryPath() + " proverb";
  }
}
