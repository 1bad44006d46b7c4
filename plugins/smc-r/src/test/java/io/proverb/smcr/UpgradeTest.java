package io.proverb.smcr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.core.ProverbRuntime;
import io.proverb.testkit.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One end's plugin is replaced while a connection joins an idle link group. */
@ParameterizedClass
@EnumSource(Cursors.class)
class UpgradeTest {
  private static final int SEEDS = 5;
  private static final int MOST_STEPS = 500;

  private final Cursors cursors;

  UpgradeTest(Cursors cursors) {
    this.cursors = cursors;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shouldNotFallBackAtAnyStepOfTheHandshake(boolean atClient) throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      boolean overlapped = true;
      for (int steps = 0; overlapped && steps < MOST_STEPS; steps++) {
        try (var net = new Net(seed, 0, cursors, Map.of())) {
          overlapped = upgradeAfter(steps, net, atClient ? net.client : net.server);
        }
      }
    }
  }

  /** Returns whether the handshake was still going on. */
  private static boolean upgradeAfter(int steps, Net net, Simulation.Host host) throws IOException {
    ProverbRuntime.Registration old = host.proverb().add(new SmcR(0));
    Listener<ByteStream> listener = net.listen("");
    net.connect("").close();
    net.sim.runUntilIdle();
    CompletableFuture<Connection> connecting = net.client.proverb().connectAsync(net.uri(""));
    for (int i = 0; i < steps; i++) {
      net.sim.step();
    }
    boolean overlapped = !connecting.isDone();

    host.proverb().add(new SmcR(0));
    CompletableFuture<Void> retired = old.retire();

    net.sim.runUntil(connecting::isDone);
    var pair = new Net.Pair((ByteStream) connecting.join(), listener.accept());
    assertEquals("smc-r", pair.client().path().protocol(), steps + ": " + pair.client().path());
    net.exchange(pair, 1000);
    pair.close();
    net.sim.advance(Duration.ofMillis(500));
    assertTrue(retired.isDone(), "the old revision is still in use");
    return overlapped;
  }
}
