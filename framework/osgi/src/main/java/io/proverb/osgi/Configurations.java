package io.proverb.osgi;

import io.proverb.ProtocolInfo;
import io.proverb.core.ProverbRuntime;
import io.proverb.settings.Setting;
import io.proverb.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.SynchronousConfigurationListener;
import org.osgi.util.tracker.ServiceTracker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the instance's settings from configuration {@code io.proverb}, and each protocol's defaults
 * from {@code io.proverb.SCHEME}. They are read rather than awaited, so that a protocol has its
 * defaults by the time it is announced.
 */
final class Configurations {
  private static final Logger LOG = LoggerFactory.getLogger(Configurations.class);
  private static final String INSTANCE = "io.proverb";
  private static final String DRAIN_TIMEOUT = "drain-timeout";
  private static final String FILE_NAME = "felix.fileinstall.filename";

  /** A configuration without the container's own keys. */
  private record Values(String source, Map<String, String> texts) {}

  private final BundleContext context;
  private final ServiceTracker<ConfigurationAdmin, ConfigurationAdmin> admin;
  private final ProverbRuntime runtime;
  private final Map<String, String> instanceSettings = new HashMap<>();
  private final Map<String, Map<String, String>> accepted = new HashMap<>();
  private final Map<String, String> complaints = new HashMap<>();
  private boolean closed;

  Configurations(BundleContext context) {
    this.context = context;
    admin = new ServiceTracker<>(context, ConfigurationAdmin.class, null);
    admin.open();
    ProverbRuntime created;
    try {
      Map<String, String> texts = read(INSTANCE).texts();
      created = ProverbRuntime.create(texts);
      instanceSettings.putAll(texts);
      accepted.put(INSTANCE, texts);
    } catch (IllegalArgumentException | IOException reportedByApply) {
      created = ProverbRuntime.create(Map.of());
    }
    runtime = created;
  }

  ProverbRuntime runtime() {
    return runtime;
  }

  /** The configured value, or else the one that an instance finds by itself. */
  synchronized Duration drainTimeout() {
    return drainTimeout(accepted.getOrDefault(INSTANCE, Map.of()));
  }

  private Duration drainTimeout(Map<String, String> texts) {
    Setting<?> setting =
        runtime.settings().stream()
            .filter(each -> each.name().equals(DRAIN_TIMEOUT))
            .findAny()
            .orElseThrow();
    String outside =
        System.getProperty("proverb." + DRAIN_TIMEOUT, System.getenv("PROVERB_DRAIN_TIMEOUT"));
    return (Duration)
        setting.parse(
            texts.getOrDefault(
                DRAIN_TIMEOUT, Objects.requireNonNullElse(outside, setting.defaultText())));
  }

  /** Applies the configurations now and whenever one changes. */
  void follow() {
    SynchronousConfigurationListener listener = _ -> apply();
    context.registerService(SynchronousConfigurationListener.class, listener, null);
    apply();
  }

  /** Applies what has changed. What was refused is tried again, since a new plugin may know it. */
  synchronized void apply() {
    if (!closed) {
      apply(INSTANCE, this::configureInstance);
      for (ProtocolInfo protocol : runtime.protocols()) {
        String scheme = protocol.scheme();
        apply(INSTANCE + "." + scheme, texts -> runtime.configure(scheme, texts));
      }
    }
  }

  private void apply(String pid, Consumer<Map<String, String>> target) {
    String source = pid;
    try {
      Values values = read(pid);
      source = values.source();
      if (!values.texts().equals(accepted.getOrDefault(pid, Map.of()))) {
        target.accept(values.texts());
        accepted.put(pid, values.texts());
        LOG.info("{}: accepted {}", Printable.of(source), Printable.of(values.texts()));
      }
      complaints.remove(pid);
    } catch (IllegalArgumentException | IOException e) {
      String complaint = source + ": " + e.getMessage();
      if (!complaint.equals(complaints.put(pid, complaint))) {
        LOG.error("{}; the previous settings stay in force", Printable.of(complaint));
      }
    }
  }

  private void configureInstance(Map<String, String> texts) {
    Settings.parse(runtime.settings(), texts);
    runtime.setDrainTimeout(drainTimeout(texts));
    for (Setting<?> setting : runtime.settings()) {
      String key = setting.name();
      if (!key.equals(DRAIN_TIMEOUT)
          && !Objects.equals(texts.get(key), instanceSettings.get(key))) {
        LOG.warn("the change to {} takes effect when Proverb next starts", key);
      }
    }
  }

  private Values read(String pid) throws IOException {
    ConfigurationAdmin service = admin.getService();
    Configuration[] found;
    try {
      found = service == null ? null : service.listConfigurations("(service.pid=" + pid + ")");
    } catch (InvalidSyntaxException e) {
      throw new IOException("not a configuration id", e);
    }
    Dictionary<String, Object> properties = found == null ? null : found[0].getProperties();
    if (properties == null) {
      return new Values(pid, Map.of());
    }
    Map<String, String> texts = new TreeMap<>();
    for (String key : Collections.list(properties.keys())) {
      if (!key.matches("(service\\.|felix\\.|[.:]).*")) {
        texts.put(key.toLowerCase(Locale.ROOT), String.valueOf(properties.get(key)));
      }
    }
    return new Values(Objects.toString(properties.get(FILE_NAME), pid), texts);
  }

  synchronized void close() {
    closed = true;
    admin.close();
  }
}
