package io.proverb.plugin;

import io.proverb.verbs.Device;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The TCP connection under a {@link TcpProtocol}. It is closed along with the endpoint's scope. */
public interface TcpLink {
  /** This end's address. */
  InetSocketAddress localAddress();

  /** The peer's address. */
  InetSocketAddress remoteAddress();

  /** The prefix length of the subnet that the local address is in. */
  int localPrefixLength();

  /**
   * The devices that can connect directly and that the {@code provider} setting allows, best first.
   * Those of a local provider are among them only if the peer may be on this host. May be empty.
   */
  List<Device> devices();

  /**
   * The connection manager that the {@code provider} setting allows: the named provider's, or else
   * an adapter's. Empty if only the TCP option showed that the peer speaks the protocol, since such
   * a peer need not be Proverb.
   */
  default Optional<ConnectionManager> connectionManager() {
    return Optional.empty();
  }

  /**
   * Runs {@code handler} for as long as {@link #read} has bytes, an end or an error. Null stops
   * that.
   */
  void onReadable(@Nullable Runnable handler);

  /** Reads what has arrived, up to the room in {@code target}: 0 for nothing, -1 for the end. */
  int read(ByteBuffer target) throws IOException;

  /** Sends a whole handshake message, of a few KiB at most. */
  void send(ByteBuffer message) throws IOException;

  /**
   * Gives the connection up to plain TCP, starting with the first byte that was not read, and
   * closes the endpoint's scope. With {@code fallback=false} the connection fails instead.
   *
   * @param reason a short cause; fallbacks are counted by it, so it names no address or port
   */
  void fallBack(String reason);

  /** Whether {@link #fallBack} would give plain TCP, and not a failure. */
  default boolean mayFallBack() {
    return true;
  }

  /**
   * As {@link #fallBack(String)}, with a code for counters and alerts in place of {@code declined}.
   *
   * @param code one of a small, stable set of names in lower case with hyphens
   */
  default void fallBack(String code, String reason) {
    fallBack(reason);
  }

  /** Makes the coming close a reset. */
  void resetOnClose();
}
