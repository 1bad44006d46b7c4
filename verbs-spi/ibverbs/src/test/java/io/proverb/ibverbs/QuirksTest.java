package io.proverb.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.linux.Errno;
import io.proverb.settings.Settings;
import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Completion;
import io.proverb.verbs.CompletionQueue;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Device;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Gid;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.Port;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What real adapters do, as their drivers' source shows it, played by {@link FakeLibraries}. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "libibverbs needs Linux")
class QuirksTest implements QueuePairListener {
  private static final InetSocketAddress PEER =
      new InetSocketAddress(InetAddress.ofLiteral("192.0.2.2"), 5445);
  private static final GidEntry LOCAL =
      new GidEntry(
          1, 0, Gid.of(InetAddress.ofLiteral("192.0.2.1")), GidEntry.Type.ROCE_V2, 0, 1024);
  private static final int SOME_VENDOR = 0x02c9;

  private final TestReactor reactor = new TestReactor();
  private FakeLibraries fake;
  private Driver driver;
  private Device device;
  private ProtectionDomain domain;
  private CompletionQueue completions;
  private ConnectParameters established;
  private VerbsException ended;

  @Override
  public void onEstablished(ConnectParameters peer) {
    established = peer;
  }

  @Override
  public void onEnded(VerbsException cause) {
    ended = cause;
  }

  @AfterEach
  void closeAll() {
    driver.close();
    reactor.close();
    fake.close();
  }

  private void roce() throws VerbsException {
    fake = new FakeLibraries(0, SOME_VENDOR);
    Field.DEVICE_ATTR_FLAGS.set(fake.attributes, C.IBV_DEVICE_MEM_WINDOW_TYPE_2B);
    long path = fake.struct();
    fake.doing(
        "rdma_resolve_route",
        a -> {
          Field.CM_ID_PATH.set(a[0], path);
          fake.report(C.RDMA_CM_EVENT_ROUTE_RESOLVED, a[0], 0, 0);
        });
  }

  private void open() throws VerbsException {
    driver = IbvDriver.open(reactor);
    device = driver.devices().getFirst();
    domain = device.createDomain();
    completions = device.createCompletionQueue(64);
  }

  private QueuePairConfig config() {
    return new QueuePairConfig(completions, new QueueCapacity(8, 8, 2, 128));
  }

  private QueuePair connectDirectly(Settings settings) throws VerbsException {
    QueuePair queuePair = domain.createQueuePair(LOCAL, config(), this);
    queuePair.connect(
        new DirectPath(Gid.of(PEER.getAddress()), 7, 0, 0, 1024, 0, Retries.NO_RNR, settings));
    return queuePair;
  }

  private Route resolve() {
    List<Route> routes = new ArrayList<>();
    driver.resolve(PEER, Settings.DEFAULTS, TestReactor.PATIENCE, routes::add, this::onEnded);
    reactor.runUntil("a route", () -> !routes.isEmpty());
    return routes.getFirst();
  }

  @Test
  void shouldGrantByRegistrationWhereAdvertisedWindowsCannotBeAllocated() throws VerbsException {
    roce();
    fake.define("ibv_alloc_mw", _ -> 0); // bnxt_re
    open();
    assertFalse(device.capabilities().contains(Capability.REMOTE_INVALIDATION));
    MemoryRegion region = domain.allocate(4096, Access.LOCAL);
    assertFalse(domain.createWindow(region, 0, 64, Access.REMOTE_READ).needsBind());
    assertEquals(2, fake.calls("ibv_reg_mr"));
  }

  @Test
  void shouldKeepToTheSizesThatWereGranted() throws VerbsException {
    roce();
    fake.define(
        "ibv_create_qp",
        a -> { // hns
          Field.QP_INIT_INLINE.set(a[1], Math.min(32, Field.QP_INIT_INLINE.get(a[1])));
          Field.QP_INIT_SEND_WR.set(a[1], 64);
          return fake.struct();
        });
    open();
    assertEquals(32, device.limits().inlineBytes());
    assertEquals(new QueueCapacity(8, 8, 2, 32), connectDirectly(Settings.DEFAULTS).capacity());
  }

  @Test
  void shouldAskForLessInlineDataWhereTooMuchIsRefused() throws VerbsException {
    roce();
    fake.define(
        "ibv_create_qp", a -> Field.QP_INIT_INLINE.get(a[1]) > 48 ? 0 : fake.struct()); // X722
    open();
    assertEquals(32, device.limits().inlineBytes());
  }

