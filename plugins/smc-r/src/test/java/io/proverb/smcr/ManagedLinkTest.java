package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.settings.Settings;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.ClcCodec;
import io.proverb.smcr.wire.LinkToken;
import io.proverb.smcr.wire.Llc;
import io.proverb.smcr.wire.LlcCodec;
import io.proverb.smcr.wire.PeerId;
import io.proverb.smcr.wire.Version;
import io.proverb.verbs.Access;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.DeviceProfile;
import io.proverb.verbs.testkit.SetupCall;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links that the connection manager makes. */
class ManagedLinkTest {
  private final Net net = new Net().shape(device -> device.profile(DeviceProfile.IRDMA));

  @AfterEach
  void close() {
    assertEquals(0, net.rnrEvents());
    net.close();
  }

  private static void assertPlain(Net.Pair pair) {
    assertEquals("tcp", pair.client().path().protocol());
    assertEquals("tcp", pair.server().path().protocol());
  }

  @ParameterizedTest
  @ValueSource(strings = {"version=1", "version=2", "version=2.1", "max-send-wr=2&max-recv-wr=2"})
  void shouldCarryAStream(String settings) throws IOException {
    net.exchange(net.open(settings), 1 << 20);
  }

  @Test
  void shouldServeAClientThatCouldConnectDirectlyFromAServerWithNoCapability() throws IOException {
    net.client.provider().device().profile(DeviceProfile.MLX5);
    net.server.provider().device().profile(DeviceProfile.MLX5).capabilities(Set.of());
    net.exchange(net.open(""), 1 << 20);
  }

  @Test
  void shouldKeepItsCreditsWhereASendIsNeverRepeated() throws IOException {
    Net.Pair pair = net.open("rnr-credits=false&max-recv-wr=2");
    assertEquals("true", pair.client().path().negotiated().get("rnr-credits"));
    net.exchange(pair, 1 << 20);
  }

  @Test
  void shouldShareOneLinkAmongConnectsThatComeAtOnce() throws IOException {
    net.listen("");
    List<CompletableFuture<Connection>> connects =
        Stream.generate(() -> net.client.proverb().connectAsync(net.uri(""))).limit(20).toList();
    net.sim.runUntilIdle();
    connects.forEach(connect -> assertEquals("smc-r", connect.join().path().protocol()));
    assertEquals(1, net.server.provider().queuePairs().size());
    assertFalse(net.server.provider().openResources().toString().contains("listener"));
  }

  @Test
  void shouldFallBackBetweenDifferentKindsOfLink() throws IOException {
    net.server.provider().device().profile(DeviceProfile.MLX5_INFINIBAND);
    net.listen("");
    assertPlain(net.dial(""));
  }

  @Test
  void shouldHalveItsQueuesWhileMemoryIsShort() throws IOException {
    net.listen("");
    net.client.provider().failNext(SetupCall.ALLOCATE, 1);
    net.client.provider().failNext(SetupCall.CREATE_QUEUE_PAIR, 1);
    assertEquals(
        "64", net.connect("max-recv-wr=256").client().path().negotiated().get("max-recv-wr"));
  }

  @Test
  void shouldKeepToTheEids() throws IOException {
    net.listen("eid=ONE");
    assertPlain(net.dial("eid=OTHER"));
  }

  @Test
  void shouldWaitOnlyOnceForALinkThatCannotBeMade() throws IOException {
    net.listen("");
    net.server.provider().device().portDownSilently();
    assertPlain(net.dial(""));
    long firstNs = net.sim.now();
    assertPlain(net.dial(""));
    assertEquals(firstNs, net.sim.now());
  }

  @Test
  void shouldAgreeOnThePathWhicheverSetupCallFails() throws IOException {
    Set<String> paths = new HashSet<>();
    for (int call = 1; call <= 12; call++) {
      for (boolean atServer : List.of(true, false)) {
        try (Net each = new Net().shape(device -> device.profile(DeviceProfile.IRDMA))) {
          each.listen("");
          (atServer ? each.server : each.client).provider().failNthCall(call);
          Net.Pair pair = each.dial("");
          assertEquals(pair.client().path().protocol(), pair.server().path().protocol());
          each.exchange(pair, 1000);
          paths.add(pair.client().path().protocol());
        }
      }
    }
    assertEquals(Set.of("smc-r", "tcp"), paths);
  }

  /** The test is the client on TCP, and the link's first message is a guess. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shouldAcceptOnlyALinkThatBringsTheToken(boolean guessed) throws IOException {
    Listener<ByteStream> listener = net.listen("");
    ByteStream tcp =
        net.client.proverb().connectStream(net.server.uri("tcp", listener.address().getPort()));
    long peerId = PeerId.random(new SplittableRandom(1));
    var offer = new Clc.V2Offer(Clc.NO_GID, Version.V2_1, List.of("PROVERB"), Clc.Limits.FIXED);
    tcp.write(
        ClcCodec.encode(new Clc.Proposal(peerId, null, offer, false, Set.of(LinkType.IWARP))));
    var invitation = (Clc.Invitation) next(tcp);
    LinkToken token = invitation.token();

    callAndSend(
        invitation.port(), guessed ? new LinkToken(token.first(), token.second() + 1) : token);
    tcp.write(ClcCodec.encode(new Clc.Joined(peerId)));

    assertEquals(guessed ? Clc.Decline.class : Clc.Terms.class, next(tcp).getClass());
    tcp.abort();
  }

  private Clc next(ByteStream tcp) throws IOException {
    net.sim.runUntilIdle();
    ByteBuffer bytes = ByteBuffer.allocate(1024);
    tcp.read(bytes);
    return ClcCodec.decode(bytes.flip());
  }

  private void callAndSend(int port, LinkToken token) throws IOException {
    Driver driver = net.client.provider().open(net.sim.newReactor(), Settings.DEFAULTS);
    List<Route> routes = new ArrayList<>();
    driver.resolve(
        new InetSocketAddress(net.server.address(), port),
        Settings.DEFAULTS,
        Duration.ofSeconds(1),
        routes::add,
        _ -> {});
    net.sim.runUntilIdle();
    Route route = routes.getFirst();
    ProtectionDomain domain = route.device().createDomain();
    var config =
        new QueuePairConfig(route.device().createCompletionQueue(4), new QueueCapacity(1, 1, 1, 0));
    QueuePair queuePair =
        route.createQueuePair(
            domain,
            config,
            new QueuePairListener() {
              @Override
              public void onEstablished(ConnectParameters peer) {}

              @Override
              public void onEnded(VerbsException cause) {}
            });
    route.connect(new ConnectParameters(1, 1, Retries.NO_RNR));
    net.sim.runUntilIdle();
    MemoryRegion region = domain.allocate(Llc.LENGTH, Access.LOCAL);
    region.memory().copyFrom(MemorySegment.ofBuffer(LlcCodec.encode(token.message(), true)));
    queuePair.post(new SendRequest().send(0).add(region, 0, Llc.LENGTH));
  }
}
