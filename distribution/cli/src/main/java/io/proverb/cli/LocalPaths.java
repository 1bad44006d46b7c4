package io.proverb.cli;

import io.proverb.ProtocolInfo;
import io.proverb.Proverb;
import io.proverb.ProviderInfo;
import io.proverb.verbs.Capability;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The options that choose which protocols and providers two local processes compare. */
final class LocalPaths {
  private static final String AUTO = "auto";

  @Option(
      names = "--provider",
      split = ",",
      paramLabel = "NAME",
      description = "The providers to use, such as shm,iwarp. Default: auto.")
  List<String> providers = new ArrayList<>();

  @Option(
      names = "--protocol",
      split = ",",
      paramLabel = "SCHEME",
      description = "The protocols to use. Default: all.")
  List<String> schemes = new ArrayList<>();

  @Option(
      names = "--address",
      paramLabel = "HOST",
      description =
          "The local address to use. An adapter needs one of its own. Default: 127.0.0.1.")
  String address = "";

  boolean isGiven() {
    return !providers.isEmpty() || !schemes.isEmpty() || !address.isEmpty();
  }

  /** Where a protocol listens, on a free port. */
  String uri(String scheme) {
    String host = address.isEmpty() ? "127.0.0.1" : address;
    return scheme
        + "://"
        + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":0";
  }

  /** A URI for each protocol on each provider that can carry it. None may fall back to TCP. */
  List<String> uris(Proverb proverb) throws IOException {
    List<ProtocolInfo> protocols =
        (schemes.isEmpty()
                ? proverb.protocols().stream()
                : schemes.stream().map(scheme -> proverb.protocolOf(uri(scheme))))
            .filter(protocol -> !protocol.scheme().equals("tcp"))
            .toList();
    List<String> uris = new ArrayList<>();
    for (String name : providers.isEmpty() ? List.of(AUTO) : providers) {
      List<ProviderInfo> candidates = usable(proverb, name);
      boolean carriesStreams = !name.equals(AUTO) || connectsDirectly(candidates);
      for (ProtocolInfo protocol : protocols) {
        String uri = uri(protocol.scheme()) + "?provider=" + name;
        if (protocol.settings().stream().noneMatch(setting -> setting.name().equals("fallback"))) {
          uris.add(uri);
        } else if (carriesStreams) {
          uris.add(uri + "&fallback=false");
        } else {
          System.err.println(
              "left out: "
                  + protocol.scheme()
                  + ", as auto finds neither shm nor an adapter; try --provider iwarp");
        }
      }
    }
    if (uris.isEmpty()) {
      throw new IOException("no protocol to compare with TCP; see 'proverb devices'");
    }
    return uris;
  }

  private static List<ProviderInfo> usable(Proverb proverb, String name) throws IOException {
    List<ProviderInfo> installed = proverb.providers();
    if (name.equals(AUTO)) {
      return installed;
    }
    for (ProviderInfo provider : installed) {
      if (provider.name().equals(name)) {
        if (provider.problem().isPresent()) {
          throw new IOException("cannot use " + name + ": " + provider.problem().get());
        }
        return List.of(provider);
      }
    }
    throw new IllegalArgumentException(
        "unknown provider '"
            + name
            + "'; the providers are auto, "
            + installed.stream().map(ProviderInfo::name).collect(Collectors.joining(", ")));
  }

  private static boolean connectsDirectly(List<ProviderInfo> providers) {
    return providers.stream()
        .flatMap(provider -> provider.devices().stream())
        .anyMatch(device -> device.capabilities().contains(Capability.DIRECT_CONNECT));
  }
}
