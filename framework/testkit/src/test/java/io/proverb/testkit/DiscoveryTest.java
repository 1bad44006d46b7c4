package io.proverb.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.TransportPath;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Scope;
import io.proverb.plugin.TcpLink;
import io.proverb.plugin.TcpProtocol;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.verbs.Rendezvous;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Whether a TCP connection reaches the plugin at all. This plugin records that, and declines. */
class DiscoveryTest {
  private final Simulation sim = new Simulation(3);
  private final List<String> handedOver = new ArrayList<>();
  private final Simulation.Host client = sim.addHost(new Decliner());
  private final Simulation.Host server = sim.addHost(new Decliner());

  @AfterEach
  void close() {
    sim.close();
  }

  private ByteStream connect(Simulation.Host from, String clientUri, String serverQuery)
      throws IOException {
    Listener<ByteStream> listener =
        server.proverb().listenStreams(server.uri("decliner", 7000) + serverQuery);
    ByteStream stream = from.proverb().connectStream(clientUri);
    stream.write(ByteBuffer.wrap(new byte[] {42}));
    ByteStream accepted = listener.accept();
    ByteBuffer in = ByteBuffer.allocate(2);
    assertEquals(1, accepted.read(in));
    assertEquals(42, in.get(0));
    return accepted;
  }

  @Test
  void shouldKeepAPeerThatShowedNothingFromThePluginAndCountTheReason() throws IOException {
    client.provider().device().portDownSilently();
    TransportPath path = connect(client, server.uri("decliner", 7000), "").path();

    assertEquals(List.of(), handedOver);
    assertEquals("tcp", path.protocol());
    String reason = path.fallbackReason().orElseThrow();
    assertTrue(
        reason.contains("rendezvous directory") && reason.contains("discovery=assume"), reason);
    assertEquals(Map.of(reason, 1L), server.proverb().status().getLast().counters());
  }

  @Test
  void shouldHandOverBothEndsWhenTheUserSaysSo() throws IOException {
    TransportPath path =
        connect(client, server.uri("decliner", 7000) + "?discovery=assume", "?discovery=assume")
            .path();

    assertEquals(Set.of("connect", "accept"), Set.copyOf(handedOver));
    assertEquals("tcp (fallback: declined)", path.toString());
  }

  @Test
  void shouldHandOverBothEndsOfALocalConnection() throws IOException {
    server.provider().offerRendezvous(true);

    connect(server, server.uri("decliner", 7000), "");

    assertEquals(Set.of("connect", "accept"), Set.copyOf(handedOver));
  }

  @Test
  void shouldNotMistakeALocalPlainClientForAnAnnouncedOne() throws IOException {
    server.provider().offerRendezvous(true);

    assertTrue(connect(server, server.uri("tcp", 7000), "").path().isFallback());
    assertEquals(List.of(), handedOver);
  }

  @Test
  void shouldGoOnInPlainTcpWhenAnotherServerGotTheConnection() throws IOException {
    server.provider().offerRendezvous(true);
    Listener<ByteStream> plain = server.proverb().listenStreams(server.uri("tcp", 7000));
    Rendezvous rendezvous =
        server.provider().open(sim.newReactor(), Settings.DEFAULTS).rendezvous().orElseThrow();
    // A server with an equal address, which takes the registration and never sees the connection.
    rendezvous.publish(
        "decliner",
        plain.address(),
        line ->
            new Rendezvous.LineHandler() {
              @Override
              public void onMessage(byte[] message) {
                if (message.length > 1) {
                  line.send(new byte[] {2});
                } else {
                  line.close();
                }
              }

              @Override
              public void onEnded() {
                line.close();
              }
            });
    long start = sim.now();

    ByteStream stream = server.proverb().connectStream(server.uri("decliner", 7000));

    assertTrue(stream.path().isFallback());
    assertEquals(5_000_000_000L, sim.now() - start);
    assertEquals(List.of(), handedOver);
  }

  @Test
  void shouldTellALocalNewcomerWhichLimitItMet() throws IOException {
    server.provider().offerRendezvous(true);
    String uri = server.proverb().listenStreams(server.uri("decliner", 7000) + "?backlog=1").uri();
    server.proverb().connectStream(uri);

    var refusal = assertThrows(ConnectException.class, () -> server.proverb().connectStream(uri));

    assertTrue(refusal.getMessage().contains("backlog=1"), refusal.getMessage());
  }

  @Test
  void shouldFailWithTheReasonWhenFallbackIsOff() throws IOException {
    server.proverb().listenStreams(server.uri("tcp", 7000));

    var refusal =
        assertThrows(
            ConnectException.class,
            () -> client.proverb().connectStream(server.uri("decliner", 7000) + "?fallback=false"));

    assertTrue(
        refusal.getMessage().contains("fallback=false, and the peer did not show"),
        refusal.getMessage());
  }

  private final class Decliner implements TcpProtocol {
    @Override
    public String scheme() {
      return "decliner";
    }

    @Override
    public boolean isStream() {
      return true;
    }

    @Override
    public List<Setting<?>> settings() {
      return List.of();
    }

    @Override
    public Engine start(Scope scope) {
      return new Engine() {
        @Override
        public void connect(Endpoint endpoint, TcpLink link) {
          handedOver.add("connect");
          link.fallBack("declined");
        }

        @Override
        public void accept(Endpoint endpoint, TcpLink link) {
          handedOver.add("accept");
          link.fallBack("declined");
        }

        @Override
        public void retire() {
          scope.close();
        }
      };
    }
  }
}
