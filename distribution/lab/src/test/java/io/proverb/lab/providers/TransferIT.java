package io.proverb.lab.providers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.lab.Capture;
import io.proverb.lab.Lab;
import io.proverb.lab.LabTest;
import io.proverb.lab.Node;
import io.proverb.lab.Rdma;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The command line moves a file over each provider, in packets that tshark accepts. */
@LabTest
class TransferIT {
  private static final int PORT = 5445;

  private static Transfer iwarp(Node node, String settings) {
    return new Transfer(node, "proverb", "provider=iwarp" + settings, "iwarp");
  }

  @Test
  void shouldCarrySmbDirectOnIwarpBetweenNamespaces() throws IOException {
    Capture capture = Lab.capture();
    iwarp(Lab.neighbour(), "&iwarp-crc=true").sendTo(iwarp(Lab.host(), ""), "smbdirect", PORT);
    Wire.assertSoundSmbDirect(capture);
    Wire.assertGoodCrcs(capture);
  }

  @Test
  void shouldCarrySmbDirectOnSharedMemory() throws IOException {
    Transfer end = Transfer.over(Lab.host(), "shm", "");
    end.sendTo(end, "smbdirect", PORT);
  }

  @Test
  void shouldCarrySmbDirectFromIwarpToIbverbsOnSiw() throws IOException {
    Transfer siw = Transfer.over(Lab.guest(Rdma.SIW), "ibverbs", "siw0");
    Capture capture = Lab.capture();
    iwarp(Lab.host(), "&iwarp-mpa-revision=1").sendTo(siw, "smbdirect", PORT);
    Wire.assertSoundSmbDirect(capture);
  }

  @Test
  void shouldCarrySmbDirectFromIbverbsOnSiwToIwarp() throws IOException {
    Transfer.over(Lab.guest(Rdma.SIW), "ibverbs", "siw0")
        .sendTo(iwarp(Lab.host(), ""), "smbdirect", PORT);
  }

  @Test
  void shouldChooseIbverbsForSmbDirectOnRxeAndMarkItsPackets() throws IOException {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    Capture capture = Lab.capture();
    new Transfer(guests.client(), "proverb", "traffic-class=104", "ibverbs (rxe0)")
        .sendTo(
            new Transfer(guests.server(), "proverb", "provider=auto", "ibverbs (rxe0)"),
            "smbdirect",
            445);
    Wire.assertSoundSmbDirect(capture);
    assertEquals(Set.of("26"), Set.copyOf(capture.packets("smb_direct", "ip.dsfield.dscp")));
  }

  @Test
  void shouldCarrySmcrOnIbverbsBetweenUnprivilegedUsers() throws IOException {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    Capture capture = Lab.capture();
    String query = "discovery=assume&fallback=false&traffic-class=104";
    new Transfer(guests.client(), "unprivileged proverb", query, "ibverbs (rxe0)")
        .sendTo(
            new Transfer(guests.server(), "unprivileged proverb", query, "ibverbs (rxe0)"),
            "smc-r",
            7000);
    assertEquals(Set.of("26"), Set.copyOf(capture.packets("infiniband.reth", "ip.dsfield.dscp")));
  }

  @Test
  void shouldGiveDirectConnectionsTheSystemsTrafficClass() throws IOException {
    Lab.Pair guests = Lab.pair(Rdma.RXE);
    String setTos =
        """
        modprobe configfs; mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
        cd /sys/kernel/config/rdma_cm; mkdir rxe0; echo %d >rxe0/ports/1/default_roce_tos; rmdir rxe0
        """;
    guests.client().run(setTos.formatted(96));
    try {
      Capture capture = Lab.capture();
      String query = "discovery=assume&fallback=false";
      new Transfer(guests.client(), "proverb", query, "ibverbs (rxe0)")
          .sendTo(new Transfer(guests.server(), "proverb", query, "ibverbs (rxe0)"), "smc-r", 7001);
      String writes = "infiniband.reth && ip.src == " + guests.client().address();
      assertEquals(Set.of("24"), Set.copyOf(capture.packets(writes, "ip.dsfield.dscp")));
    } finally {
      guests.client().run(setTos.formatted(0));
    }
  }
}
