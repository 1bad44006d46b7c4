package io.proverb.core.registry;

import io.proverb.core.uri.ProverbUri;
import io.proverb.core.uri.Target;
import io.proverb.core.uri.UriSettings;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpMarker;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import io.proverb.verbs.VerbsProvider;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is installed, and each protocol's defaults. Thread-safe. */
public final class Registry {
  /**
   * How long connections wait for a removed plugin's replacement. Linux's SMB client gives up after
   * 5 s.
   */
  public static final long HOLD_NS = TimeUnit.SECONDS.toNanos(4);

  private static final Comparator<Revision<VerbsProvider>> PREFERENCE =
      Comparator.<Revision<VerbsProvider>, VerbsProvider.Kind>comparing(r -> r.plugin.kind())
          .thenComparingInt(r -> -r.plugin.rank());

  public final RevisionList<Protocol> protocols = new RevisionList<>();
  public final RevisionList<VerbsProvider> providers = new RevisionList<>();
  public final RevisionList<TcpMarker> markers = new RevisionList<>();

  private final Map<String, Settings> defaults = new ConcurrentHashMap<>();

  /** The providers that a {@code provider} setting allows, best first. */
  public List<Revision<VerbsProvider>> providersFor(String choice) {
    return providers.current().stream()
        .filter(r -> choice.equals(UriSettings.AUTO) || r.name.equals(choice))
        .sorted(PREFERENCE)
        .toList();
  }

  public boolean isCurrent(Revision<VerbsProvider> provider) {
    return providers.current(provider.name).equals(Optional.of(provider));
  }

  void requireProvider(String choice) {
    if (!choice.equals(UriSettings.AUTO) && providers.current(choice).isEmpty()) {
      throw new IllegalArgumentException(
          "provider '"
              + choice
              + "' is not installed; the choices are "
              + names(UriSettings.AUTO, providers));
    }
  }

  public IllegalArgumentException unknownProtocol(String scheme) {
    return new IllegalArgumentException(
        "protocol '"
            + scheme
            + "' is not installed; the choices are "
            + names(UriSettings.TCP, protocols));
  }

  private static String names(String builtIn, RevisionList<?> revisions) {
    return Stream.concat(Stream.of(builtIn), revisions.current().stream().map(r -> r.name))
        .collect(Collectors.joining(", "));
  }

  public List<Setting<?>> settingsOf(Protocol protocol) {
    return UriSettings.of(protocol, providers.current().stream().map(r -> r.plugin).toList());
  }

  public Settings defaults(String scheme) {
    return defaults.getOrDefault(scheme, Settings.DEFAULTS);
  }

  public Settings settingsFor(Target target) {
    return defaults(target.scheme()).with(target.overrides());
  }

  public void configure(String scheme, Map<String, String> texts) {
    List<Setting<?>> declared =
        scheme.equals(UriSettings.TCP)
            ? UriSettings.OF_TCP
            : settingsOf(
                protocols.current(scheme).orElseThrow(() -> unknownProtocol(scheme)).plugin);
    defaults.put(scheme, Settings.parse(declared, texts));
  }

  /** Checks a URI against its protocol's settings and the installed providers. */
  public Target targetOf(ProverbUri uri, Protocol protocol) {
    Settings overrides = Settings.parse(settingsOf(protocol), uri.settings());
    String provider = defaults(uri.scheme()).with(overrides).get(UriSettings.PROVIDER);
    requireProvider(provider);
    return Target.of(uri, protocol, overrides, provider);
  }
}
