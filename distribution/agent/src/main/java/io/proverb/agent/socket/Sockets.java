package io.proverb.agent.socket;

import io.proverb.nio.channel.SocketPolicy;
import io.proverb.sockets.StreamProfile;
import java.net.SocketImpl;

/**
 * Gives each new {@code Socket} and {@code ServerSocket} an implementation that can use Proverb.
 */
public final class Sockets {
  final StreamProfile profile;
  final SocketPolicy policy;
  final JdkSockets jdk = new JdkSockets();

  /**
   * Makes the source.
   *
   * @throws IllegalStateException if the JDK's sockets are not built as they were in Java 25
   */
  public Sockets(StreamProfile profile, SocketPolicy policy) {
    this.profile = profile;
    this.policy = policy;
  }

  /** Wraps a new implementation of the JDK's. */
  public SocketImpl wrap(SocketImpl platform, boolean server) {
    return new SwitchingSocketImpl(this, platform, server);
  }

  /** The JDK's implementation inside one that was wrapped and has not been used. */
  public static SocketImpl unwrap(SocketImpl socket) {
    return socket instanceof SwitchingSocketImpl ours ? ours.delegate() : socket;
  }
}
