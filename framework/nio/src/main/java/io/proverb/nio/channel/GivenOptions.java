package io.proverb.nio.channel;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The options that the caller set on a channel, to be set again on another kernel socket. */
final class GivenOptions {
  private final Map<SocketOption<?>, Object> values = new ConcurrentHashMap<>();

  <T> void set(NetworkChannel socket, SocketOption<T> option, T value) throws IOException {
    socket.setOption(option, value);
    values.put(option, value);
  }

  /** In seconds, or negative for none. */
  int linger() {
    return (Integer) values.getOrDefault(StandardSocketOptions.SO_LINGER, -1);
  }

  /** Sets them all on a new socket, and closes it if that fails. */
  <C extends NetworkChannel> C applyTo(C socket) throws IOException {
    try {
      for (Map.Entry<SocketOption<?>, Object> entry : values.entrySet()) {
        apply(socket, entry.getKey(), entry.getValue());
      }
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /**
   * Gives a new socket the options and the bound address of an old one, which it closes. Both hold
   * the port for a moment, so that nobody else can take it.
   */
  void moveTo(NetworkChannel fresh, NetworkChannel old) throws IOException {
    try (old) {
      applyTo(fresh);
      if (old.getLocalAddress() != null) {
        boolean reuse = old.getOption(StandardSocketOptions.SO_REUSEADDR);
        old.setOption(StandardSocketOptions.SO_REUSEADDR, true);
        fresh.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(old.getLocalAddress());
        fresh.setOption(StandardSocketOptions.SO_REUSEADDR, reuse);
      }
    } catch (IOException e) {
      fresh.close();
      throw e;
    }
  }

  private static <T> void apply(NetworkChannel socket, SocketOption<T> option, Object value)
      throws IOException {
    socket.setOption(option, option.type().cast(value));
  }
}
