package io.proverb.core;

import io.proverb.Proverb;
import io.proverb.core.instance.Instance;
import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpMarker;
import io.proverb.verbs.VerbsProvider;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A Proverb instance whose plugins and providers can change while it runs. */
public interface ProverbRuntime extends Proverb {
  /**
   * Opens an instance with nothing installed. The settings are those of {@link Proverb#open(Map)}.
   */
  static ProverbRuntime create(Map<String, String> settings) {
    return Instance.open(settings, SelectorProvider.provider());
  }

  /** Installs a protocol. Of several for one scheme, the latest takes the new connections. */
  Registration add(Protocol protocol);

  /** Installs a provider. Of several with one name, the latest takes the new connections. */
  Registration add(VerbsProvider provider);

  /** Installs a protocol's TCP option, for connections and listeners that are made from now on. */
  Registration add(TcpMarker marker);

  /**
   * Replaces a protocol's defaults. New connections take them, and live ones keep theirs.
   *
   * @throws IllegalArgumentException if the protocol is not installed or a setting is wrong; the
   *     old defaults stay
   */
  void configure(String scheme, Map<String, String> defaults);

  /** Changes {@code drain-timeout}, also for drains that have begun. */
  void setDrainTimeout(Duration timeout);

  /** Something that was installed. */
  interface Registration {
    /**
     * Gives it no new connections. Established ones run on for as long as another revision takes
     * its place; with none, they are aborted after {@code drain-timeout}. Arrivals wait briefly for
     * one.
     *
     * @return completes once the instance no longer refers to it
     */
    CompletableFuture<Void> retire();
  }
}
