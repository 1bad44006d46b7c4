package io.proverb.reliability.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.smcr.SmcR;
import io.proverb.smcr.wire.ClcReader;
import io.proverb.testkit.Simulation;
import io.proverb.verbs.Capability;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Stands between two SMC-R ends and changes the handshake messages that they exchange. Each end
 * must connect, fall back or fail, and give everything up afterwards.
 */
final class ClcFuzz {
  private static final List<String> VERSIONS = List.of("2.1", "2", "1");

  private ClcFuzz() {}

  static void run(Input input) throws IOException {
    if (input.below(4) == 3) {
      parse(input);
      return;
    }
    try (var sim = new Simulation(input.u8())) {
      Simulation.Host server = sim.addHost(new SmcR());
      Simulation.Host client = sim.addHost(new SmcR());
      Simulation.Host middle = sim.addHost();
      if (input.flag()) {
        server.provider().device().with(Capability.SHARED_MEMORY);
        client.provider().device().with(Capability.SHARED_MEMORY);
      }
      String query = "?discovery=assume&rmb-size=16KiB&idle-timeout=1s&version=";
      Listener<Connection> listener =
          server.proverb().listen(server.uri("smc-r", 1) + query + input.oneOf(VERSIONS));
      Listener<ByteStream> relay = middle.proverb().listenStreams(middle.uri("tcp", 2));
      String uri = middle.uri("smc-r", 2) + query + input.oneOf(VERSIONS);
      List<CompletableFuture<Connection>> attempts = new ArrayList<>();
      for (int contacts = 1 + input.below(3); contacts > 0; contacts--) {
        attempts.add(client.proverb().connectAsync(uri));
        List<ByteStream> legs =
            List.of(relay.accept(), middle.proverb().connectStream(server.uri("tcp", 1)));
        for (int turn = 0; turn < 4; turn++) {
          sim.runUntilIdle();
          pass(input, legs.get(turn % 2), legs.get(1 - turn % 2));
        }
      }
      sim.advance(Duration.ofMinutes(1));
      assertTrue(attempts.stream().allMatch(Future::isDone), "a handshake hangs");
      attempts.forEach(attempt -> attempt.thenAccept(Connection::abort));
      listener.close();
      sim.advance(Duration.ofMinutes(5));
      assertEquals(List.of(), server.provider().leaks());
      assertEquals(List.of(), client.provider().leaks());
    }
  }

  private static void pass(Input input, ByteStream from, ByteStream to) {
    ByteBuffer message = ByteBuffer.allocate(4096);
    try {
      if (from.tryRead(message) > 0) {
        to.write(
            input.flag()
                ? ByteBuffer.wrap(input.vary(Input.bytesOf(message.flip())))
                : message.flip());
      }
    } catch (IOException _) {
      to.abort();
    }
  }

  /** Any bytes between a valid header and trailer, cut anywhere. */
  private static void parse(Input input) throws IOException {
    int eyeCatcher = 0xE2D4C3D9;
    int piece = 1 + input.u8();
    int type = 1 + input.below(4);
    byte[] body = input.take(2048);
    ByteBuffer bytes = ByteBuffer.allocate(body.length + 11);
    bytes
        .putInt(eyeCatcher)
        .put((byte) type)
        .putShort((short) bytes.capacity())
        .put(body)
        .putInt(eyeCatcher)
        .flip();
    try {
      assertNotNull(
          new ClcReader()
              .poll(
                  target -> {
                    int count = Math.min(piece, Math.min(target.remaining(), bytes.remaining()));
                    target.put(bytes.slice(bytes.position(), count));
                    bytes.position(bytes.position() + count);
                    return count;
                  }));
    } catch (ProtocolException e) {
      assertNotNull(e.getMessage());
    }
  }
}
