package io.proverb.smcr;

import io.proverb.verbs.testkit.DeviceProfile;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
    long runs = Long.getLong("proverb.simulation.profile-runs", 2);
    long first = Objects.hash(server.name(), client.name());
    for (long seed = first; seed < first + runs; seed++) {
      try {
        SeededRun.run(seed, server, client);
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("seed " + seed + ": " + e, e);
      }
    }
  }
}
