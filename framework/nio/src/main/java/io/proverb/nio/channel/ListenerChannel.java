package io.proverb.nio.channel;

import static java.nio.channels.SelectionKey.OP_ACCEPT;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.nio.select.Selectable;
import io.proverb.nio.select.Watchers;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A server socket channel: a Proverb listener, or the JDK's for an address that is left alone. */
final class ListenerChannel extends ServerSocketChannel implements Selectable {
  /** Proverb empties the kernel's queue into its own, so a short one would only drop bursts. */
  private static final int MIN_BACKLOG = 4096;

  private final StreamProvider provider;
  private final ProtocolFamily family;
  private final Watchers watchers;
  private final GivenOptions options = new GivenOptions();
  private final Object stateLock = new Object();
  private final ServerSocket adaptor;
  private volatile ServerSocketChannel kernelSocket;
  private volatile @Nullable Listener<ByteStream> listener;
  private volatile boolean plain;
  private volatile @Nullable SocketAddress local;

  /** Taken from the listener to learn that it was ready. */
  private @Nullable ByteStream arrived;

  ListenerChannel(StreamProvider provider, ServerSocketChannel socket, ProtocolFamily family)
      throws IOException {
    super(provider);
    this.provider = provider;
    this.family = family;
    kernelSocket = socket;
    plain = family == StandardProtocolFamily.UNIX;
    watchers = provider.newWatchers();
    adaptor = new ServerSocketAdaptor(this);
  }

  @Override
  public ServerSocketChannel bind(@Nullable SocketAddress address, int backlog) throws IOException {
    synchronized (blockingLock()) {
      synchronized (stateLock) {
        ensureOpen();
        if (local != null) {
          throw new AlreadyBoundException();
        }
        SocketAddress wanted = Objects.requireNonNullElse(address, new InetSocketAddress(0));
        if (!plain
            && wanted instanceof InetSocketAddress inet
            && !provider.policy.takesListen(inet)) {
          replaceSocket();
        }
        kernelSocket.bind(address, plain ? backlog : Math.max(backlog, MIN_BACKLOG));
        local = kernelSocket.getLocalAddress();
        if (!plain) {
          Listener<ByteStream> opened =
              provider.profile.listen((InetSocketAddress) local, kernelSocket);
          listener = opened;
          watchers.watch(opened);
        }
        return this;
      }
    }
  }

  /** Ours may announce a protocol to callers. */
  private void replaceSocket() throws IOException {
    ServerSocketChannel fresh = options.applyTo(provider.jdk.openServerSocketChannel(family));
    kernelSocket.close();
    kernelSocket = fresh;
    fresh.configureBlocking(isBlocking());
    plain = true;
    watchers.signalAll();
  }

  @Override
  public @Nullable SocketChannel accept() throws IOException {
    return accept(0);
  }

  /** The timeout is for blocking mode, and zero means none. */
  @Nullable SocketChannel accept(int timeoutMs) throws IOException {
    ensureOpen();
    if (plain) {
      return acceptPlain(timeoutMs);
    }
    Listener<ByteStream> bound = listener;
    if (bound == null) {
      throw new NotYetBoundException();
    }
    boolean blocking = isBlocking();
    if (blocking) {
      Interrupts.check(this);
    }
    ByteStream stream = takeArrived();
    try {
      if (stream == null && !blocking) {
        stream = bound.tryAccept().orElse(null);
      } else if (stream == null) {
        stream = timeoutMs == 0 ? bound.accept() : bound.accept(Duration.ofMillis(timeoutMs));
      }
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException("Accept timed out");
    } catch (IOException e) {
      throw Interrupts.translate(this, e);
    }
    return stream == null ? null : StreamChannel.accepted(provider, stream, family);
  }

  private @Nullable SocketChannel acceptPlain(int timeoutMs) throws IOException {
    try {
      SocketChannel socket;
      if (timeoutMs == 0) {
        socket = kernelSocket.accept();
      } else {
        kernelSocket.socket().setSoTimeout(timeoutMs);
        socket = kernelSocket.socket().accept().getChannel();
      }
      return socket == null ? null : StreamChannel.plain(provider, socket, family);
    } catch (ClosedByInterruptException e) {
      throw Interrupts.closeByInterrupt(this);
    }
  }

  private @Nullable ByteStream takeArrived() {
    synchronized (stateLock) {
      ByteStream stream = arrived;
      arrived = null;
      return stream;
    }
  }

  @Override
  public int readyOps(int interest) {
    Listener<ByteStream> bound = listener;
    synchronized (stateLock) {
      try {
        if (arrived == null && bound != null && isOpen()) {
          arrived = bound.tryAccept().orElse(null);
        }
        return arrived == null ? 0 : OP_ACCEPT;
      } catch (IOException forAcceptToReport) {
        return OP_ACCEPT;
      }
    }
  }

  @Override
  public @Nullable SelectableChannel jdkChannel() {
    return plain ? kernelSocket : null;
  }

  @Override
  public Watchers watchers() {
    return watchers;
  }

  @Override
  public <T> ServerSocketChannel setOption(SocketOption<T> option, T value) throws IOException {
    synchronized (stateLock) {
      ensureOpen();
      options.set(kernelSocket, option, value);
      return this;
    }
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    ensureOpen();
    return kernelSocket.getOption(option);
  }

  @Override
  public Set<SocketOption<?>> supportedOptions() {
    return kernelSocket.supportedOptions();
  }

  @Override
  public @Nullable SocketAddress getLocalAddress() throws IOException {
    ensureOpen();
    return local;
  }

  /** Also after a close. */
  @Nullable SocketAddress local() {
    return local;
  }

  @Override
  public ServerSocket socket() {
    if (family == StandardProtocolFamily.UNIX) {
      throw new UnsupportedOperationException("Not supported");
    }
    return adaptor;
  }

  @Override
  protected void implConfigureBlocking(boolean block) throws IOException {
    if (plain) {
      kernelSocket.configureBlocking(block);
    }
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    ByteStream unaccepted = takeArrived();
    if (unaccepted != null) {
      unaccepted.abort();
    }
    Objects.<Closeable>requireNonNullElse(listener, kernelSocket).close();
  }

  private void ensureOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  @Override
  public String toString() {
    return ServerSocketChannel.class.getName()
        + "["
        + (isOpen() ? Objects.toString(local, "unbound") : "closed")
        + "]";
  }
}
