package io.proverb.smbdirect;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.testkit.Simulation;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.testkit.DeviceProfile;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The seeded runs between each two adapters that can reach each other. */
class DeviceProfilesTest {
  static Stream<Arguments> pairs() {
    return Stream.of(DeviceProfile.values())
        .flatMap(
            server ->
                Stream.of(DeviceProfile.values())
                    .filter(client -> client.linkType() == server.linkType())
                    .map(client -> Arguments.of(server, client)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void shouldKeepEveryInvariant(DeviceProfile server, DeviceProfile client) {
    long runs = Long.getLong("proverb.simulation.profile-runs", 3);
    long first = Objects.hash(server.name(), client.name());
    for (long seed = first; seed < first + runs; seed++) {
      try (var sim = new Simulation(seed)) {
        new SeededRun(sim, seed).run(server, client);
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e, e);
      }
    }
  }

  /** The listener's adapter hides the offer, and the connector's refuses a reply above it. */
  @Test
  void shouldAnswerAnOfferOfFewReadsThatTheAdapterDoesNotShow() throws IOException {
    try (var sim = new Simulation(1)) {
      Simulation.Host server = sim.addHost(new SmbDirect());
      Simulation.Host client = sim.addHost(new SmbDirect());
      server.provider().device().profile(DeviceProfile.IRDMA);
      client
          .provider()
          .device()
          .profile(DeviceProfile.IRDMA)
          .limits(new DeviceLimits(895, 1 << 16, 3, 32, 2, 2, 1 << 30, Long.MAX_VALUE));
      String uri = server.proverb().listenMessages(server.uri("smbdirect", 5445)).uri();
      assertEquals("sim", client.proverb().connectMessages(uri).path().provider());
    }
  }
}
