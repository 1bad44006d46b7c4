package io.proverb.lab.providers;

import io.proverb.lab.Guest;
import io.proverb.lab.Job;
import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import io.proverb.lab.Rdma;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Both protocols on each kind of device, and what a host does whose peer has none. */
@LabTest
class BothProtocolsIT {
  private static final String UNPRIVILEGED = "unprivileged proverb";

  @Test
  void shouldUseRxeBetweenUnprivilegedUsersWithDefaultUris() throws IOException {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    var sender = new Transfer(guests.client(), UNPRIVILEGED, "", "ibverbs (rxe0)");
    var receiver = new Transfer(guests.server(), UNPRIVILEGED, "", "ibverbs (rxe0)");
    sender.sendTo(receiver, "smc-r", 7300);
    sender.sendTo(receiver, "smbdirect", 7301);
  }

  @Test
  void shouldVerifyRxeAgainstItself() {
    Verify.assertRow(
        "ibverbs rxe0 ok ok ok ok ok ok ok ok",
        Lab.guest(Rdma.RXE).run(UNPRIVILEGED + " devices --verify"));
  }

  /** The kernel's refusal of port 0 tells the client that the peer has an adapter. */
  @Test
  void shouldWaitForAPausedListenerOnRxe() {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    String uri = "smc-r://" + guests.server().address() + ":7302";
    Job echo = guests.server().start("exec proverb echo " + uri);
    echo.await("^listening on");
    echo.signal("STOP");
    Job refusal =
        Lab.host()
            .start(
                "exec tcpdump -nl -c 1 -i lab0 udp dst port 4791 and src "
                    + guests.server().address());
    refusal.await("listening on lab0");
    Job check = guests.client().start("exec proverb devices " + uri);
    refusal.succeed();
    echo.signal("CONT");
    check.await("^connection +ok +smc-r v2.1 over ibverbs");
  }

  @Test
  void shouldReachAPeerWithNoAdapterByIwarpOrByTcp() {
    Guest guest = Lab.guest(Rdma.RXE);
    String host = Lab.host().address();
    Lab.host().start("exec proverb echo smbdirect://" + host + ":7303").await("^listening on");
    Lab.host().start("exec proverb echo tcp://" + host + ":7304").await("^listening on");
    guest
        .start("proverb devices smbdirect://" + host + ":7303")
        .await("^connection +ok +smbdirect v1.0 over iwarp");
    guest
        .start("proverb devices smc-r://" + host + ":7304")
        .await("^connection +FAILED +tcp .*no adapter answered");
  }

  @Test
  void shouldCarryBothProtocolsOnSiw() {
    Lab.Pair guests = Lab.pair(Rdma.SIW);
    new Verify(guests.client(), UNPRIVILEGED, "ibverbs")
        .against(
            new Verify(guests.server(), UNPRIVILEGED, "ibverbs"),
            7305,
            "ibverbs siw0 ok - ok ok ok - ok ok");
  }

  @Test
  void shouldCarryBothProtocolsBetweenSiwAndIwarp() {
    var siw = new Verify(Lab.guest(Rdma.SIW), "proverb", "ibverbs");
    var iwarp = new Verify(Lab.host(), "proverb", "iwarp");
    iwarp.against(siw, 7306, "iwarp tcp ok ok ok ok ok ok ok ok");
    siw.against(iwarp, 7307, "ibverbs siw0 ok - ok ok ok - ok ok");
  }

  @Test
  void shouldCarryBothProtocolsOnIwarpBetweenNamespaces() throws IOException {
    String query = "provider=iwarp&fallback=false";
    new Transfer(Lab.neighbour(), "proverb", query, "iwarp")
        .sendTo(new Transfer(Lab.host(), "proverb", query, "iwarp"), "smc-r", 7308);
    new Verify(Lab.neighbour(), "proverb", "iwarp")
        .against(
            new Verify(Lab.host(), "proverb", "iwarp"), 7309, "iwarp tcp ok ok ok ok ok ok ok ok");
  }
}
