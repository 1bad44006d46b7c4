package io.proverb.netty;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DefaultServerSocketChannelConfig;
import io.netty.channel.socket.DefaultSocketChannelConfig;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.channel.socket.nio.NioChannelOption;
import io.proverb.sockets.internal.KernelOptions;
import io.proverb.sockets.internal.OptionsSocketImpl;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * Netty's own configurations, with their socket options and {@link NioChannelOption}s passed on.
 */
final class ChannelOptions {
  private ChannelOptions() {}

  static SocketChannelConfig of(SocketChannel owner, KernelOptions options, ChannelHandle handle) {
    Socket holder;
    try {
      holder = new Socket(new OptionsSocketImpl(options)) {};
    } catch (SocketException e) {
      throw new ChannelException(e);
    }
    return new DefaultSocketChannelConfig(owner, holder) {
      @Override
      protected void autoReadCleared() {
        handle.onAutoReadCleared();
      }

      @Override
      public <T> boolean setOption(ChannelOption<T> option, T value) {
        return option instanceof NioChannelOption
            ? set(options, option, value)
            : super.setOption(option, value);
      }

      @Override
      public <T> @Nullable T getOption(ChannelOption<T> option) {
        return option instanceof NioChannelOption ? get(options, option) : super.getOption(option);
      }
    };
  }

  static ServerSocketChannelConfig of(
      ServerSocketChannel owner, KernelOptions options, ChannelHandle handle) {
    return new DefaultServerSocketChannelConfig(
        owner, new ServerSocket(new OptionsSocketImpl(options)) {}) {
      @Override
      protected void autoReadCleared() {
        handle.onAutoReadCleared();
      }

      @Override
      public <T> boolean setOption(ChannelOption<T> option, T value) {
        return option instanceof NioChannelOption
            ? set(options, option, value)
            : super.setOption(option, value);
      }

      @Override
      public <T> @Nullable T getOption(ChannelOption<T> option) {
        return option instanceof NioChannelOption ? get(options, option) : super.getOption(option);
      }
    };
  }

  private static <T> boolean set(KernelOptions options, ChannelOption<T> option, T value) {
    try {
      SocketOption<T> named = find(options, option);
      if (named != null) {
        options.set(named, value);
      }
      return named != null;
    } catch (IOException e) {
      throw new ChannelException(e);
    }
  }

  private static <T> @Nullable T get(KernelOptions options, ChannelOption<T> option) {
    try {
      SocketOption<T> named = find(options, option);
      return named == null ? null : options.get(named);
    } catch (IOException e) {
      throw new ChannelException(e);
    }
  }

  /** A {@link NioChannelOption} hides the JDK's option, but has its name and its type. */
  @SuppressWarnings("unchecked")
  private static <T> @Nullable SocketOption<T> find(KernelOptions options, ChannelOption<T> option)
      throws IOException {
    return (SocketOption<T>)
        options.supported().stream()
            .filter(candidate -> candidate.name().equals(option.name()))
            .findFirst()
            .orElse(null);
  }
}
