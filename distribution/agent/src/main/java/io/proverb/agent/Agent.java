package io.proverb.agent;

import io.proverb.Proverb;
import io.proverb.agent.hook.Engine;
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
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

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
   * Starts the agent. With no setting to check, Proverb opens beside the program, which waits for
   * that only when it makes a socket or a selector.
   *
   * @throws IllegalArgumentException for a bad profile or setting, and for nothing else
   */
  public static void start(String argument, Instrumentation instrumentation) {
    AgentProfile profile = AgentProfile.parse(argument);
    var lang = jdk.internal.access.SharedSecrets.getJavaLangAccess();
    lang.addEnableNativeAccess(Agent.class.getModule());
    AgentLog.start(profile.logLevel());
    SelectorProvider system = sun.nio.ch.DefaultSelectorProvider.get();
    CompletableFuture<Optional<Engine>> engine;
    if (profile.isStandard() && !hasProcessSettings()) {
      engine =
          CompletableFuture.supplyAsync(
                  () -> Optional.of(open(profile, system)),
                  Thread.ofPlatform().daemon().name("proverb-agent-start")::start)
              .exceptionally(Agent::giveUp);
    } else {
      engine = CompletableFuture.completedFuture(Optional.of(open(profile, system)));
    }
    Patcher.install(instrumentation, new Hooks(system, engine), profile.keepsNativeTransports());
    lang.registerShutdownHook(
        LAST_SHUTDOWN_SLOT,
        false,
        () -> engine.getNow(Optional.empty()).ifPresent(open -> open.proverb().finishForExit()));
  }

  private static Engine open(AgentProfile profile, SelectorProvider system) {
    Proverb proverb = Proverb.open(settings(), system);
    try {
      StreamProfile streams = profile.streams(proverb);
      var account = new SocketAccount(profile, proverb);
      return new Engine(
          proverb,
          new StreamProvider(streams, system, account),
          new Sockets(streams, account),
          account::onBypass);
    } catch (RuntimeException | Error e) {
      proverb.close();
      throw e;
    }
  }

  private static Optional<Engine> giveUp(Throwable failure) {
    LoggerFactory.getLogger(Agent.class)
        .error(
            "the agent cannot start: {}; the program runs on TCP",
            String.valueOf(failure.getCause()));
    return Optional.empty();
  }

  /** The variable for the TCP option is no setting, and is never refused. */
  private static boolean hasProcessSettings() {
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("proverb.")) {
        return true;
      }
    }
    for (String name : System.getenv().keySet()) {
      if (name.startsWith("PROVERB_") && !name.equals("PROVERB_TCP_OPTION")) {
        return true;
      }
    }
    return false;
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
