package io.proverb.sockets.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** A socket that has options and can do nothing else. Subclasses add what their kind does. */
public class OptionsSocketImpl extends SocketImpl {
  private static final Map<Integer, SocketOption<?>> BY_ID =
      Map.of(
          SO_RCVBUF, StandardSocketOptions.SO_RCVBUF,
          SO_SNDBUF, StandardSocketOptions.SO_SNDBUF,
          SO_REUSEADDR, StandardSocketOptions.SO_REUSEADDR,
          SO_REUSEPORT, StandardSocketOptions.SO_REUSEPORT,
          SO_KEEPALIVE, StandardSocketOptions.SO_KEEPALIVE,
          SO_LINGER, StandardSocketOptions.SO_LINGER,
          IP_TOS, StandardSocketOptions.IP_TOS,
          TCP_NODELAY, StandardSocketOptions.TCP_NODELAY);

  private final KernelOptions options;
  private volatile Duration timeout = Duration.ZERO;
  private volatile boolean oobInline;

  /** Makes a socket whose options are those given. */
  public OptionsSocketImpl(KernelOptions options) {
    this.options = options;
  }

  /** The timeout of a read or accept; zero for none. */
  public final Duration timeout() {
    return timeout;
  }

  @Override
  public final void setOption(int id, Object value) throws SocketException {
    switch (id) {
      case SO_TIMEOUT -> timeout = Duration.ofMillis((Integer) value);
      case SO_OOBINLINE -> oobInline = (Boolean) value;
      default -> set(byId(id), id == SO_LINGER && value instanceof Boolean ? -1 : value);
    }
  }

  private <T> void set(SocketOption<T> option, Object value) throws SocketException {
    try {
      options.set(option, option.type().cast(value));
    } catch (IOException | IllegalArgumentException e) {
      throw new SocketException(e.getMessage(), e);
    }
  }

  @Override
  protected final <T> void setOption(SocketOption<T> option, T value) throws IOException {
    options.set(option, value);
  }

  @Override
  public Object getOption(int id) throws SocketException {
    try {
      return switch (id) {
        case SO_TIMEOUT -> Integer.valueOf((int) timeout.toMillis());
        case SO_OOBINLINE -> Boolean.valueOf(oobInline);
        default -> options.get(byId(id));
      };
    } catch (IOException e) {
      throw new SocketException(e.getMessage(), e);
    }
  }

  @Override
  protected final <T> T getOption(SocketOption<T> option) throws IOException {
    return options.get(option);
  }

  @Override
  protected final Set<SocketOption<?>> supportedOptions() {
    try {
      return options.supported();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SocketOption<?> byId(int id) throws SocketException {
    SocketOption<?> option = BY_ID.get(id);
    if (option == null) {
      throw new SocketException("Unknown option " + id);
    }
    return option;
  }

  @Override
  protected final void create(boolean stream) {}

  @Override
  protected void close() {}

  @Override
  protected final void connect(String host, int port) throws IOException {
    connect(new InetSocketAddress(host, port), 0);
  }

  @Override
  protected final void connect(InetAddress host, int port) throws IOException {
    connect(new InetSocketAddress(host, port), 0);
  }

  @Override
  protected void connect(SocketAddress remote, int timeoutMs) throws IOException {
    throw cannot("connect");
  }

  @Override
  protected void bind(InetAddress host, int localPort) throws IOException {
    throw cannot("bind");
  }

  @Override
  protected void listen(int backlog) throws IOException {
    throw cannot("listen");
  }

  @Override
  protected void accept(SocketImpl accepted) throws IOException {
    throw cannot("accept");
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    throw cannot("read");
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    throw cannot("write");
  }

  @Override
  protected int available() throws IOException {
    throw cannot("read");
  }

  @Override
  protected final void sendUrgentData(int data) throws SocketException {
    throw cannot("send urgent data");
  }

  private static SocketException cannot(String action) {
    return new SocketException("This socket cannot " + action);
  }
}
