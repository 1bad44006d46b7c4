package io.proverb.core.uri;

import io.proverb.plugin.Protocol;
import io.proverb.plugin.TcpProtocol;
import io.proverb.settings.Setting;
import io.proverb.verbs.VerbsProvider;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings that the framework itself reads from a URI. */
public final class UriSettings {
  private static final Pattern PROVIDER_NAME = Pattern.compile("[a-z][a-z0-9-]*");

  public static final String AUTO = "auto";

  /** The scheme, protocol and provider of a plain TCP connection. */
  public static final String TCP = "tcp";

  /** How a client and a server learn that the other speaks the protocol. */
  public enum Discovery {
    AUTO,
    ASSUME
  }

  /** How long a handshake may take. */
  public static final Setting<Duration> CONNECT_TIMEOUT =
      Setting.duration(
          "connect-timeout",
          Duration.ofSeconds(30),
          Duration.ofMillis(1),
          Duration.ofHours(1),
          "Longest time for making a connection, handshake included.");

  /** How long a close may take. */
  public static final Setting<Duration> LINGER =
      Setting.duration(
          "linger",
          Duration.ofSeconds(30),
          Duration.ZERO,
          Duration.ofHours(24),
          "If set, how long data that was sent may take to leave after a close; then the connection is aborted, with a warning. If not, a live peer may take as long as it likes, except that an instance or process that is ending waits only this long for one that takes nothing.");

  public static final Setting<String> PROVIDER =
      Setting.of(
          "provider",
          AUTO,
          "auto or the name of a provider",
          text -> Optional.of(text).filter(PROVIDER_NAME.asMatchPredicate()),
          "The provider to use. auto takes shm for a local peer, then an adapter, then iwarp, and listens on all that apply. A named provider is never substituted.");
  public static final Setting<Integer> BACKLOG =
      Setting.count(
          "backlog",
          4096,
          1,
          1_000_000,
          "Connections that a listener holds before the application accepts them. Further ones are refused.");
  public static final Setting<Discovery> DISCOVERY =
      Setting.choice(
          "discovery",
          Discovery.AUTO,
          "auto speaks the protocol only with a peer that has shown it does, by the local rendezvous, a connection manager or the TCP option. assume takes that for granted, and must be set on both ends.");
  public static final Setting<Boolean> FALLBACK =
      Setting.flag(
          "fallback",
          true,
          "Whether to go on in plain TCP when the protocol cannot be used. Otherwise the connection fails with the reason.");

  /** Where a client connects from. */
  public static final Setting<InetSocketAddress> LOCAL_ADDRESS =
      Setting.of(
          "local-address",
          "0.0.0.0",
          "an IP address, with or without :port; IPv6 in brackets",
          UriSettings::parseAddress,
          "The address and port from which a client connects. The system chooses what is left open. A listener ignores it.");

  public static final List<Setting<?>> OF_TCP = List.of(CONNECT_TIMEOUT, BACKLOG, LOCAL_ADDRESS);

  private UriSettings() {}

  private static Optional<InetSocketAddress> parseAddress(String text) {
    try {
      ProverbUri uri = ProverbUri.parse(TCP + "://" + text);
      return Optional.of(
              new InetSocketAddress(InetAddress.ofLiteral(uri.host()), uri.port().orElse(0)))
          .filter(_ -> uri.query().isEmpty());
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /** Everything that a protocol's URIs may carry. */
  public static List<Setting<?>> of(Protocol protocol, Collection<VerbsProvider> providers) {
    List<Setting<?>> all = new ArrayList<>(List.of(PROVIDER, CONNECT_TIMEOUT, LINGER, BACKLOG));
    if (protocol instanceof TcpProtocol) {
      all.addAll(List.of(DISCOVERY, FALLBACK, LOCAL_ADDRESS));
    }
    all.addAll(protocol.settings());
    providers.forEach(provider -> all.addAll(provider.settings()));
    Set<String> names = new HashSet<>();
    all.removeIf(setting -> !names.add(setting.name()));
    return all;
  }
}
