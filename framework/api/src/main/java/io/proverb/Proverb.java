package io.proverb;

import io.proverb.plugin.ProverbFactory;
import io.proverb.settings.Setting;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Makes connections over the protocols and providers that are installed. One instance serves a
 * whole application.
 *
 * {@snippet :
 * try (var proverb = Proverb.open();
 *     var stream = proverb.connectStream("smc-r://db.example:7000")) {
 *   stream.write(request);
 *   stream.read(reply);
 *   log.info("{}", stream.path());
 * }
 * }
 */
public interface Proverb extends AutoCloseable {
  /** Opens an instance with the providers and plugins on the class or module path. */
  static Proverb open() {
    return open(Map.of());
  }

  /**
   * Opens an instance with values for some of {@link #settings}. One that is not given here comes
   * from the system property {@code proverb.NAME}, or else the environment variable {@code
   * PROVERB_NAME}.
   */
  static Proverb open(Map<String, String> settings) {
    return factory().open(settings);
  }

  /**
   * Opens an instance whose own sockets and selectors come from {@code channels}. This is for code
   * that replaces the system's provider with one that runs on Proverb.
   */
  static Proverb open(Map<String, String> settings, SelectorProvider channels) {
    return factory().open(settings, channels);
  }

  private static ProverbFactory factory() {
    return ServiceLoader.load(ProverbFactory.class, Proverb.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Proverb has no implementation here; add the proverb-core jar"));
  }

  /**
   * Connects over a stream protocol, such as {@code smc-r://host:7000} or {@code tcp://host:7000}.
   */
  ByteStream connectStream(String uri) throws IOException;

  /** Connects over a message protocol, such as {@code smbdirect://host}. */
  MessageConnection connectMessages(String uri) throws IOException;

  /**
   * Starts to connect, over either kind of protocol. Only looking up a host name can block.
   * Cancelling the result gives up the attempt.
   */
  CompletableFuture<Connection> connectAsync(String uri);

  /**
   * Opens an unconnected socket, on which to set options or bind before {@link
   * #connectAsync(String, SocketChannel)}. It announces the stream protocol {@code scheme} in its
   * SYN where this process can do that, so it must not connect in any other way.
   */
  default SocketChannel newSocket(String scheme, StandardProtocolFamily family) throws IOException {
    throw Defaults.missing(this, "newSocket");
  }

  /**
   * Starts to connect a stream from an unconnected socket, best one from {@link #newSocket}. It
   * takes the socket over, and closes it if the attempt fails.
   */
  default CompletableFuture<Connection> connectAsync(String uri, SocketChannel socket) {
    throw Defaults.missing(this, "connectAsync");
  }

  /** As {@link #newSocket}, for {@link #listenStreams(String, ServerSocketChannel)}. */
  default ServerSocketChannel newServerSocket(String scheme) throws IOException {
    throw Defaults.missing(this, "newServerSocket");
  }

  /**
   * Listens for streams on a socket, best one from {@link #newServerSocket}, and takes it over. If
   * the socket is bound already, its address counts in place of the URI's.
   */
  default Listener<ByteStream> listenStreams(String uri, ServerSocketChannel socket)
      throws IOException {
    throw Defaults.missing(this, "listenStreams");
  }

  /** Listens for streams. Port 0 picks a free port. */
  Listener<ByteStream> listenStreams(String uri) throws IOException;

  /** Listens for message connections. Port 0 picks a free port. */
  Listener<MessageConnection> listenMessages(String uri) throws IOException;

  /** Listens with either kind of protocol. */
  Listener<Connection> listen(String uri) throws IOException;

  /** Makes a loop through which one thread serves many connections. */
  EventLoop newEventLoop();

  /** The installed protocols. */
  List<ProtocolInfo> protocols();

  /**
   * Checks a URI's form, protocol and settings without looking up its host or connecting.
   *
   * @throws IllegalArgumentException as connecting or listening would
   */
  ProtocolInfo protocolOf(String uri);

  /** The installed providers, usable or not, in the order that {@code provider=auto} tries them. */
  List<ProviderInfo> providers();

  /** The settings of a whole instance. */
  List<Setting<?>> settings();

  /**
   * Goes through what connecting to {@code uri} takes, one step at a time, up to the first that
   * fails. A connection that comes about is closed again.
   */
  List<Check> check(String uri);

  /** The state and counters of every listener, connection, link and pool. */
  List<Status> status();

  /**
   * The same for another process of this user on this host.
   *
   * @throws ConnectException if that process has no listener or connection to report on
   */
  List<Status> status(long pid) throws IOException;

  /** This instance's totals and levels for a dashboard. It costs less than {@link #status()}. */
  default List<Metric> metrics() {
    return Metric.of(status());
  }

  /** Adds rows of the caller's own to {@link #status}, and so to JMX and {@code proverb stat}. */
  default void publish(Supplier<List<Status>> rows) {
    throw Defaults.missing(this, "publish");
  }

  /**
   * Ends every stream for its peer as the end of the process does with TCP's, and waits as {@link
   * #close} does. Threads that go on writing then wait for ever, and get no exception. It is for
   * code that runs after the last shutdown hook.
   */
  default void finishForExit() {
    throw Defaults.missing(this, "finishForExit");
  }

  /**
   * Closes every listener and connection, and waits for sent data to leave. It gives up on a peer
   * that takes nothing for {@code linger}. An exit without this call waits in the same way.
   */
  @Override
  void close();
}