  @ParameterizedTest
  @CsvSource({
    "22, 3, DEVICE_FAILURE",
    "-22, 3, DEVICE_FAILURE",
    "22, 6, DISCONNECTED",
    "-107, 3, DISCONNECTED"
  })
  void shouldKeepTheErrnoOfARefusedPostAndBlameThePeerOnlyIfItLeft(
      int error, int state, VerbsException.Reason reason) throws VerbsException {
    roce();
    fake.define("ibv_post_send", _ -> error);
    fake.doing("ibv_query_qp", a -> Field.QP_ATTR_STATE.set(a[1], state));
    open();
    connectDirectly(Settings.DEFAULTS).post(new SendRequest().send(1));
    reactor.runUntil("the end", () -> ended != null);
    assertEquals(reason, ended.reason());
    assertTrue(
        ended.getMessage().contains("ibv_post_send: " + Errno.text(Math.abs(error))),
        ended::getMessage);
    Completion[] batch = Completion.batch(1);
    reactor.runUntil("the flush", () -> completions.poll(batch) == 1);
    assertEquals(CompletionStatus.FLUSHED, batch[0].status());
  }

  @Test
  void shouldEndConnectionsWhoseQueueCannotBeArmed() throws VerbsException {
    roce();
    fake.define("ibv_req_notify_cq", _ -> C.ENODEV);
    open();
    connectDirectly(Settings.DEFAULTS);
    completions.arm(() -> {});
    reactor.runUntil("the end", () -> ended != null);
    assertTrue(
        ended.getMessage().contains("ibv_req_notify_cq: " + Errno.text(C.ENODEV)),
        ended::getMessage);
  }

  @Test
  void shouldBindAnInvalidatedWindowAgainAndNeverRepeatAKey() throws VerbsException {
    roce();
    long[] receiveId = new long[1];
    fake.doing("ibv_post_recv", a -> receiveId[0] = Field.RECV_WR_ID.get(a[1]));
    Set<Integer> steps = new HashSet<>();
    fake.doing(
        "ibv_post_send",
        a ->
            steps.add(
                Field.SEND_WR_BIND_RKEY.getInt(a[1])
                    - Field.MW_RKEY.getInt(Field.SEND_WR_BIND_MW.get(a[1]))));
    open();
    QueuePair queuePair = connectDirectly(Settings.DEFAULTS);
    MemoryRegion region = domain.allocate(4096, Access.LOCAL);
    int before = fake.calls("ibv_alloc_mw");
    Set<Integer> keys = new HashSet<>();
    for (int grant = 0; grant < 600; grant++) {
      try (MemoryWindow window = domain.createWindow(region, 0, 64, Access.REMOTE_READ)) {
        assertTrue(keys.add(window.remoteKey()));
        if (grant < 3) {
          queuePair.post(new SendRequest().bind(2, window));
        }
        queuePair.post(new ReceiveRequest().receive(1));
        fake.complete(
            report -> {
              Field.WC_ID.set(report, receiveId[0]);
              Field.WC_FLAGS.set(report, C.IBV_WC_WITH_INV);
              Field.WC_INVALIDATED_RKEY.set(report, window.remoteKey());
            });
        assertEquals(1, completions.poll(Completion.batch(2)));
      }
    }
    assertEquals(Set.of(1), steps, "a bind names the window by the key that it had before");
    assertEquals(3, fake.calls("ibv_alloc_mw") - before);
    domain.close();
    assertEquals(fake.calls("ibv_alloc_mw"), fake.calls("ibv_dealloc_mw"));
  }

  @Test
  void shouldFreeAWindowThatThePeerHasNotInvalidated() throws VerbsException {
    roce();
    open();
    domain.createWindow(domain.allocate(4096, Access.LOCAL), 0, 64, Access.REMOTE_READ).close();
    assertEquals(fake.calls("ibv_alloc_mw"), fake.calls("ibv_dealloc_mw"));
  }

