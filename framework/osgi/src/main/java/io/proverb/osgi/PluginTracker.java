package io.proverb.osgi;

import io.proverb.core.ProverbRuntime.Registration;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Installs each service of one type while it is registered, and retires it afterwards. */
final class PluginTracker<S> extends ServiceTracker<S, PluginTracker.Installed> {
  private static final Logger LOG = LoggerFactory.getLogger(PluginTracker.class);

  record Installed(long bundleId, Registration registration) {}

  private final Class<S> type;
  private final Function<S, Registration> install;
  private final Publication publication;

  PluginTracker(
      BundleContext context,
      Class<S> type,
      Function<S, Registration> install,
      Publication publication) {
    super(context, type, null);
    this.type = type;
    this.install = install;
    this.publication = publication;
  }

  @Override
  public @Nullable Installed addingService(ServiceReference<S> reference) {
    Bundle bundle = reference.getBundle();
    if (bundle == null) {
      return null; // unregistered meanwhile
    }
    S plugin = context.getService(reference);
    if (plugin == null) {
      refuse(bundle, "it failed to start");
      return null;
    }
    Registration registration;
    try {
      registration = install.apply(plugin);
    } catch (RuntimeException | LinkageError e) {
      refuse(bundle, e.toString());
      context.ungetService(reference);
      return null;
    }
    try {
      Preloader.load(bundle); // only now, because connections may have been waiting for the plugin
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "cannot preload {}, so updating it may break its connections", Printable.of(bundle), e);
    }
    publication.serving(bundle.getBundleId());
    return new Installed(bundle.getBundleId(), registration);
  }

  @Override
  public void removedService(ServiceReference<S> reference, Installed installed) {
    publication.draining(installed.bundleId(), installed.registration().retire());
    context.ungetService(reference);
  }

  private void refuse(Bundle bundle, String reason) {
    LOG.error(
        "the {} of bundle {} {} ({}) is not used: {}",
        type.getSimpleName(),
        Printable.of(bundle.getSymbolicName()),
        bundle.getVersion(),
        Printable.of(bundle.getLocation()),
        Printable.of(reason));
  }
}
