package io.proverb.container;

import io.proverb.ProtocolInfo;
import io.proverb.ProviderInfo;
import io.proverb.Status;
import io.proverb.settings.Setting;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** The shell's {@code proverb:} commands. Gogo finds them by their service properties. */
public final class Commands {
  static final Map<String, Object> PROPERTIES =
      Map.of(
          "osgi.command.scope",
          "proverb",
          "osgi.command.function",
          new String[] {"plugins", "protocols", "providers", "services", "status"});

  private final BundleContext context;
  private final Supplier<@Nullable Published> published;
  private final Services services;

  Commands(BundleContext context, Supplier<@Nullable Published> published, Services services) {
    this.context = context;
    this.published = published;
    this.services = services;
  }

  /** Lists the bundles that serve, and the revisions that still drain. */
  public void plugins() {
    Published now = published();
    for (Bundle bundle : context.getBundles()) {
      if (now.isServing(bundle) || now.isDraining(bundle)) {
        System.out.printf(
            "%4d  %-8s  %s %s%n",
            bundle.getBundleId(),
            now.isServing(bundle) ? "serving" : "draining",
            Printable.of(bundle.getSymbolicName()),
            bundle.getVersion());
      }
    }
  }

  /** Lists the protocols, with the keys that their files may have. */
  public void protocols() {
    for (ProtocolInfo protocol : published().proverb().protocols()) {
      System.out.println(protocol.scheme());
      protocol.notes().forEach(note -> System.out.println("  note: " + note));
      for (Setting<?> setting : protocol.settings()) {
        System.out.printf("  %-22s%s%n", setting.name(), setting.choices());
      }
    }
  }

  /** Lists the providers, with their devices or why they are unusable. */
  public void providers() {
    for (ProviderInfo provider : published().proverb().providers()) {
      List<String> devices =
          provider.devices().stream().map(ProviderInfo.DeviceInfo::name).toList();
      System.out.println(
          provider.name() + ": " + provider.problem().orElse(String.join(", ", devices)));
    }
  }

  /** Lists the configured services. */
  public void services() {
    services.describe().forEach(System.out::println);
  }

  /** Shows the state and counters of everything, or of the given kinds, such as connection. */
  public void status(String... kinds) {
    for (Status row : published().proverb().status()) {
      if (kinds.length == 0 || List.of(kinds).contains(row.kind())) {
        System.out.println(row.kind() + " " + row.name());
        System.out.println("  " + row.attributes());
        System.out.println("  " + row.counters());
      }
    }
  }

  private Published published() {
    Published now = published.get();
    if (now == null) {
      throw new IllegalStateException("Proverb is not running; start the bundle io.proverb.osgi");
    }
    return now;
  }
}
