package io.proverb.agent.boot;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs the agent as one module with a class loader of its own. Neither it nor the program sees the
 * other's classes, and only that module gets native access and the JDK's internals.
 */
public final class Isolation {
  private static final String MODULE = "io.proverb.agent";
  private static final String LOG_SERVICE = "org.slf4j.spi.SLF4JServiceProvider";
  private static final List<String> EXPORTED =
      List.of("jdk.internal.access", "jdk.internal.ref", "sun.net");
  private static final List<String> OPENED = List.of("java.net", "sun.nio.ch");

  private Isolation() {}

  /** The agent's jar. */
  public static Path jar() {
    return Path.of(
        URI.create(Isolation.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** Makes the module, and starts the agent in it. */
  public static void start(String profile, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    var contents = new AgentJar(jar());
    ModuleLayer boot = ModuleLayer.boot();
    Configuration configuration =
        boot.configuration()
            .resolve(contents.asModule(describe(contents)), ModuleFinder.of(), Set.of(MODULE));
    Module agent =
        boot.defineModulesWithOneLoader(configuration, ClassLoader.getPlatformClassLoader())
            .findModule(MODULE)
            .orElseThrow();
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        to(agent, EXPORTED),
        to(agent, OPENED),
        Set.of(),
        Map.of());
    Class.forName("io.proverb.agent.Agent", true, agent.getClassLoader())
        .getMethod("start", String.class, Instrumentation.class)
        .invoke(null, profile, instrumentation);
  }

  private static ModuleDescriptor describe(AgentJar contents) throws IOException {
    var optional = Set.of(ModuleDescriptor.Requires.Modifier.STATIC);
    ModuleDescriptor.Builder module =
        ModuleDescriptor.newOpenModule(MODULE)
            .packages(contents.packages())
            .requires("java.instrument")
            .requires("jdk.management")
            .requires(optional, "jdk.jfr")
            .requires(optional, "jdk.net")
            .uses(LOG_SERVICE)
            .provides(LOG_SERVICE, List.of("io.proverb.agent.AgentLog"));
    for (Map.Entry<String, List<String>> service : contents.services().entrySet()) {
      module.uses(service.getKey()).provides(service.getKey(), service.getValue());
    }
    return module.build();
  }

  private static Map<String, Set<Module>> to(Module agent, List<String> packages) {
    Map<String, Set<Module>> granted = new HashMap<>();
    for (String name : packages) {
      granted.put(name, Set.of(agent));
    }
    return granted;
  }
}
