package io.proverb.verbs.testkit.contract;

import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Gid;
import io.proverb.verbs.VerbsProvider;
import java.net.InetAddress;
import java.util.Optional;
import org.junit.jupiter.api.Nested;

/**
 * What every provider must do. Both ends of each connection are in this process, on two drivers of
 * the one provider. The suite asserts only what real verbs guarantee, and each skip names the
 * capability that is missing.
 *
 * {@snippet :
 * class MyContractTest extends ProviderContract {
 *   protected VerbsProvider provider() { return new MyProvider(); }
 *   protected InetAddress localAddress() { return InetAddress.getLoopbackAddress(); }
 * }
 * }
 *
 * <p>On a slow machine, {@code -Dproverb.test.slowdown=N} multiplies every deadline.
 */
public abstract class ProviderContract {
  /** For subclasses. */
  protected ProviderContract() {}

  /** The provider under test. Called once for each test. */
  protected abstract VerbsProvider provider();

  /** An address of this host on which the provider can listen, and to which it can connect. */
  protected abstract InetAddress localAddress();

  /** The same over IPv6, if this host has such an address. */
  protected Optional<InetAddress> localIpv6Address() {
    return Optional.empty();
  }

  /** The settings with which drivers are opened and connections made. */
  protected Settings settings() {
    return Settings.DEFAULTS;
  }

  /**
   * The device behind {@link #localAddress}: by default the one with its GID, or else the first.
   */
  protected Device device(Driver driver) {
    Gid gid = Gid.of(localAddress());
    return driver.devices().stream()
        .filter(
            device ->
                device.ports().stream()
                    .flatMap(port -> port.gids().stream())
                    .anyMatch(entry -> entry.gid().equals(gid)))
        .findFirst()
        .orElseGet(() -> driver.devices().getFirst());
  }

  @Nested
  final class Devices extends DeviceTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class Connections extends ConnectionTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class Transfers extends TransferTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class Protection extends ProtectionTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class Failures extends FailureTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class Misuse extends MisuseTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class DirectConnections extends DirectTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class SharedMemories extends SharedMemoryTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class WakeUps extends WakeUpTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }

  @Nested
  final class LocalRendezvous extends RendezvousTopic {
    @Override
    ProviderContract contract() {
      return ProviderContract.this;
    }
  }
}
