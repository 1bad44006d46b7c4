package io.proverb.agent;

import io.proverb.Proverb;
import io.proverb.agent.hook.Hooks;
import io.proverb.agent.hook.Patcher;
import io.proverb.agent.profile.AgentProfile;
import io.proverb.agent.socket.Sockets;
import io.proverb.nio.channel.StreamProvider;
import io.proverb.sockets.StreamProfile;
import java.lang.instrument.Instrumentation;
import java.nio.channels.spi.SelectorProvider;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Opens the process's Proverb instance, and hooks it into the JDK. */
public final class Agent {
  /**
   * Where the agent's defaults differ. A plain TCP peer is normal here. And an MXBean would start
   * JMX and {@code java.util.logging} before the program has had its say about either.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of("warn-on-fallback", "false", "jmx", "false");

  /** The JDK's own hooks run in the order of their slots, and the program's are in slot 1. */
  private static final int LAST_SHUTDOWN_SLOT = 9;

  private Agent() {}

  /**
   * Starts the agent.
   *
   * @throws IllegalArgumentException for a bad profile or setting, and for nothing else
   */
  public static void start(String argument, Instrumentation instrumentation) {
    AgentProfile profile = AgentProfile.parse(argument);
    jdk.internal.access.SharedSecrets.getJavaLangAccess()
        .addEnableNativeAccess(Agent.class.getModule());
    AgentLog.start(profile.logLevel());
    SelectorProvider system = sun.nio.ch.DefaultSelectorProvider.get();
    Proverb proverb = Proverb.open(settings(), system);
    try {
      StreamProfile streams = profile.streams(proverb);
      var account = new SocketAccount(profile, proverb);
      var hooks =
          new Hooks(
              new StreamProvider(streams, system, account),
              system,
              new Sockets(streams, account),
              account::onBypass);
      Patcher.install(instrumentation, hooks, profile.keepsNativeTransports());
      jdk.internal.access.SharedSecrets.getJavaLangAccess()
          .registerShutdownHook(LAST_SHUTDOWN_SLOT, false, proverb::finishForExit);
    } catch (RuntimeException | Error e) {
      proverb.close();
      throw e;
    }
  }

  private static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, String> entry : DEFAULTS.entrySet()) {
      String name = entry.getKey();
      String variable = "PROVERB_".concat(name.toUpperCase(Locale.ROOT).replace('-', '_'));
      if (System.getProperty("proverb.".concat(name)) == null && System.getenv(variable) == null) {
        settings.put(name, entry.getValue());
      }
    }
    return settings;
  }
}
