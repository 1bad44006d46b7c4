package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.testkit.Simulation;
import io.proverb.verbs.Capability;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.SuggestedSizes;
import io.proverb.verbs.testkit.SetupCall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Memory follows use, where all of the credits' receives would take megabytes. */
class WindowTest extends OnSimulation {
  private Simulation.Host client;

  private void connectOver(LinkType link) throws IOException {
    wire.local = link == LinkType.MEMORY;
    client = sim.addHost(new SmbDirect());
    for (Simulation.Host end : List.of(host, client)) {
      end.provider()
          .device()
          .linkType(link)
          .with(Capability.SHARED_MEMORY)
          .suggestedSizes(new SuggestedSizes(8112, 0, 0));
    }
    listen("provider=sim");
    other = client.proverb().connectMessages(host.uri("smbdirect", 445) + "?provider=sim");
    connection = listener.accept(SOON);
  }

  private void exchange(int count, int length) throws IOException {
    for (int i = 0; i < count; i++) {
      send(other, Frames.pattern(length));
      assertArrayEquals(Frames.pattern(length), receive(connection));
      send(connection, Frames.pattern(1));
      receive(other);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"IWARP", "MEMORY"})
  void shouldStaySmallForRequestsAndForATrickleAndGrowForBulk(LinkType link) throws IOException {
    connectOver(link);
    exchange(500, 64);
    for (int i = 0; i < 100; i++) {
      sim.advance(Duration.ofMillis(10));
      send(other, Frames.pattern(64));
      receive(connection);
    }
    assertEquals(15, counter("credits.target"));
    assertTrue(counter("buffer-bytes") <= 320 * KIB);

    exchange(3, MIB);

    assertEquals(255, counter("credits.target"));
  }

  @Test
  void shouldGiveMemoryBackOnceTrafficIsLightAgain() throws IOException {
    connectOver(LinkType.MEMORY);
    long before = host.provider().registeredBytes();
    exchange(3, MIB);
    assertTrue(host.provider().registeredBytes() > before + 2 * MIB);

    sim.advance(Duration.ofSeconds(30));
    exchange(300, 64);

    assertEquals(before, host.provider().registeredBytes());
    assertEquals(0, host.provider().committedBytes());
    exchange(3, MIB);
    assertEquals(255, counter("credits.target"));
  }

  @Test
  void shouldCarryOnWithTheWindowItHasWhenMemoryIsRefused() throws IOException {
    connectOver(LinkType.IWARP);
    sim.runUntilIdle();
    host.provider().failNext(SetupCall.ALLOCATE, Integer.MAX_VALUE);

    exchange(2, MIB);

    assertEquals(15, counter("credits.target"));
  }
}
