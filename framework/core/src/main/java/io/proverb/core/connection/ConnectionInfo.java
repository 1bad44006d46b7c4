package io.proverb.core.connection;

import io.proverb.core.status.Failure;
import io.proverb.core.status.Printable;
import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Settings;
import io.proverb.settings.Units;
import io.proverb.verbs.Device;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.NetworkChannel;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What is known of a connection before its handshake.
 *
 * @param scheme the protocol
 * @param settings the URI's settings over the protocol's defaults
 * @param accepted whether a listener took it
 * @param local this end's address, which may be complete only once connected
 * @param remote the peer's address
 * @param notes why better paths were passed over
 * @param providerOf names a device's provider
 * @param socket the kernel's socket, if the connection began on one
 */
public record ConnectionInfo(
    String scheme,
    Settings settings,
    boolean accepted,
    Supplier<InetSocketAddress> local,
    InetSocketAddress remote,
    List<String> notes,
    Function<Device, String> providerOf,
    Optional<NetworkChannel> socket) {
  /** Both addresses, with an arrow from the end that connected. */
  String name() {
    return Printable.address(local.get())
        + (accepted ? " <- " : " -> ")
        + Printable.address(remote);
  }

  SocketTimeoutException handshakeTimeout() {
    String limit = Units.formatDuration(settings.get(UriSettings.CONNECT_TIMEOUT));
    return new SocketTimeoutException(
        "the " + scheme + " handshake did not finish within connect-timeout=" + limit);
  }

  SocketTimeoutException lingerTimeout() {
    String limit = Units.formatDuration(settings.get(UriSettings.LINGER));
    return Failure.LINGER_EXPIRED.mark(new SocketTimeoutException("linger=" + limit + " ran out"));
  }
}
