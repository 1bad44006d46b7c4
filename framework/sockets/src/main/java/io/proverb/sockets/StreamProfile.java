package io.proverb.sockets;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.Listener;
import io.proverb.ProtocolInfo;
import io.proverb.Proverb;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Proverb instance, a stream protocol and its settings: everything of a URI but the address. It
 * is written as such a URI, as in {@code smc-r} or {@code smc-r?provider=shm&fallback=false}.
 */
public final class StreamProfile {
  private static final String DEFAULT_SCHEME = "smc-r";
  private static final Pattern FORM =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)?(?:://)?(?:\\?(.*))?");

  private static @Nullable Proverb shared;

  private final Proverb proverb;
  private final ProtocolInfo protocol;
  private final String query;
  private final String patientQuery;

  private StreamProfile(Proverb proverb, ProtocolInfo protocol, String query) {
    this.proverb = proverb;
    this.protocol = protocol;
    this.query = query;
    patientQuery =
        ("&" + query).contains("&connect-timeout=")
            ? query
            : "connect-timeout=1h" + (query.isEmpty() ? "" : "&" + query);
  }

  /** SMC-R with default settings, on the shared instance. */
  public static StreamProfile standard() {
    return of("");
  }

  /**
   * A profile on the instance that all such profiles share, which lives as long as the process.
   * System properties and the environment set it up, as {@link Proverb#open(Map)} describes.
   */
  public static StreamProfile of(String text) {
    return of(sharedInstance(), text);
  }

  /**
   * A profile on the caller's instance. The scheme may be left out, and is then {@code smc-r}.
   *
   * @throws IllegalArgumentException for a bad setting, or a protocol that has no streams
   */
  public static StreamProfile of(Proverb proverb, String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a protocol with settings; write it like smc-r?fallback=false");
    }
    String scheme = Objects.requireNonNullElse(form.group(1), DEFAULT_SCHEME);
    String query = Objects.requireNonNullElse(form.group(2), "");
    ProtocolInfo protocol = proverb.protocolOf(uri(scheme, "HOST:1", query));
    if (!protocol.stream()) {
      throw new IllegalArgumentException(scheme + " carries messages, and a socket needs a stream");
    }
    return new StreamProfile(proverb, protocol, query);
  }

  private static synchronized Proverb sharedInstance() {
    if (shared == null) {
      shared = Proverb.open();
    }
    return shared;
  }

  /** The instance that makes the connections. */
  public Proverb proverb() {
    return proverb;
  }

  /**
   * Starts to connect.
   *
   * @throws UnknownHostException if the address is unresolved
   */
  public CompletableFuture<Connection> connect(InetSocketAddress remote) throws IOException {
    return proverb.connectAsync(uri(protocol.scheme(), authority(remote), query));
  }

  /**
   * Starts to connect from a socket that {@link #newSocket} made, and takes it over. As with a
   * socket of the JDK's, the caller chooses when to give up, unless this profile sets {@code
   * connect-timeout}.
   *
   * @throws UnknownHostException if the address is unresolved; the socket is then closed
   */
  public CompletableFuture<Connection> connect(InetSocketAddress remote, SocketChannel socket)
      throws IOException {
    try {
      return proverb.connectAsync(uri(protocol.scheme(), authority(remote), patientQuery), socket);
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /** Opens a socket on which to set options or bind before it connects. */
  public SocketChannel newSocket(StandardProtocolFamily family) throws IOException {
    return proverb.newSocket(protocol.scheme(), family);
  }

  /** Opens such a socket for an address to bind or connect to. A wildcard gets both families. */
  public SocketChannel newSocket(InetSocketAddress address) throws IOException {
    InetAddress host = resolved(address);
    if (host instanceof Inet6Address || host.isAnyLocalAddress()) {
      try {
        return newSocket(StandardProtocolFamily.INET6);
      } catch (UnsupportedOperationException noIpv6) {
        if (!host.isAnyLocalAddress()) {
          throw new SocketException("Protocol family unavailable", noIpv6);
        }
      }
    }
    return newSocket(StandardProtocolFamily.INET);
  }

  /** Opens a socket on which to set options before it listens. */
  public ServerSocketChannel newServerSocket() throws IOException {
    return proverb.newServerSocket(protocol.scheme());
  }

  /** Listens on a socket that {@link #newServerSocket} made, which is closed if that fails. */
  public Listener<ByteStream> listen(InetSocketAddress local, ServerSocketChannel socket)
      throws IOException {
    try {
      return proverb.listenStreams(uri(protocol.scheme(), authority(local), query), socket);
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /** Listens. Port 0 picks a free port. */
  public Listener<ByteStream> listen(InetSocketAddress local) throws IOException {
    return proverb.listenStreams(uri(protocol.scheme(), authority(local), query));
  }

  private static InetAddress resolved(InetSocketAddress address) throws UnknownHostException {
    if (address.isUnresolved()) {
      throw new UnknownHostException(address.getHostString());
    }
    return address.getAddress();
  }

  private static String authority(InetSocketAddress address) throws UnknownHostException {
    String host = resolved(address).getHostAddress();
    return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host)
        + ":"
        + address.getPort();
  }

  private static String uri(String scheme, String authority, String query) {
    return scheme + "://" + authority + (query.isEmpty() ? "" : "?" + query);
  }

  @Override
  public String toString() {
    return protocol.scheme() + (query.isEmpty() ? "" : "?" + query);
  }
}
