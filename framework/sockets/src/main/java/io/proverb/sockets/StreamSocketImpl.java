package io.proverb.sockets;

import io.proverb.ByteStream;
import io.proverb.Connection;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The working part of a {@link ProverbSocket}. The JDK's class around it checks the state. */
final class StreamSocketImpl extends OptionsSocketImpl {
  private record Connected(ByteStream stream, StreamInput input, StreamOutput output) {}

  private final Supplier<StreamProfile> profile;
  private volatile @Nullable CompletableFuture<Connection> attempt;
  private volatile @Nullable Connected connected;

  StreamSocketImpl(Supplier<StreamProfile> profile) {
    this.profile = profile;
  }

  Optional<ByteStream> stream() {
    return Optional.ofNullable(connected).map(Connected::stream);
  }

  @Override
  protected void bind(InetAddress host, int localPort) throws BindException {
    if (!host.isAnyLocalAddress() || localPort != 0) {
      throw new BindException(
          "cannot bind to "
              + new InetSocketAddress(host, localPort)
              + ": a Proverb client socket takes its local address from the route");
    }
  }

  @Override
  protected void connect(SocketAddress remote, int timeoutMs) throws IOException {
    CompletableFuture<Connection> started = profile.get().connect((InetSocketAddress) remote);
    attempt = started;
    ensureOpen();
    try {
      Blocking.run(left -> await(started, left), Duration.ofMillis(timeoutMs));
    } catch (InterruptedIOException e) {
      throw e instanceof SocketTimeoutException ? e : new SocketException("Closed by interrupt", e);
    }
    // The caller's object knows the host's name, which TLS checks the certificate against.
    InetAddress named = ((InetSocketAddress) remote).getAddress();
    if (named.equals(address)) {
      address = named;
    }
  }

  private int await(CompletableFuture<Connection> started, Duration timeout) throws IOException {
    try {
      attach(
          (ByteStream)
              (timeout.isZero()
                  ? started.get()
                  : started.get(timeout.toNanos(), TimeUnit.NANOSECONDS)));
      return 0;
    } catch (TimeoutException e) {
      throw new SocketTimeoutException("Connect timed out");
    } catch (CancellationException e) {
      throw new SocketException(Blocking.CLOSED, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause
          ? cause
          : new SocketException(e.getMessage(), e);
    }
  }

  void attach(ByteStream stream) throws SocketException {
    address = stream.remoteAddress().getAddress();
    port = stream.remoteAddress().getPort();
    localport = stream.localAddress().getPort();
    setOption(SO_BINDADDR, stream.localAddress().getAddress());
    connected = new Connected(stream, new StreamInput(stream, this), new StreamOutput(stream));
    ensureOpen();
  }

  @Override
  void release() {
    CompletableFuture<Connection> started = attempt;
    if (started != null && !started.cancel(false) && !started.isCompletedExceptionally()) {
      end(started.resultNow());
    }
    Connected state = connected;
    if (state != null) {
      end(state.stream());
    }
  }

  private void end(Connection connection) {
    if (resetsOnClose()) {
      connection.abort();
    } else {
      connection.close();
    }
  }

  private Connected connected() throws SocketException {
    Connected state = connected;
    if (state == null) {
      throw new SocketException("Socket is not connected");
    }
    return state;
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    return connected().input();
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    return connected().output();
  }

  @Override
  protected int available() throws IOException {
    return connected().input().available();
  }

  @Override
  protected void shutdownInput() throws IOException {
    connected().input().shutDown();
  }

  @Override
  protected void shutdownOutput() throws IOException {
    try {
      connected().stream().shutdownOutput();
    } catch (IOException e) {
      throw Blocking.asSocketException(e);
    }
  }

  @Override
  protected void listen(int backlog) throws SocketException {
    throw new SocketException("Not a server socket");
  }

  @Override
  protected void accept(SocketImpl accepted) throws SocketException {
    throw new SocketException("Not a server socket");
  }
}
