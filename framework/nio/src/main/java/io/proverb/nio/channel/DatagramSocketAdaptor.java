package io.proverb.nio.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.DatagramChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link JdkDatagramChannel} as a socket: the JDK's adaptor, but for its channel and closing. */
final class DatagramSocketAdaptor extends DatagramSocket {
  private final JdkDatagramChannel channel;
  private final DatagramSocket socket;

  DatagramSocketAdaptor(JdkDatagramChannel channel, DatagramSocket socket) throws SocketException {
    super((SocketAddress) null);
    super.close();
    this.channel = channel;
    this.socket = socket;
  }

  @Override
  public DatagramChannel getChannel() {
    return channel;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void send(DatagramPacket packet) throws IOException {
    try {
      socket.send(packet);
    } catch (IOException e) {
      throw channel.followClose(e);
    }
  }

  @Override
  public void receive(DatagramPacket packet) throws IOException {
    try {
      socket.receive(packet);
    } catch (IOException e) {
      throw channel.followClose(e);
    }
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws SocketException {
    socket.bind(local);
  }

  @Override
  public void connect(InetAddress host, int port) {
    socket.connect(host, port);
  }

  @Override
  public void connect(SocketAddress remote) throws SocketException {
    socket.connect(remote);
  }

  @Override
  public void disconnect() {
    socket.disconnect();
  }

  @Override
  public boolean isBound() {
    return socket.isBound();
  }

  @Override
  public boolean isConnected() {
    return socket.isConnected();
  }

  @Override
  public boolean isClosed() {
    return socket.isClosed();
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    return socket.getInetAddress();
  }

  @Override
  public int getPort() {
    return socket.getPort();
  }

  @Override
  public @Nullable SocketAddress getRemoteSocketAddress() {
    return socket.getRemoteSocketAddress();
  }

  @Override
  public @Nullable SocketAddress getLocalSocketAddress() {
    return socket.getLocalSocketAddress();
  }

  @Override
  public @Nullable InetAddress getLocalAddress() {
    return socket.getLocalAddress();
  }

  @Override
  public int getLocalPort() {
    return socket.getLocalPort();
  }

  @Override
  public void setSoTimeout(int value) throws SocketException {
    socket.setSoTimeout(value);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    return socket.getSoTimeout();
  }

  @Override
  public void setSendBufferSize(int value) throws SocketException {
    socket.setSendBufferSize(value);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return socket.getSendBufferSize();
  }

  @Override
  public void setReceiveBufferSize(int value) throws SocketException {
    socket.setReceiveBufferSize(value);
  }

  @Override
  public int getReceiveBufferSize() throws SocketException {
    return socket.getReceiveBufferSize();
  }

  @Override
  public void setReuseAddress(boolean value) throws SocketException {
    socket.setReuseAddress(value);
  }

  @Override
  public boolean getReuseAddress() throws SocketException {
    return socket.getReuseAddress();
  }

  @Override
  public void setBroadcast(boolean value) throws SocketException {
    socket.setBroadcast(value);
  }

  @Override
  public boolean getBroadcast() throws SocketException {
    return socket.getBroadcast();
  }

  @Override
  public void setTrafficClass(int value) throws SocketException {
    socket.setTrafficClass(value);
  }

  @Override
  public int getTrafficClass() throws SocketException {
    return socket.getTrafficClass();
  }

  @Override
  public void joinGroup(SocketAddress group, @Nullable NetworkInterface via) throws IOException {
    socket.joinGroup(group, via);
  }

  @Override
  public void leaveGroup(SocketAddress group, @Nullable NetworkInterface via) throws IOException {
    socket.leaveGroup(group, via);
  }

  @Override
  public <T> DatagramSocket setOption(SocketOption<T> option, T value) throws IOException {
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
}
