package io.proverb.verbs.testkit;

import io.proverb.verbs.VerbsProvider;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The contract on the RoCE and the iWARP adapter that differ most from the default device. */
@ParameterizedClass
@EnumSource(
    value = DeviceProfile.class,
    names = {"BNXT_RE", "ERDMA"})
class ProfileContractTest extends SimulatedContractTest {
  private final DeviceProfile profile;

  ProfileContractTest(DeviceProfile profile) {
    this.profile = profile;
  }

  @Override
  protected VerbsProvider provider() {
    super.provider();
    host.devices().forEach(device -> device.profile(profile));
    return host;
  }
}
