package io.proverb.container;

import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.VerbsProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one bundle for each jar. A plugin's new revision is installed beside the old one, which is
 * stopped only once the new one serves, and uninstalled only once it has drained.
 */
final class Deployer {
  private static final Logger LOG = LoggerFactory.getLogger(Deployer.class);
  private static final Set<String> PLUGIN_TYPES =
      Set.of(Protocol.class.getName(), VerbsProvider.class.getName(), TcpMarker.class.getName());

  private final BundleContext context;
  private final Map<Path, Bundle> current = new HashMap<>();
  private final List<Bundle> retired = new ArrayList<>();

  /** Jars that lacked a package, which a later jar may bring, with the reason that was given. */
  private final Map<Path, String> unresolved = new TreeMap<>();

  private long revisions;

  Deployer(BundleContext context) {
    this.context = context;
  }

  void apply(Folder.Changes changes, Published published) {
    changes.written().forEach(unresolved::remove);
    changes.deleted().forEach(unresolved::remove);
    Set<Path> due = new TreeSet<>(changes.written());
    while (!due.isEmpty()) {
      // All are installed before any starts, so that they can import from each other.
      Map<Path, Bundle> installed = new TreeMap<>();
      due.forEach(jar -> install(jar).ifPresent(bundle -> installed.put(jar, bundle)));
      installed.entrySet().removeIf(each -> !deploy(each.getKey(), each.getValue(), published));
      due = installed.isEmpty() ? Set.of() : new TreeSet<>(unresolved.keySet());
    }
    for (Path jar : changes.deleted()) {
      Bundle bundle = current.remove(jar);
      if (bundle != null) {
        retire(bundle);
        LOG.info("removed {}: {}", Printable.of(jar.getFileName()), describe(bundle));
      }
    }
    for (Bundle bundle : List.copyOf(retired)) {
      if (!published.isDraining(bundle)) {
        retired.remove(bundle);
        LOG.info("{} has drained and is uninstalled", describe(bundle));
        uninstall(bundle);
      }
    }
  }

  private Optional<Bundle> install(Path jar) {
    try {
      byte[] content = BundleJar.read(jar);
      String location = "deploy/" + jar.getFileName() + "#" + ++revisions;
      return Optional.of(context.installBundle(location, new ByteArrayInputStream(content)));
    } catch (IOException | BundleException e) {
      refuse(jar, reason(e));
      return Optional.empty();
    }
  }

  private boolean deploy(Path jar, Bundle next, Published published) {
    Bundle previous = current.get(jar);
    boolean replacesPlugin = previous != null && published.isServing(previous);
    try {
      if (previous != null && !replacesPlugin) {
        takeTurns(previous, next);
      } else {
        start(next);
      }
      if ((replacesPlugin || offersPlugin(next)) && !published.isServing(next)) {
        throw new BundleException(describe(next) + " has no protocol or provider that works");
      }
    } catch (BundleException e) {
      String reason = reason(e);
      boolean lacksImport = e.getType() == BundleException.RESOLVE_ERROR;
      String reported = lacksImport ? unresolved.put(jar, reason) : unresolved.remove(jar);
      if (!reason.equals(reported)) {
        refuse(jar, reason);
      }
      uninstall(next);
      return false;
    }
    unresolved.remove(jar);
    current.put(jar, next);
    if (previous != null) {
      retire(previous);
    }
    LOG.info(
        "{} {}: {}",
        previous == null ? "deployed" : "upgraded",
        Printable.of(jar.getFileName()),
        describe(next));
    return true;
  }

  /** Two revisions of an application's bundle might want the same port or file. */
  private void takeTurns(Bundle previous, Bundle next) throws BundleException {
    if (wiring().resolveBundles(List.of(next))) {
      previous.stop();
    }
    try {
      start(next);
    } catch (BundleException e) {
      start(previous);
      throw e;
    }
  }

  private static void start(Bundle bundle) throws BundleException {
    if (bundle.getHeaders().get(Constants.FRAGMENT_HOST) == null) {
      bundle.start();
    }
  }

  private static boolean offersPlugin(Bundle bundle) {
    ServiceReference<?>[] offered = bundle.getRegisteredServices();
    return offered != null
        && Stream.of(offered)
            .flatMap(service -> Stream.of((String[]) service.getProperty(Constants.OBJECTCLASS)))
            .anyMatch(PLUGIN_TYPES::contains);
  }

  private void retire(Bundle bundle) {
    retired.add(bundle);
    try {
      if (bundle.getState() == Bundle.ACTIVE) {
        bundle.stop();
      }
    } catch (BundleException e) {
      LOG.warn("{} did not stop cleanly: {}", describe(bundle), Printable.of(reason(e)));
    }
  }

  private void uninstall(Bundle bundle) {
    try {
      if (bundle.getState() != Bundle.UNINSTALLED) {
        bundle.uninstall();
      }
      if (wiring().getRemovalPendingBundles().contains(bundle)) {
        wiring().refreshBundles(List.of(bundle)); // moves those that imported from it
      }
    } catch (BundleException e) {
      LOG.warn("cannot uninstall {}: {}", describe(bundle), Printable.of(reason(e)));
    }
  }

  private void refuse(Path jar, String reason) {
    Bundle kept = current.get(jar);
    LOG.error(
        "cannot deploy {}: {}{}",
        Printable.of(jar),
        Printable.of(reason),
        kept == null ? "" : "; " + describe(kept) + " stays in service");
  }

  private FrameworkWiring wiring() {
    return context.getBundle(0).adapt(FrameworkWiring.class);
  }

  private static String describe(Bundle bundle) {
    return "%s %s (bundle %d)"
        .formatted(
            Printable.of(bundle.getSymbolicName()), bundle.getVersion(), bundle.getBundleId());
  }

  private static String reason(Exception failure) {
    String message = String.valueOf(failure.getMessage());
    int unmet = message.lastIndexOf(" Unresolved requirements: ");
    if (unmet >= 0) {
      return "it was built for another version of Proverb, or needs another bundle: nothing provides "
          + message
              .substring(unmet)
              .replaceAll("^[^:]*: \\[|\\[[^\\[\\]]*\\[\\d+]\\(R [\\d.]+\\)] |]$", "");
    }
    return failure.getCause() == null ? message : message + " " + failure.getCause();
  }
}
