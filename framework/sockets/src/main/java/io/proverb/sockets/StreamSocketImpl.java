package io.proverb.sockets;

import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.sockets.internal.KernelOptions;
import io.proverb.sockets.internal.OptionsSocketImpl;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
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
  private record Io(Duplex duplex, StreamInput input, StreamOutput output) {}

  private final Supplier<StreamProfile> profile;
  private final KernelOptions options;
  private final Resource resource = new Resource(this);
  private volatile @Nullable SocketChannel bound;
  private volatile @Nullable InetAddress localHost;
  private volatile @Nullable ByteStream connected;
  private volatile @Nullable Io io;

  StreamSocketImpl(Supplier<StreamProfile> profile) {
    this(profile, new KernelOptions(false));
  }

  private StreamSocketImpl(Supplier<StreamProfile> profile, KernelOptions options) {
    super(options);
    this.profile = profile;
    this.options = options;
  }

  Optional<ByteStream> stream() {
    return Optional.ofNullable(connected);
  }

  void ensureOpen() throws SocketException {
    resource.ensureOpen();
  }

  @Override
  public Object getOption(int id) throws SocketException {
    resource.ensureOpen();
    InetAddress host = localHost;
    return id == SO_BINDADDR && host != null ? host : super.getOption(id);
  }

  private SocketChannel open(InetSocketAddress towards) throws IOException {
    return options.applyTo(profile.get().newSocket(towards));
  }

  @Override
  protected void bind(InetAddress host, int localPort) throws IOException {
    var local = new InetSocketAddress(host, localPort);
    SocketChannel socket = open(local);
    try {
      localport = ((InetSocketAddress) socket.bind(local).getLocalAddress()).getPort();
    } catch (IOException e) {
      socket.close();
      throw e;
    }
    resource.hold(socket);
    localHost = host;
    bound = socket;
  }

  @Override
  protected void connect(SocketAddress endpoint, int timeoutMs) throws IOException {
    var remote = (InetSocketAddress) endpoint;
    SocketChannel socket = bound;
    CompletableFuture<Connection> attempt =
        profile.get().connect(remote, socket == null ? open(remote) : socket);
    resource.hold(abandoning(attempt));
    try {
      Blocking.run(this::await, attempt, Duration.ofMillis(timeoutMs));
    } catch (InterruptedIOException e) {
      throw e instanceof SocketTimeoutException ? e : new SocketException("Closed by interrupt", e);
    }
    // The caller's object knows the host's name, which TLS checks the certificate against.
    if (remote.getAddress().equals(address)) {
      address = remote.getAddress();
    }
  }

  private static Closeable abandoning(CompletableFuture<Connection> attempt) {
    return () -> {
      if (!attempt.cancel(false) && !attempt.isCompletedExceptionally()) {
        attempt.resultNow().close();
      }
    };
  }

  private int await(CompletableFuture<Connection> attempt, Duration timeout) throws IOException {
    try {
      attach(
          (ByteStream)
              (timeout.isZero()
                  ? attempt.get()
                  : attempt.get(timeout.toNanos(), TimeUnit.NANOSECONDS)));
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

  void attach(ByteStream stream) throws IOException {
    resource.hold(closing(new StreamDuplex(stream), options));
    options.applyTo(stream);
    address = stream.remoteAddress().getAddress();
    port = stream.remoteAddress().getPort();
    localport = stream.localAddress().getPort();
    localHost = stream.localAddress().getAddress();
    connected = stream;
  }

  /** As the JDK does, ends the output first, so that unread input does not hide a clean end. */
  private static Closeable closing(Duplex duplex, KernelOptions options) {
    return () -> {
      int lingerSeconds = options.lingerSeconds();
      try {
        if (lingerSeconds != 0) {
          duplex.shutdownOutput();
        }
      } finally {
        duplex.close(lingerSeconds);
      }
    };
  }

  @Override
  protected void close() {
    resource.close();
    Io state = io;
    if (state != null) {
      state.input().forgetArray();
      state.output().forgetArray();
    }
  }

  /**
   * The first thread to ask decides how plain TCP waits. The kernel wakes a platform thread sooner
   * than Proverb can, and a virtual thread gains nothing from a selector of its own.
   */
  private synchronized Io io() throws IOException {
    Io state = io;
    if (state == null) {
      ByteStream stream =
          stream().orElseThrow(() -> new SocketException("Socket is not connected"));
      Duplex duplex =
          Thread.currentThread().isVirtual() ? new StreamDuplex(stream) : detach(stream);
      state = new Io(duplex, new StreamInput(duplex, this), new StreamOutput(duplex, this));
      io = state;
    }
    return state;
  }

  private Duplex detach(ByteStream stream) throws SocketException {
    try {
      SocketChannel plain = stream.detachSocket().orElse(null);
      Duplex duplex = plain == null ? new StreamDuplex(stream) : new TcpDuplex(plain);
      resource.hold(closing(duplex, options));
      return duplex;
    } catch (IOException e) {
      throw Blocking.asSocketException(e);
    }
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    return io().input();
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    return io().output();
  }

  @Override
  protected int available() throws IOException {
    return io().input().available();
  }

  @Override
  protected void shutdownInput() throws IOException {
    try {
      io().duplex().shutdownInput();
    } catch (IOException e) {
      throw Blocking.asSocketException(e);
    }
  }

  @Override
  protected void shutdownOutput() throws IOException {
    Duplex duplex = io().duplex();
    try {
      duplex.shutdownOutput();
    } catch (IOException leftForTheNextRead) {
      resource.ensureOpen();
    }
  }
}
