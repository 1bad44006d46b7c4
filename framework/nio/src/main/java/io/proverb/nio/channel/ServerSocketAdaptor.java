package io.proverb.nio.channel;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link ListenerChannel} as a server socket. The inherited kernel socket is never created. */
final class ServerSocketAdaptor extends ServerSocket {
  private final ListenerChannel channel;
  private volatile int timeoutMs;

  ServerSocketAdaptor(ListenerChannel channel) throws IOException {
    this.channel = channel;
  }

  @Override
  public ServerSocketChannel getChannel() {
    return channel;
  }

  @Override
  public void bind(@Nullable SocketAddress local, int backlog) throws IOException {
    Adaptors.call(() -> channel.bind(local, backlog));
  }

  @Override
  public Socket accept() throws IOException {
    int limitMs = timeoutMs;
    if (limitMs > 0) {
      Adaptors.requireBlocking(channel);
    }
    SocketChannel accepted = Adaptors.<@Nullable SocketChannel>call(() -> channel.accept(limitMs));
    if (accepted == null) {
      throw new IllegalBlockingModeException();
    }
    return accepted.socket();
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    return channel.local() instanceof InetSocketAddress local ? local.getAddress() : null;
  }

  @Override
  public void setSoTimeout(int value) throws SocketException {
    timeoutMs = Adaptors.checkTimeout(channel, value);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    return Adaptors.checkTimeout(channel, timeoutMs);
  }

  @Override
  public void setReuseAddress(boolean value) throws SocketException {
    Adaptors.set(channel, StandardSocketOptions.SO_REUSEADDR, value);
  }

  @Override
  public boolean getReuseAddress() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.SO_REUSEADDR);
  }

  @Override
  public void setReceiveBufferSize(int value) throws SocketException {
    Adaptors.setSize(channel, StandardSocketOptions.SO_RCVBUF, value);
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.SO_RCVBUF);
  }

  @Override
  public <T> ServerSocket setOption(SocketOption<T> option, T value) throws IOException {
    channel.setOption(option, value);
    return this;
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    return channel.getOption(option);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return channel.supportedOptions();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  @Override
  public boolean isClosed() {
    return !channel.isOpen();
  }

  @Override
  public boolean isBound() {
    return channel.local() != null;
  }

  @Override
  public int getLocalPort() {
    return channel.local() instanceof InetSocketAddress local ? local.getPort() : -1;
  }

  @Override
  public String toString() {
    return isBound()
        ? "ServerSocket[addr=" + getInetAddress() + ",localport=" + getLocalPort() + "]"
        : "ServerSocket[unbound]";
  }
}
