package io.proverb.core.instance;

import io.proverb.Proverb;
import io.proverb.core.ProverbRuntime;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.ProverbFactory;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.VerbsProvider;
import java.nio.channels.spi.SelectorProvider;
import java.util.Iterator;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens an instance with everything that {@link ServiceLoader} finds. A plugin that is broken is
 * reported and left out.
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
    install(VerbsProvider.class, runtime::add);
    install(Protocol.class, runtime::add);
    install(TcpMarker.class, runtime::add);
    return runtime;
  }

  private static <T> void install(Class<T> service, Consumer<T> add) {
    Iterator<T> found =
        ServiceLoader.load(service, ServiceLoaderFactory.class.getClassLoader()).iterator();
    for (int failures = 0; failures < MAX_FAILURES; failures++) {
      try {
        found.forEachRemaining(add);
        return;
      } catch (ServiceConfigurationError | RuntimeException | LinkageError e) {
        LOG.warn("a {} was left out: {}", service.getSimpleName(), e.toString());
      }
    }
  }
}
