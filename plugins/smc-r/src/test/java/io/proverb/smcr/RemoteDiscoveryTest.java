package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.settings.Settings;
import io.proverb.verbs.Driver;
import io.proverb.verbs.testkit.DeviceProfile;
import io.proverb.verbs.testkit.PostedRequest;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two hosts with no setting and no TCP option find each other through the connection manager. */
class RemoteDiscoveryTest {
  private static final long SECOND_NS = 1_000_000_000;

  private final Net net = new Net();
  private final String uri = net.server.uri("smc-r", 7000);

  @AfterEach
  void close() {
    assertEquals(0, net.rnrEvents());
    net.close();
  }

  /** Connects, checks that the ends agree and that only the application's bytes arrive. */
  private String protocolTo(Listener<ByteStream> listener) throws IOException {
    var pair = new Net.Pair(net.client.proverb().connectStream(uri), listener.accept());
    assertEquals(pair.server().path().protocol(), pair.client().path().protocol());
    net.exchange(pair, 10_000);
    return pair.client().path().protocol();
  }

  private Listener<ByteStream> listen(String scheme) throws IOException {
    return net.server.proverb().listenStreams(net.server.uri(scheme, 7000));
  }

  @ParameterizedTest
  @EnumSource(
      value = DeviceProfile.class,
      names = {"MLX5", "MLX5_INFINIBAND", "BNXT_RE", "HNS"})
  void shouldSpeakSmcRWithDefaultUris(DeviceProfile profile) throws IOException {
    net.shape(device -> device.profile(profile));
    assertEquals("smc-r", protocolTo(listen("smc-r")));
    assertEquals(0, net.sim.now());
  }

  @Test
  void shouldServeManyConnectsOnOneChannelAndEndItWhenIdle() throws IOException {
    net.server.proverb().listenStreams(uri + "?idle-timeout=0");
    List<CompletableFuture<Connection>> connects =
        Stream.generate(() -> net.client.proverb().connectAsync(uri)).limit(100).toList();
    net.sim.runUntilIdle();
    connects.forEach(connect -> assertEquals("smc-r", connect.join().path().protocol()));
    assertEquals(2, net.server.provider().queuePairs().size());
    net.sim.advance(Duration.ofSeconds(61));
    assertEquals(1, net.server.provider().queuePairs().size());
  }

  @Test
  void shouldNeverListenOnOrCallTheTcpPortThroughAnIwarpAdapter() throws IOException {
    net.shape(device -> device.profile(DeviceProfile.CXGB4));
    assertEquals("tcp", protocolTo(listen("smc-r")));
    assertFalse(net.server.provider().openResources().toString().contains("listener"));
    assertEquals(List.of(), net.client.provider().leaks());
  }

  @Test
  void shouldGiveAPlainServerAndAPlainClientOnlyTheApplicationsBytes() throws IOException {
    try (Listener<ByteStream> plain = listen("tcp")) {
      assertEquals("tcp", protocolTo(plain));
    }
    Listener<ByteStream> listener = listen("smc-r");
    net.exchange(
        new Net.Pair(
            net.client.proverb().connectStream(net.server.uri("tcp", 7000)), listener.accept()),
        10_000);
    assertEquals(0, net.sim.now());
  }

  @Test
  void shouldDelayOnlyTheFirstConnectToAPeerWithNoAdapterAndFindOneThatComesLater()
      throws IOException {
    Listener<ByteStream> listener = listen("smc-r");
    net.server.provider().device().portDownSilently();
    assertEquals("tcp", protocolTo(listener));
    assertTrue(net.sim.now() <= SECOND_NS, () -> net.sim.now() + " ns");
    for (int later = 0; later < 20; later++) {
      long startNs = net.sim.now();
      assertEquals("tcp", protocolTo(listener));
      assertEquals(startNs, net.sim.now());
      net.sim.advance(Duration.ofSeconds(7));
    }
    net.server.provider().device().portUp();
    net.sim.advance(Duration.ofSeconds(30));
    protocolTo(listener);
    net.sim.runUntilIdle();
    assertEquals("smc-r", protocolTo(listener));
  }

  @Test
  void shouldFindAListenerThatWasNotThereAtTheFirstTry() throws IOException {
    assertThrows(ConnectException.class, () -> net.client.proverb().connectStream(uri));
    assertEquals("smc-r", protocolTo(listen("smc-r")));
  }

  @Test
  void shouldWaitForASlowListenerWhoseAdapterAnswers() throws IOException {
    Listener<ByteStream> listener = listen("smc-r");
    net.server.provider().onQueuePair(queuePair -> queuePair.pause(true));
    CompletableFuture<Connection> connect = net.client.proverb().connectAsync(uri);
    net.sim.advance(Duration.ofSeconds(3));
    net.server.provider().onQueuePair(_ -> {});
    net.server.provider().queuePairs().forEach(queuePair -> queuePair.pause(false));
    assertEquals("smc-r", listener.accept().path().protocol());
    net.sim.runUntilIdle();
    assertEquals("smc-r", connect.join().path().protocol());
  }

  @Test
  void shouldSendNothingToAnotherRdmaServiceOnThatPort() throws IOException {
    Driver driver = net.server.provider().open(net.sim.newReactor(), Settings.DEFAULTS);
    driver.listen(
        new InetSocketAddress(net.server.address(), 7000),
        Settings.DEFAULTS,
        request -> request.reject("not for you"));
    List<PostedRequest> posted = net.record(net.client);
    assertEquals("tcp", protocolTo(listen("smc-r")));
    assertEquals(List.of(), posted.stream().filter(PostedRequest::isSend).toList());
  }

  /** A connection may fail, but one end never speaks SMC-R to another that takes it for data. */
  @Test
  void shouldNeverDisagreeWhereverTheChannelBreaks() throws IOException {
    Set<String> outcomes = new HashSet<>();
    for (int steps = 0; steps < 120; steps += 2) {
      try (var each = new Net(steps, 0)) {
        String target = each.server.uri("smc-r", 7000);
        Listener<ByteStream> listener = each.server.proverb().listenStreams(target);
        CompletableFuture<Connection> connect = each.client.proverb().connectAsync(target);
        IntStream.range(0, steps).forEach(_ -> each.sim.step());
        (steps % 4 == 0 ? each.server : each.client)
            .provider().queuePairs().stream().limit(1).forEach(SimulatedQueuePair::breakNow);
        each.sim.advance(Duration.ofSeconds(40));
        if (connect.isCompletedExceptionally()) {
          outcomes.add("failed");
        } else {
          var pair = new Net.Pair((ByteStream) connect.join(), listener.tryAccept().orElseThrow());
          assertEquals(pair.server().path().protocol(), pair.client().path().protocol());
          outcomes.add(pair.client().path().protocol());
        }
      }
    }
    assertEquals(Set.of("failed", "smc-r", "tcp"), outcomes);
  }
}
