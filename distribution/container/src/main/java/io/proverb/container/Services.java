package io.proverb.container;

import io.proverb.Proverb;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Dictionary;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one service running for each configuration that declares one. */
final class Services {
  private static final Logger LOG = LoggerFactory.getLogger(Services.class);

  /** A configuration without the container's own keys. */
  private record Declaration(ServiceKind kind, String source, Map<String, String> values) {}

  private record Started(Declaration declaration, ServiceKind.Running service) {}

  /** It is tried again when the declaration or the set of plugins changes. */
  private record Failure(Declaration declaration, List<?> plugins, String reason) {}

  private final Map<String, Started> started = new TreeMap<>();
  private final Map<String, Failure> failures = new TreeMap<>();

  synchronized void follow(Published published, ConfigurationAdmin admin) throws IOException {
    Map<String, Declaration> declared = read(admin);
    failures.keySet().retainAll(declared.keySet());
    for (String pid : List.copyOf(started.keySet())) {
      if (!declared.containsKey(pid)) {
        stop(pid);
      }
    }
    if (!published.isWithdrawn()) {
      declared.forEach((pid, declaration) -> follow(pid, declaration, published));
    }
  }

  private void follow(String pid, Declaration wanted, Published published) {
    Started previous = started.get(pid);
    Failure failure = failures.remove(pid);
    if (previous != null && previous.declaration().equals(wanted)) {
      return;
    }
    String reason;
    List<?> plugins = published.serving();
    boolean repeated = failure != null && failure.declaration().equals(wanted);
    if (failure != null && repeated && failure.plugins().equals(plugins)) {
      reason = failure.reason();
    } else {
      try {
        replace(pid, wanted, published.proverb());
        return;
      } catch (IOException | IllegalArgumentException e) {
        reason = String.valueOf(e.getMessage());
      }
    }
    failures.put(pid, new Failure(wanted, plugins, reason));
    if (failure == null || !repeated || !failure.reason().equals(reason)) {
      String outcome =
          started.containsKey(pid)
              ? "the previous settings stay in force"
              : "the service is not running";
      LOG.error("{}: {}; {}", Printable.of(wanted.source()), Printable.of(reason), outcome);
    }
  }

  /** The old listener goes first only if it holds the port, and comes back if that did not help. */
  private void replace(String pid, Declaration wanted, Proverb proverb) throws IOException {
    Started previous = started.get(pid);
    try {
      start(pid, wanted, proverb);
    } catch (IOException e) {
      if (previous == null || !mayShareAddress(previous.service().uri(), wanted)) {
        throw e;
      }
      stop(pid);
      try {
        start(pid, wanted, proverb);
      } catch (IOException again) {
        start(pid, previous.declaration(), proverb);
        throw again;
      }
    }
  }

  private static boolean mayShareAddress(String running, Declaration wanted) {
    Matcher port =
        Pattern.compile(":\\d+(?=[/?]|$)").matcher(wanted.values().getOrDefault("listen", ""));
    return !port.find() || running.contains(port.group());
  }

  private void start(String pid, Declaration declaration, Proverb proverb) throws IOException {
    ServiceKind.Running service = declaration.kind().start(proverb, declaration.values());
    stop(pid);
    started.put(pid, new Started(declaration, service));
    LOG.info("{}: listening on {}", Printable.of(pid), Printable.of(service.uri()));
  }

  private void stop(String pid) {
    Started old = started.remove(pid);
    if (old != null) {
      old.service().drain().run();
      LOG.info("{}: closed the port of {}", Printable.of(pid), Printable.of(old.service().uri()));
    }
  }

  synchronized void stopAll() {
    List.copyOf(started.keySet()).forEach(this::stop);
    failures.clear();
  }

  /** One line for each service that runs, and one for each declaration that was refused. */
  synchronized List<String> describe() {
    List<String> lines = new ArrayList<>();
    started.forEach((pid, each) -> lines.add(pid + ": listening on " + each.service().uri()));
    failures.forEach((pid, failure) -> lines.add(pid + ": " + failure.reason()));
    lines.replaceAll(Printable::of);
    return lines;
  }

  private static Map<String, Declaration> read(ConfigurationAdmin admin) throws IOException {
    Map<String, Declaration> declared = new TreeMap<>();
    for (ServiceKind kind : ServiceKind.values()) {
      for (Configuration configuration : list(admin, kind.pid())) {
        Dictionary<String, Object> properties = configuration.getProperties();
        Map<String, String> values = new TreeMap<>();
        Collections.list(properties.keys())
            .forEach(
                key -> values.put(key.toLowerCase(Locale.ROOT), properties.get(key).toString()));
        String source = values.getOrDefault(ConfigFiles.FILE_NAME, configuration.getPid());
        values.keySet().removeIf(key -> key.matches("(service\\.|felix\\.|[.:]).*"));
        if (!values.isEmpty()) {
          declared.put(configuration.getPid(), new Declaration(kind, source, values));
        }
      }
    }
    return declared;
  }

  private static List<Configuration> list(ConfigurationAdmin admin, String pid) throws IOException {
    try {
      Configuration[] found =
          admin.listConfigurations("(|(service.factoryPid=" + pid + ")(service.pid=" + pid + "))");
      return found == null ? List.of() : List.of(found);
    } catch (InvalidSyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
