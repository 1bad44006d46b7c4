package io.proverb.iwarp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.settings.Settings;
import io.proverb.verbs.Acceptor;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectRequest;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Route;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.testkit.TestReactor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A driver on loopback, and the ways to put a {@link RawPeer} opposite it. */
abstract class RawPeerFixture {
  static final String TERMINATE = "4147 00000000 00000002 00000001 00000000";
  static final String EMPTY_WRITE = "c140 00000001 0000000000000000";
  static final String OWN_EMPTY_WRITE = "c140 00000001 50524f5645524231";
  static final ConnectParameters DEPTHS = new ConnectParameters(2, 3, Retries.NO_RNR);

  final TestReactor reactor = new TestReactor();
  final Driver driver = new IwarpProvider().open(reactor, Settings.DEFAULTS);
  final ArrayDeque<ConnectRequest> requests = new ArrayDeque<>();
  final List<RawPeer> peers = new ArrayList<>();
  Acceptor acceptor;
  RawPeer peer;
  Side side;

  static String send(int msn) {
    return "4143 00000000 00000000 %08x 00000000".formatted(msn);
  }

  static String readRequest(int msn, int size, int stag, long offset) {
    return "4141 00000000 00000001 %08x 00000000 00000001 0000000000000000 %08x %08x %016x"
        .formatted(msn, size, stag, offset);
  }

  void listen(Settings settings) throws VerbsException {
    acceptor =
        driver.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), settings, requests::add);
  }

  RawPeer dial() throws IOException {
    if (acceptor == null) {
      listen(Settings.DEFAULTS);
    }
    return adopt(SocketChannel.open(acceptor.address()));
  }

  private RawPeer adopt(SocketChannel channel) throws IOException {
    peer = new RawPeer(reactor, channel);
    peers.add(peer);
    return peer;
  }

  /** Has a raw peer send a request, which the provider accepts with the given reply. */
  void accept(String request, String reply) throws IOException {
    dial().send(Bytes.hex(Bytes.REQUEST + request));
    acceptNext();
    peer.expect(Bytes.hex(Bytes.REPLY + reply));
  }

  void acceptNext() throws VerbsException {
    reactor.runUntil("a request", () -> !requests.isEmpty());
    side = new Side(reactor, requests.peek());
    requests.remove().accept(DEPTHS);
  }

  Route resolve(InetSocketAddress address, Settings settings) {
    List<Route> routes = new ArrayList<>();
    driver.resolve(address, settings, Duration.ofSeconds(5), routes::add, _ -> {});
    reactor.runUntil("a route", () -> !routes.isEmpty());
    return routes.getFirst();
  }

  void acceptPlainly() throws IOException {
    accept("1002 0004 0002 0002", "1002 0004 0003 0002");
  }

  /** Has the provider connect to a raw peer, which expects the given request. */
  void connect(Settings settings, String request) throws IOException {
    try (var server =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      Route route = resolve((InetSocketAddress) server.getLocalAddress(), settings);
      side = new Side(reactor, route);
      route.connect(DEPTHS);
      adopt(server.accept()).expect(Bytes.hex(Bytes.REQUEST + request));
    }
  }

  void assertListenerServes() throws IOException {
    acceptPlainly();
    side.receive(4);
    peer.sendFpdu(send(1) + "01020304");
    assertEquals(CompletionStatus.SUCCESS, side.next().status());
    assertEquals("01020304", Bytes.hex(Core.content(side.memory, 4)));
  }

  @AfterEach
  void closeAll() throws IOException {
    for (RawPeer each : peers) {
      each.close();
    }
    driver.close();
    reactor.close();
  }
}
