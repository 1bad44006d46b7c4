package io.proverb.core.context;

import io.proverb.core.discovery.CmChoice;
import io.proverb.core.registry.Revision;
import io.proverb.core.shard.Shard;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Settings;
import io.proverb.verbs.Capability;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.Rendezvous;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One shard's drivers, each opened when first needed. */
public final class Drivers {
  /** A provider that was unusable is not probed again for this long, except on request. */
  private static final long RETRY_NS = TimeUnit.SECONDS.toNanos(60);

  private record Problem(String text, long sinceNs) {}

  private final InstanceContext instance;
  private final Shard shard;
  private final Map<Revision<VerbsProvider>, Driver> open = new LinkedHashMap<>();
  private final Map<Revision<VerbsProvider>, Problem> problems = new HashMap<>();

  Drivers(InstanceContext instance, Shard shard) {
    this.instance = instance;
    this.shard = shard;
  }

  public Driver of(Revision<VerbsProvider> provider) throws VerbsException {
    Driver driver = open.get(provider);
    if (driver != null) {
      return driver;
    }
    if (!instance.registry.isCurrent(provider)) {
      throw new VerbsException(
          VerbsException.Reason.UNAVAILABLE, "it has been removed or replaced");
    }
    Problem known = recentProblem(provider);
    if (known != null) {
      throw new VerbsException(VerbsException.Reason.UNAVAILABLE, known.text());
    }
    try {
      driver = provider.plugin.open(shard, instance.settings);
    } catch (VerbsException e) {
      if (e.reason() == VerbsException.Reason.UNAVAILABLE) {
        problems.put(provider, new Problem(Printable.message(e), shard.now()));
      }
      throw e;
    } catch (RuntimeException | LinkageError e) {
      throw new VerbsException(VerbsException.Reason.UNAVAILABLE, "it failed to start: " + e, e);
    }
    problems.remove(provider);
    open.put(provider, driver);
    driver.wakeUpBoost().ifPresent(instance.platform::offer);
    return driver;
  }

  private @Nullable Problem recentProblem(Revision<VerbsProvider> provider) {
    Problem known = problems.get(provider);
    return known != null && shard.now() - known.sinceNs() < RETRY_NS ? known : null;
  }

  /** The driver, if the provider is usable. Whoever needs the reason calls {@link #of}. */
  public Optional<Driver> ifUsable(Revision<VerbsProvider> provider) {
    try {
      return recentProblem(provider) == null ? Optional.of(of(provider)) : Optional.empty();
    } catch (VerbsException _) {
      return Optional.empty();
    }
  }

  /**
   * Whether {@code provider=auto} leaves this provider out, because a better one serves the same
   * adapters.
   */
  public boolean isOutranked(
      Revision<VerbsProvider> provider, List<Revision<VerbsProvider>> candidates) {
    return provider.plugin.kind() == VerbsProvider.Kind.ADAPTER
        && candidates.stream()
            .anyMatch(
                other ->
                    other.plugin.kind() == VerbsProvider.Kind.ADAPTER
                        && other.plugin.rank() > provider.plugin.rank()
                        && ifUsable(other).isPresent());
  }

  /**
   * The first rendezvous on offer, with its provider. Software providers have none, and stay
   * unopened.
   */
  public Optional<Map.Entry<Revision<VerbsProvider>, Rendezvous>> rendezvous() {
    return rendezvous(EnumSet.of(VerbsProvider.Kind.LOCAL, VerbsProvider.Kind.ADAPTER));
  }

  private Optional<Map.Entry<Revision<VerbsProvider>, Rendezvous>> rendezvous(
      Set<VerbsProvider.Kind> kinds) {
    return instance.registry.providersFor(UriSettings.AUTO).stream()
        .filter(provider -> kinds.contains(provider.plugin.kind()))
        .flatMap(
            provider ->
                ifUsable(provider)
                    .flatMap(Driver::rendezvous)
                    .map(found -> Map.entry(provider, found))
                    .stream())
        .findFirst();
  }

  /** Why the providers for local peers cannot be used, if one is installed and none can. */
  public Optional<String> localProblem() {
    String problem = null;
    for (Revision<VerbsProvider> provider : instance.registry.providersFor(UriSettings.AUTO)) {
      if (provider.plugin.kind() == VerbsProvider.Kind.LOCAL) {
        try {
          of(provider);
          return Optional.empty();
        } catch (VerbsException e) {
          problem = provider.name + " cannot be used here: " + Printable.message(e);
        }
      }
    }
    return Optional.ofNullable(problem);
  }

  /** As {@link #rendezvous()}, where that is not worth opening an adapter for. */
  public Optional<Map.Entry<Revision<VerbsProvider>, Rendezvous>> localRendezvous() {
    return rendezvous(EnumSet.of(VerbsProvider.Kind.LOCAL));
  }

  /** The devices that can connect directly, best first. */
  public List<Device> directDevices(String choice, boolean includeLocal) {
    return instance.registry.providersFor(choice).stream()
        .filter(provider -> includeLocal || provider.plugin.kind() != VerbsProvider.Kind.LOCAL)
        .flatMap(provider -> ifUsable(provider).stream())
        .flatMap(driver -> driver.devices().stream())
        .filter(device -> device.capabilities().contains(Capability.DIRECT_CONNECT))
        .toList();
  }

  /** Fails if the settings name a provider that cannot be used. */
  public void requireNamed(Settings settings) throws VerbsException {
    String choice = settings.get(UriSettings.PROVIDER);
    if (!choice.equals(UriSettings.AUTO)) {
      for (Revision<VerbsProvider> provider : instance.registry.providersFor(choice)) {
        of(provider);
      }
    }
  }

  /**
   * The connection manager for a protocol that shakes hands over TCP. A software provider cannot
   * beat the TCP beneath it, so it is taken only by name.
   */
  public Optional<CmChoice> connectionManager(Settings settings) {
    String choice = settings.get(UriSettings.PROVIDER);
    boolean named = !choice.equals(UriSettings.AUTO);
    for (Revision<VerbsProvider> provider : instance.registry.providersFor(choice)) {
      VerbsProvider.Kind kind = provider.plugin.kind();
      if (kind == VerbsProvider.Kind.ADAPTER || (named && kind == VerbsProvider.Kind.SOFTWARE)) {
        Optional<Driver> driver = ifUsable(provider);
        if (driver.isPresent()) {
          return Optional.of(new CmChoice(provider.name, driver.get(), named, settings));
        }
      }
    }
    return Optional.empty();
  }

  public String providerOf(Device device) {
    return open.entrySet().stream()
        .filter(entry -> entry.getValue().devices().contains(device))
        .map(entry -> entry.getKey().name)
        .findAny()
        .orElse("unknown");
  }

  public List<Device> devicesOf(Revision<VerbsProvider> provider) {
    Driver driver = open.get(provider);
    return driver == null ? List.of() : driver.devices();
  }

  public void forgetProblems() {
    problems.clear();
  }

  void close(Revision<VerbsProvider> provider) {
    devicesOf(provider).forEach(shard.router()::forget);
    problems.remove(provider);
    Driver driver = open.remove(provider);
    if (driver != null) {
      driver.wakeUpBoost().ifPresent(instance.platform::withdraw);
      driver.close();
    }
  }

  void closeAll() {
    List.copyOf(open.keySet()).forEach(this::close);
  }
}
