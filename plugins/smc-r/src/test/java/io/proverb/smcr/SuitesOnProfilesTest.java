package io.proverb.smcr;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.proverb.verbs.testkit.DeviceProfile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The suites for two Proverb ends, on the profile of each real adapter. */
@EnabledIfSystemProperty(named = "proverb.simulation.profile-runs", matches = ".*")
@ParameterizedClass
@EnumSource(DeviceProfile.class)
class SuitesOnProfilesTest {
  @Parameter DeviceProfile profile;

  private void shape(Net net, TestInfo test) {
    assumeTrue(net.cursors == Cursors.MESSAGES, "no adapter can share cursors");
    assumeFalse(
        test.getTestMethod().orElseThrow().getName().matches(".*(OnUnframedDevice|ByGidType)"),
        "the test chooses its own kind of device");
    net.shape(device -> device.profile(profile));
  }

  @Nested
  class Streams extends StreamTest {
    Streams(Cursors cursors) {
      super(cursors);
    }

    @BeforeEach
    void shapeDevices(TestInfo test) {
      shape(net, test);
    }
  }

  @Nested
  class PausedPeers extends PausedPeerTest {
    PausedPeers(Cursors cursors) {
      super(cursors);
    }

    @BeforeEach
    void shapeDevices(TestInfo test) {
      shape(net, test);
    }
  }
}
