package io.proverb.nio.channel;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link StreamChannel} as a socket. The JDK's adaptor takes only the JDK's channel. */
final class SocketAdaptor extends Socket {
  private final StreamChannel channel;
  private volatile int timeoutMs;

  private SocketAdaptor(StreamChannel channel) throws SocketException {
    super((SocketImpl) null);
    this.channel = channel;
  }

  static Socket of(StreamChannel channel) {
    try {
      return new SocketAdaptor(channel);
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public SocketChannel getChannel() {
    return channel;
  }

  @Override
  public void connect(SocketAddress remote) throws IOException {
    connect(remote, 0);
  }

  @Override
  public void connect(@Nullable SocketAddress remote, int connectTimeoutMs) throws IOException {
    if (remote == null || connectTimeoutMs < 0) {
      throw new IllegalArgumentException("connect needs an address, and a timeout of 0 or more");
    }
    if (remote instanceof InetSocketAddress inet && inet.isUnresolved()) {
      if (isClosed() || isConnected()) {
        throw new SocketException(isClosed() ? Adaptors.CLOSED : "Already connected");
      }
      close();
      throw new UnknownHostException(remote.toString());
    }
    Adaptors.requireBlocking(channel);
    Adaptors.call(() -> channel.connect(remote, connectTimeoutMs));
  }

  @Override
  public void bind(@Nullable SocketAddress local) throws IOException {
    Adaptors.call(() -> channel.bind(local));
  }

  @Override
  public @Nullable InetAddress getInetAddress() {
    return channel.remote() instanceof InetSocketAddress remote ? remote.getAddress() : null;
  }

  @Override
  public int getPort() {
    return channel.remote() instanceof InetSocketAddress remote ? remote.getPort() : 0;
  }

  @Override
  public InetAddress getLocalAddress() {
    return channel.isOpen() && channel.local() instanceof InetSocketAddress local
        ? local.getAddress()
        : new InetSocketAddress(0).getAddress();
  }

  @Override
  public @Nullable SocketAddress getRemoteSocketAddress() {
    return channel.remote();
  }

  @Override
  public @Nullable SocketAddress getLocalSocketAddress() {
    return channel.local();
  }

  @Override
  public InputStream getInputStream() throws IOException {
    requireUsable(isInputShutdown(), "input");
    return new Input();
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    requireUsable(isOutputShutdown(), "output");
    return new Output();
  }

  private void requireUsable(boolean shut, String direction) throws SocketException {
    if (!isConnected()) {
      throw new SocketException(isClosed() ? Adaptors.CLOSED : "Socket is not connected");
    }
    if (shut) {
      throw new SocketException("Socket " + direction + " is shutdown");
    }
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
  public void setTcpNoDelay(boolean value) throws SocketException {
    Adaptors.set(channel, StandardSocketOptions.TCP_NODELAY, value);
  }

  @Override
  public boolean getTcpNoDelay() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.TCP_NODELAY);
  }

  @Override
  public void setKeepAlive(boolean value) throws SocketException {
    Adaptors.set(channel, StandardSocketOptions.SO_KEEPALIVE, value);
  }

  @Override
  public boolean getKeepAlive() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.SO_KEEPALIVE);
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
  public void setTrafficClass(int value) throws SocketException {
    Adaptors.set(channel, StandardSocketOptions.IP_TOS, value);
  }

  @Override
  public int getTrafficClass() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.IP_TOS);
  }

  @Override
  public void setSendBufferSize(int value) throws SocketException {
    Adaptors.setSize(channel, StandardSocketOptions.SO_SNDBUF, value);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.SO_SNDBUF);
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
  public void setSoLinger(boolean on, int seconds) throws SocketException {
    Adaptors.set(channel, StandardSocketOptions.SO_LINGER, on ? seconds : -1);
  }

  @Override
  public int getSoLinger() throws SocketException {
    return Adaptors.get(channel, StandardSocketOptions.SO_LINGER);
  }

  @Override
  public void setOOBInline(boolean value) throws SocketException {
    Adaptors.set(channel, oobInline(), value);
  }

  @Override
  public boolean getOOBInline() throws SocketException {
    return Adaptors.get(channel, oobInline());
  }

  /** The JDK's channel supports this option, which has no public constant. */
  @SuppressWarnings("unchecked")
  private SocketOption<Boolean> oobInline() {
    return (SocketOption<Boolean>)
        supportedOptions().stream()
            .filter(option -> option.name().equals("SO_OOBINLINE"))
            .findAny()
            .orElseThrow();
  }

  @Override
  public <T> Socket setOption(SocketOption<T> option, T value) throws IOException {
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
  public void sendUrgentData(int data) throws IOException {
    channel.io().sendUrgentData(data);
  }

  @Override
  public void shutdownInput() throws IOException {
    Adaptors.call(channel::shutdownInput);
  }

  @Override
  public void shutdownOutput() throws IOException {
    Adaptors.call(channel::shutdownOutput);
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
  public boolean isConnected() {
    return channel.isConnected();
  }

  @Override
  public boolean isInputShutdown() {
    return channel.isInputShut();
  }

  @Override
  public boolean isOutputShutdown() {
    return channel.isOutputShut();
  }

  @Override
  public String toString() {
    return isConnected()
        ? "Socket[addr="
            + getInetAddress()
            + ",port="
            + getPort()
            + ",localport="
            + getLocalPort()
            + "]"
        : "Socket[unconnected]";
  }

  private final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      if (length == 0) {
        return 0;
      }
      Adaptors.requireBlocking(channel);
      return channel.io().read(bytes, offset, length, timeoutMs);
    }

    @Override
    public int available() throws IOException {
      if (isClosed()) {
        throw new ClosedChannelException();
      }
      return isInputShutdown() ? 0 : channel.io().available();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  private final class Output extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (ByteBuffer source = ByteBuffer.wrap(bytes, offset, length); source.hasRemaining(); ) {
        Adaptors.requireBlocking(channel);
        channel.write(source);
      }
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
