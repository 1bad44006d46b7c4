package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.testkit.Simulation;
import io.proverb.verbs.Capability;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.testkit.DeviceProfile;
import io.proverb.verbs.testkit.SimulatedDevice;
import io.proverb.verbs.testkit.SimulatedHost;
import io.proverb.verbs.testkit.SimulatedQueuePair;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** One random life of a connection, with the invariants checked after every step. */
final class SeededRun {
  private static final int ACTIONS = 120;
  private static final int FLOOD_MESSAGES = 40;

  private enum Ending {
    DRAIN,
    CLOSE,
    ABORT,
    SETUP_FAILS,
    QUEUE_BREAKS,
    PORT_GOES_DOWN,
    CABLE_IS_CUT
  }

  private enum Delay {
    SENDS,
    RECEIVES,
    WIRE
  }

  private final Simulation sim;
  private final SplittableRandom random;
  private final WireChecker wire = new WireChecker();
  private final Ending ending;
  private final boolean local;
  private final List<SeededEnd> ends = new ArrayList<>();
  private final Set<Object> delays = new HashSet<>();

  /** Whether something has happened after which the connection may be lost. */
  private boolean harmed;

  SeededRun(Simulation sim, long seed) {
    this.sim = sim;
    random = new SplittableRandom(seed);
    ending = random.nextBoolean() ? pick(Ending.DRAIN, Ending.CLOSE) : pick(Ending.values());
    local = random.nextInt(3) == 0;
    wire.local = local;
    sim.fabric().tap(wire);
    ends.add(new SeededEnd(sim, random));
    ends.add(new SeededEnd(sim, random));
  }

  void run() throws IOException {
    ends.forEach(end -> shape(end.host.provider().device()));
    live();
  }

  void run(DeviceProfile server, DeviceProfile client) throws IOException {
    ends.getFirst().host.provider().device().profile(server);
    ends.getLast().host.provider().device().profile(client);
    live();
  }

  private void live() throws IOException {
    if (connect()) {
      int turningPoint = random.nextInt(ACTIONS);
      for (int action = 0; action < ACTIONS; action++) {
        if (action == turningPoint) {
          turn(anyEnd());
        }
        act(anyEnd());
      }
      finish();
    }
    ends.forEach(SeededEnd::close);
    sim.advance(Duration.ofMinutes(2));
    for (SeededEnd end : ends) {
      assertEquals(List.of(), end.host.provider().leaks());
      assertTrue(end.transfersAreDone(), "a transfer never ended");
    }
    wire.check();
  }

  private void shape(SimulatedDevice device) {
    device.limits(
        new DeviceLimits(
            pick(2, 3, 5, 9, 20, 300),
            1 << 16,
            pick(1, 2, 4),
            pick(0, 64, 512, Integer.MAX_VALUE),
            pick(1, 2, 16),
            pick(1, 2, 16),
            1 << 30,
            pick(512L << 10, 8L << 20, Long.MAX_VALUE)));
    if (local) {
      device.linkType(LinkType.MEMORY).with(Capability.SHARED_MEMORY);
    }
    device.windowsNeedBind(random.nextBoolean());
    device.without(Capability.RNR_RETRY, pick(Capability.ACKNOWLEDGED_COMPLETION, Capability.IPV6));
  }

  private String uri(String keepalive) {
    if (random.nextInt(3) == 0) {
      // Receives this long start with a small window.
      return "%s?max-send-size=4096&max-fragmented-size=128KiB&keepalive=%s"
          .formatted(ends.getFirst().host.uri("smbdirect", 445), keepalive);
    }
    return "%s?credits=%d&max-send-size=%d&max-receive-size=%d&max-fragmented-size=128KiB&keepalive=%s"
        .formatted(
            ends.getFirst().host.uri("smbdirect", 445),
            pick(1, 2, 3, 4, 7, 32, 255),
            pick(128, 1364, 4096),
            pick(200, 1364, 8192),
            keepalive);
  }

  private boolean connect() throws IOException {
    SeededEnd server = ends.getFirst();
    SeededEnd client = ends.getLast();
    String keepalive = pick("0", "10s", "120s");
    try (var listener = server.host.proverb().listenMessages(uri(keepalive))) {
      if (ending == Ending.SETUP_FAILS) {
        harmed = true;
        anyEnd().host.provider().failNthCall(1 + random.nextInt(12));
      }
      client.connection = client.host.proverb().connectMessages(uri(keepalive));
      server.connection = listener.accept(Duration.ofSeconds(1));
      server.openMemory();
      client.openMemory();
      return true;
    } catch (IOException e) {
      tolerate(e);
      return false;
    }
  }

