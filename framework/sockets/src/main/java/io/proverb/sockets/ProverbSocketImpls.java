package io.proverb.sockets;

import io.proverb.ByteStream;
import java.net.SocketImpl;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The working parts of Proverb's sockets, for code that puts them under the JDK's own {@code
 * Socket} and {@code ServerSocket}. A profile is first asked for on bind or connect.
 */
public final class ProverbSocketImpls {
  private ProverbSocketImpls() {}

  /** For a socket that connects, or that a server from {@link #newServer} accepts. */
  public static SocketImpl newClient(Supplier<StreamProfile> profile) {
    return new StreamSocketImpl(profile);
  }

  /** For a server socket. */
  public static SocketImpl newServer(Supplier<StreamProfile> profile) {
    return new ListenerSocketImpl(profile);
  }

  /**
   * The stream under a socket. Empty unless the socket is Proverb's and has connected. A caller
   * that detaches it must do so before any other use, and then drop the socket unclosed.
   */
  public static Optional<ByteStream> stream(SocketImpl socket) {
    return socket instanceof StreamSocketImpl ours ? ours.stream() : Optional.empty();
  }
}
