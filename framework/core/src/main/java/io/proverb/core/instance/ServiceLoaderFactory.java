package io.proverb.core.instance;

import io.proverb.Proverb;
import io.proverb.core.ProverbRuntime;
import io.proverb.core.status.Printable;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.ProverbFactory;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.VerbsProvider;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens an instance with everything that {@link ServiceLoader} and {@link MergedJar} find. A plugin
 * that is broken is reported and left out.
 */
public final class ServiceLoaderFactory implements ProverbFactory {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceLoaderFactory.class);

  /** A loader that fails again and again may never reach its end. */
  private static final int MAX_FAILURES = 100;

  /** For {@link ServiceLoader}. */
  public ServiceLoaderFactory() {}

  @Override
  public Proverb open(Map<String, String> settings) {
    return open(settings, SelectorProvider.provider());
  }

  @Override
  public Proverb open(Map<String, String> settings, SelectorProvider channels) {
    ProverbRuntime runtime = Instance.open(settings, channels);
    List<Class<?>> merged = mergedPlugins();
    install(VerbsProvider.class, merged, runtime::add);
    install(Protocol.class, merged, runtime::add);
    install(TcpMarker.class, merged, runtime::add);
    return runtime;
  }

  private static List<Class<?>> mergedPlugins() {
    List<Class<?>> types = new ArrayList<>();
    try {
      for (String name : MergedJar.plugins()) {
        try {
          types.add(Class.forName(name, false, ServiceLoaderFactory.class.getClassLoader()));
        } catch (ClassNotFoundException | LinkageError e) {
          LOG.debug("{} was renamed or left out when the jar was made", Printable.of(name), e);
        }
      }
    } catch (IOException | URISyntaxException | IllegalArgumentException e) {
      LOG.debug("cannot look for plugins in the core's own jar", e);
    }
    return types;
  }

  private static <T> void install(Class<T> service, List<Class<?>> merged, Consumer<T> add) {
    List<Class<?>> unlisted = new ArrayList<>(merged);
    unlisted.removeIf(type -> !service.isAssignableFrom(type));
    installListed(
        service,
        plugin -> {
          unlisted.remove(plugin.getClass());
          add.accept(plugin);
        });
    for (Class<?> type : unlisted) {
      try {
        add.accept(type.asSubclass(service).getConstructor().newInstance());
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        warnLeftOut(service, Objects.requireNonNullElse(e.getCause(), e));
      }
    }
  }

  private static <T> void installListed(Class<T> service, Consumer<T> add) {
    Iterator<T> found =
        ServiceLoader.load(service, ServiceLoaderFactory.class.getClassLoader()).iterator();
    for (int failures = 0; failures < MAX_FAILURES; failures++) {
      try {
        found.forEachRemaining(add);
        return;
      } catch (ServiceConfigurationError | RuntimeException | LinkageError e) {
        warnLeftOut(service, e);
      }
    }
  }

  private static void warnLeftOut(Class<?> service, Throwable cause) {
    LOG.warn("a {} was left out: {}", service.getSimpleName(), Printable.of(cause.toString()));
  }
}
