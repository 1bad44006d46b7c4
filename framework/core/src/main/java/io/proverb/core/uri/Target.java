package io.proverb.core.uri;

import io.proverb.plugin.ManagedProtocol;
import io.proverb.plugin.Protocol;
import io.proverb.settings.Settings;
import io.proverb.verbs.Device;
import io.proverb.verbs.Driver;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.VerbsException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A checked URI. It holds nothing of the plugin, so a listener can keep it through an upgrade.
 *
 * @param uri as it was written
 * @param overrides its settings
 * @param stream whether the protocol gives streams
 * @param managed whether the connection manager makes its connections, as opposed to TCP
 * @param ports the port on each kind of link that may be used
 */
public record Target(
    ProverbUri uri,
    Settings overrides,
    boolean stream,
    boolean managed,
    Map<LinkType, Integer> ports) {
  public static Target plainTcp(ProverbUri uri) {
    return new Target(
        requirePort(uri),
        Settings.parse(UriSettings.OF_TCP, uri.settings()),
        true,
        false,
        Map.of());
  }

  public static Target of(ProverbUri uri, Protocol protocol, Settings overrides, String provider) {
    if (!(protocol instanceof ManagedProtocol managed)) {
      return new Target(requirePort(uri), overrides, protocol.isStream(), false, Map.of());
    }
    Map<LinkType, Integer> ports = new TreeMap<>();
    for (LinkType link : LinkType.values()) {
      (uri.port().isPresent() ? uri.port() : managed.defaultPort(link))
          .stream()
              .filter(
                  port ->
                      !provider.equals(UriSettings.AUTO) || managed.allowsAutomatically(link, port))
              .forEach(port -> ports.put(link, port));
    }
    return new Target(
        ports.isEmpty() ? requirePort(uri) : uri, overrides, protocol.isStream(), true, ports);
  }

  private static ProverbUri requirePort(ProverbUri uri) {
    if (uri.port().isEmpty()) {
      throw new IllegalArgumentException(
          uri.withoutSettings() + " needs a port, as in " + uri.withPort(7000).withoutSettings());
    }
    return uri;
  }

  public String scheme() {
    return uri.scheme();
  }

  public boolean isPlainTcp() {
    return scheme().equals(UriSettings.TCP);
  }

  /** The ports to use on a driver's devices. */
  public List<Integer> portsOn(Driver driver) throws VerbsException {
    List<Integer> found =
        driver.devices().stream()
            .map(Device::linkType)
            .filter(ports::containsKey)
            .map(ports::get)
            .distinct()
            .toList();
    if (found.isEmpty()) {
      throw new VerbsException(
          VerbsException.Reason.UNAVAILABLE,
          driver.devices().isEmpty()
              ? "it has no device"
              : "provider=auto does not use it on this port; name the provider to do so");
    }
    return found;
  }

  public void requireKind(boolean wantStream) {
    if (stream != wantStream) {
      throw new IllegalArgumentException(
          scheme()
              + (stream
                  ? " carries a byte stream, not messages"
                  : " carries messages, not a byte stream"));
    }
  }

  /** Fails unless the protocol is a stream that begins on a TCP connection. */
  public void requireTcp() {
    requireKind(true);
    if (managed) {
      throw new IllegalArgumentException(scheme() + " does not begin on a TCP socket");
    }
  }
}
