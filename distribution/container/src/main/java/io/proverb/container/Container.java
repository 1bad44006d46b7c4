package io.proverb.container;

import io.proverb.Proverb;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ConfigurationListener;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings bundles and services in line with files and configurations, whenever anything changes. */
final class Container extends ServiceTracker<Proverb, Proverb> {
  private static final Logger LOG = LoggerFactory.getLogger(Container.class);

  /** The framework property that names the directory above {@code deploy} and {@code etc}. */
  private static final String HOME = "proverb.home";

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("proverb-container").daemon().factory());
  private final ServiceTracker<ConfigurationAdmin, ConfigurationAdmin> admin;
  private final Services services;
  private final @Nullable Home home;
  private volatile @Nullable Published published;
  private boolean announced;

  Container(BundleContext context) throws IOException {
    super(context, Proverb.class, null);
    admin = new ServiceTracker<>(context, ConfigurationAdmin.class, null);
    admin.open();
    services = new Services();
    String directory = context.getProperty(HOME);
    home = directory == null ? null : new Home(context, Path.of(directory));
    ConfigurationAdmin configurations = admin.getService();
    if (home != null && configurations != null) {
      home.configure(configurations); // before Proverb starts, which reads its own settings once
    }
  }

  @Override
  public void open() {
    ConfigurationListener listener = _ -> reconcileSoon();
    context.registerService(ConfigurationListener.class, listener, null);
    context.registerService(
        Commands.class,
        new Commands(context, () -> published, services),
        FrameworkUtil.asDictionary(Commands.PROPERTIES));
    super.open();
    if (home != null) {
      home.watch(this::reconcileSoon);
    }
  }

  @Override
  public Proverb addingService(ServiceReference<Proverb> reference) {
    Proverb proverb = super.addingService(reference);
    published = new Published(proverb, reference);
    reconcileSoon();
    return proverb;
  }

  @Override
  public void modifiedService(ServiceReference<Proverb> reference, Proverb proverb) {
    reconcileSoon();
  }

  @Override
  public void removedService(ServiceReference<Proverb> reference, Proverb proverb) {
    published = null;
    services.stopAll();
    super.removedService(reference, proverb);
  }

  private void reconcileSoon() {
    try {
      thread.execute(this::reconcile);
    } catch (RejectedExecutionException e) {
      LOG.trace("a change came after the end", e);
    }
  }

  private void reconcile() {
    Published now = published;
    ConfigurationAdmin configurations = admin.getService();
    if (now == null || configurations == null) {
      return;
    }
    try {
      if (home != null) {
        home.configure(configurations);
        home.deploy(now);
      }
      services.follow(now, configurations);
      if (home != null && !announced) {
        announced = true;
        LOG.info("ready; watching {}", Printable.of(home));
      }
    } catch (IOException | RuntimeException e) {
      if (published != null) {
        LOG.error("cannot apply a change; trying again with the next one", e);
      }
    }
  }

  @Override
  public void close() {
    if (home != null) {
      home.close();
    }
    super.close();
    thread.shutdown();
    admin.close();
  }
}
