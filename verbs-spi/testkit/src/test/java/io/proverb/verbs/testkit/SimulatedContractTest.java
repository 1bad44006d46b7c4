package io.proverb.verbs.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.proverb.verbs.Capability;
import io.proverb.verbs.VerbsProvider;
import io.proverb.verbs.testkit.contract.ProviderContract;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;

class SimulatedContractTest extends ProviderContract {
  private final SimulatedFabric fabric = new SimulatedFabric(1, System::nanoTime);
  final SimulatedHost host = fabric.addHost(localAddress());

  SimulatedContractTest() {
    host.device().with(Capability.SHARED_MEMORY);
  }

  @Override
  protected VerbsProvider provider() {
    host.addDevice(localIpv6Address().orElseThrow());
    host.offerRendezvous(true);
    fabric.runFreely();
    return host;
  }

  @Override
  protected InetAddress localAddress() {
    return InetAddress.ofLiteral("192.0.2.1");
  }

  @Override
  protected Optional<InetAddress> localIpv6Address() {
    return Optional.of(InetAddress.ofLiteral("2001:db8::1"));
  }

  @AfterEach
  void shouldHaveClosedEverythingWithTheDrivers() {
    assertEquals(List.of(), host.openResources());
  }
}
