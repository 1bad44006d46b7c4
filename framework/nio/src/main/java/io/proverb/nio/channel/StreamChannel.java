package io.proverb.nio.channel;

import io.proverb.ByteStream;
import io.proverb.TransportPath;
import io.proverb.nio.select.Selectable;
import io.proverb.nio.select.Watchers;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.FileChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.NoConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A socket channel that holds a kernel socket until it connects. From then on a Proverb stream does
 * the work, or else the JDK's channel: after a fallback, or for an address that Proverb leaves
 * alone.
 */
public final class StreamChannel extends SocketChannel implements Selectable {
  private final StreamProvider provider;
  private final ProtocolFamily family;
  private final Watchers watchers;
  private final GivenOptions options = new GivenOptions();
  private final Object stateLock = new Object();

  /** Holds the options. Under a stream it closes with the connection, perhaps before this does. */
  private volatile NetworkChannel kernelSocket;

  private volatile @Nullable ConnectAttempt attempt;
  private volatile @Nullable ChannelIo io;
  private volatile @Nullable TransportPath path;
  private volatile @Nullable SocketAddress local;
  private volatile @Nullable SocketAddress remote;
  private volatile boolean inputShut;
  private volatile boolean outputShut;
  private volatile @Nullable Socket adaptor;

  private StreamChannel(StreamProvider provider, NetworkChannel socket, ProtocolFamily family) {
    super(provider);
    this.provider = provider;
    this.family = family;
    kernelSocket = socket;
    watchers = provider.newWatchers();
  }

  static StreamChannel unconnected(StreamProvider provider, StandardProtocolFamily family)
      throws IOException {
    return new StreamChannel(provider, provider.profile.newSocket(family), family);
  }

  /** Wraps one of the JDK's channels, which is in blocking mode. */
  static StreamChannel plain(StreamProvider provider, SocketChannel socket, ProtocolFamily family)
      throws IOException {
    var channel = new StreamChannel(provider, socket, family);
    channel.io = new JdkIo(channel, socket);
    channel.noteAddresses(socket);
    return channel;
  }

  static StreamChannel accepted(StreamProvider provider, ByteStream stream, ProtocolFamily family)
      throws IOException {
    var channel = new StreamChannel(provider, stream.socket().orElseThrow(), family);
    channel.remote = stream.remoteAddress();
    channel.attach(stream);
    return channel;
  }

  private void attach(ByteStream stream) throws IOException {
    path = stream.path();
    local = stream.localAddress();
    provider.policy.onConnected(stream);
    SocketChannel detached = stream.detachSocket().orElse(null);
    if (detached == null) {
      io = new StreamIo(this, stream, options);
      watchers.watch(stream);
    } else {
      useJdk(detached);
    }
  }

  private void useJdk(SocketChannel socket) throws IOException {
    try {
      socket.configureBlocking(isBlocking());
    } finally {
      kernelSocket = socket;
      io = new JdkIo(this, socket);
    }
    watchers.signalAll();
  }

  private void noteAddresses(SocketChannel socket) throws IOException {
    local = socket.getLocalAddress();
    remote = socket.getRemoteAddress();
  }

  /** The path that the bytes take. Empty unless Proverb made the connection. */
  public Optional<TransportPath> path() {
    return Optional.ofNullable(path);
  }

  @Override
  public SocketChannel bind(@Nullable SocketAddress address) throws IOException {
    synchronized (stateLock) {
      ensureOpen();
      if (attempt != null) {
        throw new ConnectionPendingException();
      }
      if (io instanceof StreamIo) {
        throw new AlreadyBoundException();
      }
      local = kernelSocket.bind(address).getLocalAddress();
      return this;
    }
  }

  @Override
  public boolean connect(SocketAddress address) throws IOException {
    return connect(address, 0);
  }