  private void turn(SeededEnd end) {
    harmed |= ending != Ending.DRAIN && ending != Ending.CLOSE;
    SimulatedHost provider = end.host.provider();
    switch (ending) {
      case CLOSE -> end.close();
      case ABORT -> end.connection.abort();
      case QUEUE_BREAKS -> provider.queuePairs().forEach(qp -> qp.breakAfter(random.nextInt(20)));
      case PORT_GOES_DOWN -> provider.device().portDown();
      case CABLE_IS_CUT -> provider.device().portDownSilently();
      case DRAIN, SETUP_FAILS -> {}
    }
  }

  private void act(SeededEnd end) throws IOException {
    int choice = random.nextInt(100);
    try {
      if (choice < 30) {
        end.trySend();
      } else if (choice < 45) {
        if (!end.deaf) {
          end.tryReceive(peerOf(end));
        }
      } else if (choice < 53) {
        // An end that closes takes its memory with it, which would fail the peer's transfers.
        if (ending != Ending.CLOSE) {
          end.startTransfer(peerOf(end));
        }
      } else if (choice < 59) {
        toggleDelay(end);
      } else if (choice < 61) {
        letTimePass();
      } else if (choice < 62 && peerOf(end).deaf && random.nextInt(4) == 0) {
        flood(end);
      } else {
        step(1 + random.nextInt(random.nextInt(8) == 0 ? 400 : 20));
      }
    } catch (IOException e) {
      tolerate(e);
    }
  }

  /** Takes a reader to the limit at which it grants nothing, while it goes on sending itself. */
  private void flood(SeededEnd end) throws IOException {
    for (int i = 0; i < FLOOD_MESSAGES; i++) {
      end.trySend(SeededEnd.LONGEST / 2);
      peerOf(end).trySend();
      step(Integer.MAX_VALUE);
    }
  }

  private void toggleDelay(SeededEnd end) {
    // No provider reports a disconnect ahead of a receive that it has acknowledged.
    Delay kind = ending == Ending.CLOSE ? pick(Delay.SENDS, Delay.WIRE) : pick(Delay.values());
    Object delay = List.of(end, kind);
    boolean on = !delays.remove(delay) && delays.add(delay);
    end.host.provider().queuePairs().forEach(queuePair -> delay(queuePair, kind, on));
  }

  private static void delay(SimulatedQueuePair queuePair, Delay kind, boolean on) {
    switch (kind) {
      case SENDS -> queuePair.holdSendCompletions(on);
      case RECEIVES -> queuePair.holdReceiveCompletions(on);
      case WIRE -> queuePair.pause(on);
    }
  }

  private void endDelays() {
    delays.clear();
    for (SeededEnd end : ends) {
      for (SimulatedQueuePair queuePair : end.host.provider().queuePairs()) {
        EnumSet.allOf(Delay.class).forEach(kind -> delay(queuePair, kind, false));
      }
    }
  }

  /** Keepalives must not cost a healthy connection, unless a reader is at its final limit. */
  private void letTimePass() throws IOException {
    endDelays();
    step(Integer.MAX_VALUE);
    if (harmed || ends.stream().allMatch(SeededEnd::hasRoomForKeepalives)) {
      sim.advance(Duration.ofSeconds(pick(1, 20, 130)));
    }
  }

  private void step(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      assertTrue(i < 2_000_000, "the ends never fall silent");
      if (!sim.step()) {
        if (!harmed && delays.isEmpty()) {
          ends.forEach(end -> end.checkProgress(peerOf(end)));
        }
        return;
      }
      wire.check();
      for (SeededEnd end : ends) {
        assertEquals(0, end.host.provider().rnrEvents(), "a send found no receive");
        end.checkSlots();
      }
    }
  }

  private void finish() throws IOException {
    endDelays();
    for (boolean moved = true; moved; ) {
      step(Integer.MAX_VALUE);
      moved = false;
      for (SeededEnd end : ends) {
        try {
          moved |= end.tryReceive(peerOf(end));
        } catch (IOException e) {
          tolerate(e);
        }
      }
    }
    for (SeededEnd end : ends) {
      end.checkTransfers(harmed, local);
      if (!harmed && end.connection.isOpen()) {
        assertEquals(0, peerOf(end).undelivered(), "messages were lost");
        int expected = ending == Ending.CLOSE ? -1 : 0;
        assertEquals(expected, end.connection.tryReceive(ByteBuffer.allocate(1)));
      }
    }
  }

  /** A send to a peer that has closed is the one failure that needs no harm. */
  private void tolerate(IOException failure) throws IOException {
    boolean peerClosed = ending == Ending.CLOSE && ends.stream().anyMatch(SeededEnd::isClosed);
    if (failure instanceof ProtocolException || !(harmed || peerClosed)) {
      throw failure;
    }
  }

  private SeededEnd anyEnd() {
    return ends.get(random.nextInt(2));
  }

  private SeededEnd peerOf(SeededEnd end) {
    return ends.get(1 - ends.indexOf(end));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
