package io.proverb.sockets.internal;

import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.TCP_NODELAY;

import io.proverb.ByteStream;
import java.io.IOException;
import java.net.SocketOption;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A socket's options, which go to the kernel's socket under it. That one exists only from the bind
 * or connect until the connection's end. At other times a temporary socket checks and answers.
 */
public final class KernelOptions {
  private static final int MAX_LINGER_S = 65_535;

  private final boolean server;
  private final Map<SocketOption<?>, Object> chosen = new LinkedHashMap<>();
  private @Nullable NetworkChannel socket;

  /** Kept from the kernel, where it would block the thread that ends the connection. */
  private volatile int lingerS = -1;

  /** Makes the options of a listening socket, or of one that carries data. */
  public KernelOptions(boolean server) {
    this.server = server;
  }

  /** The value of {@code SO_LINGER}. */
  public int lingerSeconds() {
    return lingerS;
  }

  /** Gives a new socket the options so far and all later ones, or closes it if that fails. */
  public synchronized <C extends NetworkChannel> C applyTo(C opened) throws IOException {
    socket = configured(opened);
    return opened;
  }

  /** Follows an established stream, whose handshake turned Nagle's algorithm off. */
  public synchronized void applyTo(ByteStream stream) throws IOException {
    chosen.putIfAbsent(TCP_NODELAY, false);
    socket = stream.socket().orElse(null);
    if (socket != null) {
      try {
        replay(socket);
      } catch (ClosedChannelException endedAlready) {
        socket = null;
      }
    }
  }

  /** The options of the JDK's own socket of this kind. */
  public synchronized Set<SocketOption<?>> supported() throws IOException {
    Set<SocketOption<?>> all = new HashSet<>(ask(NetworkChannel::supportedOptions));
    all.removeIf(option -> option.name().equals("SO_OOBINLINE"));
    all.add(IP_TOS);
    return Set.copyOf(all);
  }

  /** As {@link NetworkChannel#setOption}. */
  public synchronized <T> void set(SocketOption<T> option, T value) throws IOException {
    if (!option.type().isInstance(value)) {
      throw new IllegalArgumentException("Invalid value '" + value + "'");
    }
    if (!server && option.equals(SO_LINGER)) {
      lingerS = Math.clamp((Integer) value, -1, MAX_LINGER_S);
      return;
    }
    if (server && option.equals(IP_TOS)) {
      if ((Integer) value < 0 || (Integer) value > 255) {
        throw new IllegalArgumentException("Invalid IP_TOS value");
      }
    } else if (socket != null || server || !option.equals(TCP_NODELAY)) {
      ask(channel -> channel.setOption(option, value));
    }
    chosen.put(option, value);
  }

  /** As {@link NetworkChannel#getOption}. */
  public synchronized <T> T get(SocketOption<T> option) throws IOException {
    if (!server && option.equals(SO_LINGER)) {
      return option.type().cast(lingerS);
    }
    if (server && option.equals(IP_TOS)) {
      return option.type().cast(chosen.getOrDefault(IP_TOS, 0));
    }
    return ask(channel -> channel.getOption(option));
  }

  private interface Question<T> {
    T ask(NetworkChannel channel) throws IOException;
  }

  private <T> T ask(Question<T> question) throws IOException {
    if (socket != null) {
      try {
        return question.ask(socket);
      } catch (ClosedChannelException ended) {
        socket = null;
      }
    }
    try (NetworkChannel temporary = server ? ServerSocketChannel.open() : SocketChannel.open()) {
      replay(temporary);
      return question.ask(temporary);
    }
  }

  private NetworkChannel configured(NetworkChannel opened) throws IOException {
    try {
      replay(opened);
      return opened;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private void replay(NetworkChannel channel) throws IOException {
    for (SocketOption<?> option : chosen.keySet()) {
      if (channel.supportedOptions().contains(option)) {
        replay(channel, option);
      }
    }
  }

  private <T> void replay(NetworkChannel channel, SocketOption<T> option) throws IOException {
    channel.setOption(option, option.type().cast(chosen.get(option)));
  }
}