  /** A timeout, which is for blocking mode and may be zero for none, closes the channel. */
  boolean connect(SocketAddress address, int timeoutMs) throws IOException {
    try {
      if (!(io instanceof JdkIo)) {
        start(ConnectAttempt.target(address, family));
      }
      if (!(io instanceof JdkIo jdk)) {
        return isBlocking() && finishConnect(timeoutMs);
      }
      if (timeoutMs > 0) {
        jdk.socket.socket().connect(address, timeoutMs);
      }
      boolean connected = timeoutMs > 0 || jdk.socket.connect(address);
      noteAddresses(jdk.socket);
      return connected;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private void start(InetSocketAddress target) throws IOException {
    synchronized (blockingLock()) {
      synchronized (stateLock) {
        ensureOpen();
        if (attempt != null) {
          throw new ConnectionPendingException();
        }
        if (io != null) {
          throw new AlreadyConnectedException();
        }
        remote = target;
        if (provider.policy.takesConnect(target)) {
          attempt =
              new ConnectAttempt(
                  provider.profile.connect(target, (SocketChannel) kernelSocket),
                  watchers::signalAll);
          watchers.signalAll();
        } else {
          // Ours may announce a protocol in its SYN.
          SocketChannel unmarked = provider.jdk.openSocketChannel(family);
          options.moveTo(unmarked, kernelSocket);
          useJdk(unmarked);
        }
      }
    }
  }

  @Override
  public boolean finishConnect() throws IOException {
    try {
      return finishConnect(0);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private boolean finishConnect(int timeoutMs) throws IOException {
    ensureOpen();
    ConnectAttempt pending = attempt;
    if (pending != null) {
      if (isBlocking()) {
        Interrupts.check(this);
      } else if (!pending.isDone()) {
        return false;
      }
      complete(pending.await(timeoutMs));
      return true;
    }
    if (io instanceof JdkIo jdk) {
      boolean connected = jdk.socket.finishConnect();
      noteAddresses(jdk.socket);
      return connected;
    }
    if (io == null) {
      throw new NoConnectionPendingException();
    }
    return true;
  }

  private void complete(ByteStream stream) throws IOException {
    synchronized (blockingLock()) {
      synchronized (stateLock) {
        if (!isOpen()) {
          throw new AsynchronousCloseException();
        }
        if (attempt != null) {
          attach(stream);
          attempt = null;
        }
      }
    }
  }

  @Override
  public boolean isConnected() {
    ChannelIo current = io;
    return current instanceof JdkIo jdk ? jdk.socket.isConnected() : current != null && isOpen();
  }

  @Override
  public boolean isConnectionPending() {
    ChannelIo current = io;
    return current instanceof JdkIo jdk
        ? jdk.socket.isConnectionPending()
        : current == null && attempt != null && isOpen();
  }

  ChannelIo io() throws ClosedChannelException {
    ChannelIo current = io;
    if (current == null) {
      ensureOpen();
      throw new NotYetConnectedException();
    }
    return current;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return io().read(target);
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    return io().read(targets, offset, length);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return io().write(source);
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    return io().write(sources, offset, length);
  }

  /** Does the work of {@link FileChannel#transferTo} to this channel. */
  public long sendFile(FileChannel file, long position, long count) throws IOException {
    return io().sendFile(file, position, count);
  }

  /** Does the work of {@link FileChannel#transferFrom} from this channel. */
  public long receiveFile(FileChannel file, long position, long count) throws IOException {
    return io().receiveFile(file, position, count);
  }

  @Override
  public SocketChannel shutdownInput() throws IOException {
    ensureOpen();
    io().shutdownInput();
    inputShut = true;
    return this;
  }

  @Override
  public SocketChannel shutdownOutput() throws IOException {
    ensureOpen();
    io().shutdownOutput();
    outputShut = true;
    watchers.signalAll();
    return this;
  }

  boolean isInputShut() {
    return inputShut;
  }

  boolean isOutputShut() {
    return outputShut;
  }

  @Override
  public <T> SocketChannel setOption(SocketOption<T> option, T value) throws IOException {
    synchronized (stateLock) {
      try {
        options.set(kernelSocket, option, value);
      } catch (ClosedChannelException ended) {
        try (SocketChannel spare = spareSocket()) {
          options.set(spare, option, value);
        }
      }
      return this;
    }
  }

  @Override
  public <T> T getOption(SocketOption<T> option) throws IOException {
    try {
      return kernelSocket.getOption(option);
    } catch (ClosedChannelException ended) {
      try (SocketChannel spare = spareSocket()) {
        return spare.getOption(option);
      }
    }
  }

  /** Options work for as long as the channel is open, though the connection has ended. */
  private SocketChannel spareSocket() throws IOException {
    ensureOpen();
    return options.applyTo(provider.jdk.openSocketChannel(family));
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

  @Override
  public @Nullable SocketAddress getRemoteAddress() throws IOException {
    ensureOpen();
    return remote;
  }

  /** Also after a close. */
  @Nullable SocketAddress local() {
    return local;
  }

  @Nullable SocketAddress remote() {
    return remote;
  }

  @Override
  public Socket socket() {
    Socket existing = adaptor;
    if (existing != null) {
      return existing;
    }
    if (family == StandardProtocolFamily.UNIX) {
      throw new UnsupportedOperationException("Not supported");
    }
    synchronized (stateLock) {
      if (adaptor == null) {
        adaptor = SocketAdaptor.of(this);
      }
      return adaptor;
    }
  }

  @Override
  public @Nullable SelectableChannel jdkChannel() {
    return io instanceof JdkIo jdk ? jdk.socket : null;
  }

  @Override
  public int readyOps(int interest) {
    if (io instanceof StreamIo stream) {
      return stream.readyOps(interest);
    }
    ConnectAttempt pending = attempt;
    return pending == null ? 0 : pending.readyOps(interest);
  }

  @Override
  public Watchers watchers() {
    return watchers;
  }

  @Override
  protected void implConfigureBlocking(boolean block) throws IOException {
    if (io instanceof JdkIo jdk) {
      jdk.socket.configureBlocking(block);
    }
  }

  @Override
  protected void implCloseSelectableChannel() throws IOException {
    Closeable open;
    synchronized (stateLock) {
      ChannelIo connected = io;
      ConnectAttempt pending = attempt;
      open =
          connected != null ? connected::close : pending != null ? pending::cancel : kernelSocket;
    }
    open.close();
  }

  private void ensureOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  @Override
  public String toString() {
    String state =
        isConnected() ? "connected" : isConnectionPending() ? "connection-pending" : "unconnected";
    return SocketChannel.class.getName()
        + "["
        + (isOpen()
            ? state
                + (local == null ? "" : " local=" + local)
                + (remote == null ? "" : " remote=" + remote)
            : "closed")
        + "]";
  }
}
