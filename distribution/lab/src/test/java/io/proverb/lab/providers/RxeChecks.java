package io.proverb.lab.providers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import io.proverb.settings.Settings;
import io.proverb.verbs.Access;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the contract leaves open, checked on ibverbs. Runs as root in a guest that has rxe. */
class RxeChecks {
  /** On the second port, which these checks may break. */
  private static final InetAddress SPARE = InetAddress.ofLiteral("198.51.100.2");

  private static final Retries PATIENT = new Retries(6, Retries.ENDLESS);

  private final VerbsProvider provider = Providers.named("ibverbs");
  private final TestReactor reactor = new TestReactor();

  @AfterEach
  void closeReactor() {
    reactor.close();
  }

  private Driver open() throws VerbsException {
    return provider.open(reactor, Settings.DEFAULTS);
  }

  private List<Endpoint> connect(Driver driver, InetAddress address) throws VerbsException {
    return Endpoint.connect(reactor, driver, address, Settings.DEFAULTS, PATIENT, PATIENT);
  }

  @Test
  void shouldChooseGidByAddress() throws VerbsException {
    try (Driver driver = open()) {
      Device device = driver.devices().getFirst();
      for (InetAddress address : List.of(Providers.GUEST, InetAddress.ofLiteral("2001:db8::2"))) {
        GidEntry best = device.gidsFor(address).getFirst();
        assertEquals(
            new GidEntry(
                1, best.index(), Gid.of(address), GidEntry.Type.ROCE_V2, 0x525400000002L, 1024),
            best);
      }
      assertEquals(List.of(), device.gidsFor(InetAddress.getLoopbackAddress()));
    }
  }

  @Test
  void shouldNotListenOnLoopbackWhichTheKernelTakesAsWildcard() throws VerbsException {
    try (Driver driver = open()) {
      InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      assertEquals(
          VerbsException.Reason.UNREACHABLE,
          assertThrows(
                  VerbsException.class,
                  () -> driver.listen(loopback, Settings.DEFAULTS, ConnectRequest::close))
              .reason());
    }
  }

  @Test
  void shouldRetryEachEndsSendsAsThatEndAsked() throws VerbsException {
    try (Driver driver = open()) {
      List<Endpoint> ends =
          Endpoint.connect(
              reactor, driver, Providers.GUEST, Settings.DEFAULTS, PATIENT, Retries.NO_RNR);
      ends.getLast().queuePair.post(new SendRequest().send(1).signalled());
      assertEquals(CompletionStatus.RNR_RETRY_EXCEEDED, ends.getLast().await(1));
    }
  }

  @Test
  void shouldAllocateNothingToPostAndPoll() throws VerbsException {
    try (Driver driver = open()) {
      List<Endpoint> ends = connect(driver, Providers.GUEST);
      MemoryRegion inbox = ends.getLast().domain.allocate(64, Access.LOCAL);
      SendRequest send =
          new SendRequest()
              .send(1)
              .addInline(MemorySegment.ofArray(new byte[16]), 0, 16)
              .signalled();
      ReceiveRequest receive = new ReceiveRequest().receive(2).add(inbox, 0, 64);
      Completion[] batch = Completion.batch(4);
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long allocated = -1;
      for (int attempt = 0; attempt < 10 && allocated != 0; attempt++) { // the first ones link code
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100; i++) {
          ends.getLast().queuePair.post(receive);
          ends.getFirst().queuePair.post(send);
          spin(ends.getFirst(), batch);
          spin(ends.getLast(), batch);
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
      assertEquals(0, allocated);
    }
  }

  private static void spin(Endpoint end, Completion[] batch) {
    for (int polls = 0; end.completions.poll(batch) == 0; polls++) {
      assertTrue(polls < 1_000_000, "nothing completed");
      Thread.yield();
    }
    assertTrue(batch[0].succeeded());
  }

  @Test
  void shouldLeaveNoDescriptorOrPinnedPage() throws Exception {
    open().close(); // librdmacm keeps devices open
    String before = footprint();
    try (Driver driver = open()) {
      Endpoint end = connect(driver, Providers.GUEST).getFirst();
      MemoryRegion region = end.domain.allocate(1 << 20, Access.LOCAL);
      end.run(
          new SendRequest().bind(1, end.domain.createWindow(region, 0, 64, Access.REMOTE_READ)));
    }
    assertEquals(before, footprint());
  }

  private String footprint() throws Exception {
    reactor.runOnce(0); // which is when a selector lets go of closed descriptors
    return shell(
        "cd /proc/"
            + ProcessHandle.current().pid()
            + "; ls -l fd | grep -cE 'infiniband|eventfd'; grep VmPin status; rdma resource");
  }

  /** In this order, since rxe's connection manager does not outlive a lost port. */
  @Test
  void shouldEndConnectionsWhenDeviceIsRemovedAndWhenPortGoesDown() throws Exception {
    String addDevice = "rdma link add spare0 type rxe netdev eth1";
    Process removal;
    try (Driver driver = open()) {
      shell("ip addr add 198.51.100.2/24 dev eth1; ip link set eth1 up; " + addDevice);
      Endpoint orphan = connect(driver, SPARE).getFirst();
      orphan.queuePair.post(new ReceiveRequest().receive(1));
      removal = new ProcessBuilder("rdma", "link", "delete", "spare0").inheritIO().start();
      assertFailed(orphan, "was removed");
      assertEquals(List.of("rxe0"), driver.devices().stream().map(Device::name).toList());
      assertThrows(VerbsException.class, () -> orphan.domain.allocate(64, Access.LOCAL));
      connect(driver, Providers.GUEST);
    }
    reactor.runOnce(0);
    assertTrue(removal.waitFor(60, TimeUnit.SECONDS), "the device is still held open");

    shell(addDevice);
    try (Driver driver = open()) {
      List<Endpoint> ends = connect(driver, SPARE);
      ends.getFirst().queuePair.post(new ReceiveRequest().receive(1));
      shell("ip link set eth1 down");
      assertFailed(ends.getFirst(), "port 1 went down");
      // With nothing to flush, only the event can have told the other end.
      assertEquals(VerbsException.Reason.DEVICE_FAILURE, ends.getLast().awaitEnded().reason());
    }
  }

  private static void assertFailed(Endpoint end, String cause) {
    VerbsException failure = end.awaitEnded();
    assertEquals(VerbsException.Reason.DEVICE_FAILURE, failure.reason(), failure::getMessage);
    assertTrue(failure.getMessage().contains(cause), failure::getMessage);
    assertEquals(CompletionStatus.FLUSHED, end.await(1));
  }

  private static String shell(String script) throws Exception {
    Process shell =
        new ProcessBuilder("timeout", "60", "bash", "-ec", script)
            .redirectErrorStream(true)
            .start();
    String output = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, shell.waitFor(), output);
    return output;
  }
}
