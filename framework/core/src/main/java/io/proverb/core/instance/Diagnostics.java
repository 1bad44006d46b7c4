package io.proverb.core.instance;

import io.proverb.Check;
import io.proverb.ProtocolInfo;
import io.proverb.ProviderInfo;
import io.proverb.core.context.InstanceContext;
import io.proverb.core.context.ShardContext;
import io.proverb.core.context.ShardGroup;
import io.proverb.core.discovery.CmChoice;
import io.proverb.core.registry.Revision;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpProtocol;
import io.proverb.verbs.Capability;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Answers the questions that an operator asks of an instance. */
final class Diagnostics {
  static final ProtocolInfo PLAIN_TCP =
      new ProtocolInfo(UriSettings.TCP, true, UriSettings.OF_TCP, List.of());

  private final InstanceContext instance;
  private final ShardGroup shards;

  Diagnostics(InstanceContext instance, ShardGroup shards) {
    this.instance = instance;
    this.shards = shards;
  }

  List<ProtocolInfo> protocols() {
    return Stream.concat(
            instance.registry.protocols.current().stream()
                .map(revision -> describe(revision.plugin)),
            Stream.of(PLAIN_TCP))
        .toList();
  }

  ProtocolInfo describe(Protocol protocol) {
    List<String> notes =
        protocol instanceof TcpProtocol
            ? tcpOptionProblem(protocol.scheme()).stream().toList()
            : List.of();
    return new ProtocolInfo(
        protocol.scheme(), protocol.isStream(), instance.registry.settingsOf(protocol), notes);
  }

  private Optional<String> tcpOptionProblem(String scheme) {
    ShardContext context = shards.first();
    boolean adapter =
        context.shard.get(() -> !context.drivers.directDevices(UriSettings.AUTO, false).isEmpty());
    return instance
        .registry
        .markers
        .current(scheme)
        .map(marker -> marker.plugin.problem())
        .orElse(Optional.of("it is not installed"))
        .or(
            () ->
                adapter ? Optional.empty() : Optional.of("there is no RDMA adapter to use it with"))
        .map(
            problem ->
                "the TCP option is off, so peers on other hosts need discovery=assume: " + problem);
  }

  List<ProviderInfo> providers() {
    shards.forEach(context -> context.drivers.forgetProblems());
    ShardContext context = shards.first();
    return context.shard.get(
        () ->
            instance.registry.providersFor(UriSettings.AUTO).stream()
                .map(provider -> describe(context, provider))
                .toList());
  }

  private static ProviderInfo describe(ShardContext context, Revision<VerbsProvider> provider) {
    try {
      return new ProviderInfo(
          provider.name,
          Optional.empty(),
          context.drivers.of(provider).devices().stream()
              .map(
                  d ->
                      new ProviderInfo.DeviceInfo(
                          d.name(),
                          d.linkType(),
                          Set.copyOf(d.capabilities()),
                          d.limits(),
                          d.ports()))
              .toList());
    } catch (VerbsException e) {
      return new ProviderInfo(provider.name, Optional.of(Printable.message(e)), List.of());
    }
  }

  /** The first step of a check: whether any device could carry the protocol. */
  Check checkDevice(Target target) {
    if (target.isPlainTcp()) {
      return new Check("device", true, "TCP needs none");
    }
    String choice = instance.registry.settingsFor(target).get(UriSettings.PROVIDER);
    ShardContext first = shards.first();
    Optional<String> manager =
        first.shard.get(
            () ->
                first
                    .drivers
                    .connectionManager(instance.registry.settingsFor(target))
                    .map(CmChoice::provider));
    List<String> usable = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (ProviderInfo provider : providers()) {
      if (choice.equals(UriSettings.AUTO) || choice.equals(provider.name())) {
        List<String> devices =
            provider.devices().stream()
                .filter(
                    d ->
                        target.managed()
                            ? target.ports().containsKey(d.linkType())
                            : d.capabilities().contains(Capability.DIRECT_CONNECT)
                                || manager.equals(Optional.of(provider.name())))
                .map(ProviderInfo.DeviceInfo::name)
                .toList();
        if (devices.isEmpty()) {
          problems.add(
              provider.name()
                  + ": "
                  + provider
                      .problem()
                      .orElse("no device of it can carry " + target.uri().withoutSettings()));
        } else {
          usable.add(provider.name() + " (" + String.join(", ", devices) + ")");
        }
      }
    }
    return usable.isEmpty()
        ? new Check(
            "device",
            false,
            problems.isEmpty() ? "no provider is installed" : String.join("; ", problems))
        : new Check("device", true, String.join(", ", usable));
  }
}
