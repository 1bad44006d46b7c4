package io.proverb.nio.channel;

import java.io.IOException;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.Channel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import org.jspecify.annotations.Nullable;

/** Turns a channel's exceptions into those that {@code java.net} has for the same faults. */
final class Adaptors {
  static final String CLOSED = "Socket is closed";

  /** A call on a channel. */
  interface Call<T extends @Nullable Object> {
    T run() throws IOException;
  }

  private Adaptors() {}

  static <T extends @Nullable Object> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (NotYetConnectedException e) {
      throw new SocketException("Socket is not connected", e);
    } catch (AlreadyBoundException e) {
      throw new SocketException("Already bound", e);
    } catch (AlreadyConnectedException e) {
      throw new SocketException("Already connected", e);
    } catch (NotYetBoundException e) {
      throw new SocketException("Socket is not bound yet", e);
    } catch (UnsupportedAddressTypeException e) {
      throw new SocketException("Unsupported address type", e);
    } catch (UnresolvedAddressException e) {
      throw new SocketException("Unresolved address", e);
    }
  }

  static <T> T get(NetworkChannel channel, SocketOption<T> option) throws SocketException {
    try {
      return channel.getOption(option);
    } catch (IOException e) {
      throw asSocketException(e);
    }
  }

  static <T> void set(NetworkChannel channel, SocketOption<T> option, T value)
      throws SocketException {
    try {
      channel.setOption(option, value);
    } catch (IOException e) {
      throw asSocketException(e);
    }
  }

  /** Zero suits a channel, and not a socket. */
  static void setSize(NetworkChannel channel, SocketOption<Integer> option, int size)
      throws SocketException {
    if (size <= 0) {
      throw new IllegalArgumentException("Invalid buffer size " + size);
    }
    set(channel, option, size);
  }

  static int checkTimeout(Channel channel, int timeoutMs) throws SocketException {
    if (!channel.isOpen()) {
      throw new SocketException(CLOSED);
    }
    if (timeoutMs < 0) {
      throw new IllegalArgumentException("timeout < 0");
    }
    return timeoutMs;
  }

  static void requireBlocking(SelectableChannel channel) throws ClosedChannelException {
    if (!channel.isOpen()) {
      throw new ClosedChannelException();
    }
    if (!channel.isBlocking()) {
      throw new IllegalBlockingModeException();
    }
  }

  private static SocketException asSocketException(IOException e) {
    return switch (e) {
      case SocketException already -> already;
      case ClosedChannelException _ -> new SocketException(CLOSED, e);
      default -> new SocketException(e.getMessage(), e);
    };
  }
}
