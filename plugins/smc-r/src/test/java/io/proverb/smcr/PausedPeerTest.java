package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A Proverb peer that handles no message for a long time, while its device still acknowledges. */
@ParameterizedClass
@EnumSource(Cursors.class)
class PausedPeerTest {
  private static final Duration PAUSE = Duration.ofMinutes(9);

  final Net net;

  PausedPeerTest(Cursors cursors) {
    net = new Net(cursors);
  }

  @AfterEach
  void closeNet() {
    net.close();
  }

  private void pauseServer() {
    net.server.provider().holdReceiveCompletions(true);
    net.sim.advance(PAUSE);
  }

  private void resumeServer() {
    net.server.provider().holdReceiveCompletions(false);
    net.sim.runUntilIdle();
  }

  @Test
  void shouldOutwaitTestLink() throws IOException {
    Net.Pair pair = net.open("max-recv-wr=2");

    pauseServer();
    resumeServer();

    net.exchange(pair, 100_000);
    assertEquals(0, net.rnrEvents());
  }

  @Test
  void shouldOutwaitDeleteRkeyOfConnectionThatClosedEarlier() throws IOException {
    Net.Pair pair = net.open("");
    net.connect("shared-cursors=false").close();
    net.sim.runUntilIdle();

    pauseServer();
    resumeServer();

    net.exchange(pair, 100_000);
  }

  @Test
  void shouldKeepOtherConnectionsWhenConfirmRkeyOutlastsAConnect() throws IOException {
    Net.Pair pair = net.open("");
    var connect = net.client.proverb().connectAsync(net.uri("shared-cursors=false"));

    pauseServer();
    resumeServer();

    assertTrue(connect.isCompletedExceptionally());
    net.exchange(pair, 100_000);
    net.exchange(net.connect("shared-cursors=false"), 100);
  }

  @Test
  void shouldOutwaitConfirmLinkWithinConnectTimeout() throws IOException {
    Listener<ByteStream> listener = net.listen("");
    net.client.provider().holdReceiveCompletions(true);
    var connect = net.client.proverb().connectAsync(net.uri(""));
    net.sim.advance(Duration.ofSeconds(20));
    assertFalse(connect.isDone());

    net.client.provider().holdReceiveCompletions(false);

    assertEquals("smc-r", listener.accept().path().protocol());
  }

  @Test
  void shouldDeliverWhatWasWrittenAndClosedDuringPause() throws IOException {
    Net.Pair pair = net.open("");
    net.server.provider().holdReceiveCompletions(true);
    var pump = new Pump(pair.client(), pair.server(), 200_000, 1000);
    while (pump.write(1000)) {
      net.sim.runUntilIdle();
    }
    pair.client().close();

    pauseServer();
    resumeServer();

    net.run(List.of(pump));
    assertEquals(-1, pair.server().read(ByteBuffer.allocate(1)));
  }

  @Test
  void shouldNoticePeerThatVanishesDuringPause() throws IOException {
    Net.Pair pair = net.open("");
    pauseServer();
    long startNs = net.sim.now();

    net.server.provider().device().portDownSilently();

    assertThrows(SocketException.class, () -> pair.client().read(ByteBuffer.allocate(1)));
    assertTrue(net.sim.now() - startNs < Duration.ofSeconds(10).toNanos());
  }

  @Test
  void shouldGiveUpAtLinkTimeoutThatUserSet() throws IOException {
    Net.Pair pair = net.open("link-timeout=4s");

    pauseServer();

    var lost =
        assertThrows(SocketException.class, () -> pair.client().read(ByteBuffer.allocate(1)));
    assertTrue(lost.getMessage().contains("link-timeout"), lost.getMessage());
  }
}
