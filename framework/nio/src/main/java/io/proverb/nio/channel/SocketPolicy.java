package io.proverb.nio.channel;

import io.proverb.Connection;
import java.net.InetSocketAddress;

/** Chooses the sockets that Proverb takes, and hears how they fare. The rest stay the JDK's. */
public interface SocketPolicy {
  /** Takes every socket. */
  SocketPolicy ALL = new SocketPolicy() {};

  /** Whether to take a socket that connects to {@code remote}. */
  default boolean takesConnect(InetSocketAddress remote) {
    return true;
  }

  /** Whether to take a socket that listens on {@code local}. */
  default boolean takesListen(InetSocketAddress local) {
    return true;
  }

  /** Hears of a socket that was taken, once it has connected or been accepted. */
  default void onConnected(Connection connection) {}
}