  @ParameterizedTest
  @CsvSource({"0, 106", "32, 32"})
  void shouldMarkDirectConnectionsAsTheConnectionManagerWould(int setting, int expected)
      throws VerbsException {
    roce();
    long path = fake.struct(Field.PATH_TRAFFIC_CLASS, 106); // default_roce_tos
    Field.PATH_SL.set(path, 3);
    fake.doing(
        "rdma_set_option",
        a -> Field.PATH_TRAFFIC_CLASS.set(path, Memory.ALL.get(ValueLayout.JAVA_BYTE, a[3])));
    fake.doing("rdma_resolve_route", a -> Field.CM_ID_PATH.set(a[0], path));
    List<Integer> marks = new ArrayList<>();
    fake.doing(
        "ibv_modify_qp",
        a -> {
          if ((a[2] & C.IBV_QP_AV) != 0) {
            marks.add(Field.QP_ATTR_TRAFFIC_CLASS.getInt(a[1]));
            marks.add(Field.QP_ATTR_SL.getInt(a[1]));
          }
        });
    open();
    connectDirectly(
        Settings.DEFAULTS.with(IbverbsProvider.TRAFFIC_CLASS, Integer.toString(setting)));
    assertEquals(List.of(expected, 3), marks);
    assertEquals(fake.calls("rdma_create_id"), fake.calls("rdma_destroy_id"));
  }

  @Test
  void shouldTellPortsOfDifferentKindsApart() throws VerbsException {
    roce();
    fake.ports = List.of(FakeLibraries.INFINIBAND, FakeLibraries.ETHERNET); // mlx4
    fake.resolvedPort = 2;
    open();
    assertEquals(
        List.of("fake_0/1", "fake_0/2"), driver.devices().stream().map(Device::name).toList());
    assertEquals(LinkType.INFINIBAND, device.linkType());
    assertFalse(device.capabilities().contains(Capability.DIRECT_CONNECT));
    Device second = resolve().device();
    assertEquals(LinkType.ROCE, second.linkType());
    assertEquals(List.of(2), second.ports().stream().map(Port::number).toList());
  }

  /** The peer offers an ORD of 2 and an IRD of 4, unless MPA revision 1 carries neither. */
  @ParameterizedTest
  @CsvSource({
    "siw,                0x626d74,  4,  2,  2,  4",
    "siw revision 1,     0x626d74,  0,  0, -1, -1",
    "irdma,              0x8086,   32,  0, -1, -1",
    "erdma,              0x1ded,   32, 32, -1, -1",
    "cxgb4,              0x1425,    4,  2,  2,  4",
    "cxgb4 revision 1,   0x1425,   32, 32, -1, -1"
  })
  void shouldReportOnlyThePeersDepthsInARequest(
      String driverName, int vendor, int initiator, int responder, int ord, int ird)
      throws VerbsException {
    fake = new FakeLibraries(C.IBV_TRANSPORT_IWARP, vendor);
    open();
    List<ConnectRequest> requests = new ArrayList<>();
    driver.listen(PEER, Settings.DEFAULTS, requests::add);
    long listener = fake.id;
    Field.CM_EVENT_LISTEN_ID.set(
        fake.report(C.RDMA_CM_EVENT_CONNECT_REQUEST, fake.newId(), initiator, responder), listener);
    reactor.runUntil("the request", () -> !requests.isEmpty());
    assertEquals(
        new ConnectParameters(ord, ird, Retries.NO_RNR), requests.getFirst().offer(), driverName);
  }

  /** The peer answers with an ORD of 2 and an IRD of 4, where the handshake carries them. */
  @ParameterizedTest
  @CsvSource({
    "siw,                0x626d74,  2,  4,  2,  4",
    "erdma,              0x1ded,    0,  0, -1, -1",
    "cxgb4,              0x1425,    4,  2,  2,  4",
    "cxgb4 revision 1,   0x1425,   32, 32, -1, -1"
  })
  void shouldReportOnlyThePeersDepthsInAReply(
      String driverName, int vendor, int initiator, int responder, int ord, int ird)
      throws VerbsException {
    fake = new FakeLibraries(C.IBV_TRANSPORT_IWARP, vendor);
    open();
    Route route = resolve();
    route.createQueuePair(domain, config(), this);
    route.connect(new ConnectParameters(8, 8, Retries.NO_RNR));
    fake.report(C.RDMA_CM_EVENT_ESTABLISHED, fake.id, initiator, responder);
    reactor.runUntil("the connection", () -> established != null);
    assertEquals(new ConnectParameters(ord, ird, Retries.NO_RNR), established, driverName);
  }

  @Test
  void shouldUnmapARegionAsItCloses() throws VerbsException {
    roce();
    open();
    MemoryRegion region = domain.allocate(4096, Access.LOCAL);
    region.close();
    assertFalse(region.memory().scope().isAlive());
  }
}
