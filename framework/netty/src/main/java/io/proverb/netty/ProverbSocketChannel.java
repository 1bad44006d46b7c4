package io.proverb.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.proverb.ByteStream;
import io.proverb.Connection;
import io.proverb.EventLoop.Handler;
import io.proverb.TransportPath;
import io.proverb.sockets.internal.KernelOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes the place of {@code NioSocketChannel}, in a group of {@link ProverbIoHandler}s. */
public final class ProverbSocketChannel extends AbstractChannel implements SocketChannel {
  private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

  private record Connected(ByteStream stream, StreamWriter writer) {}

  private final ChannelHandle handle = new ChannelHandle(this, new StreamIo());
  private final KernelOptions options = new KernelOptions(false);
  private final StreamReader reader = new StreamReader(this, handle);
  private final SocketChannelConfig config = ChannelOptions.of(this, options, handle);
  private volatile java.nio.channels.@Nullable SocketChannel bound;
  private volatile @Nullable SocketAddress boundAddress;
  private volatile @Nullable Connected connected;
  private volatile boolean open = true;
  private volatile boolean outputShutDown;
  private @Nullable ConnectAttempt attempt;
  private boolean writePaused;

  /** Makes an unconnected channel. Its event loop's profile gives the protocol and settings. */
  public ProverbSocketChannel() {
    super(null);
  }

  ProverbSocketChannel(ServerSocketChannel parent, ByteStream accepted) throws IOException {
    super(parent);
    attach(accepted);
  }

  private void attach(ByteStream stream) throws IOException {
    connected = new Connected(stream, new StreamWriter(stream));
    options.applyTo(stream);
  }

  /** The path that the bytes take, and why. Empty until the channel is connected. */
  public Optional<TransportPath> path() {
    return stream().map(ByteStream::path);
  }

  private Optional<ByteStream> stream() {
    return Optional.ofNullable(connected).map(Connected::stream);
  }

  private Connected connected() {
    Connected state = connected;
    if (state == null) {
      throw new NotYetConnectedException();
    }
    return state;
  }

  @Override
  public @Nullable ServerSocketChannel parent() {
    return (ServerSocketChannel) super.parent();
  }

  @Override
  public SocketChannelConfig config() {
    return config;
  }

  @Override
  public ChannelMetadata metadata() {
    return METADATA;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public boolean isActive() {
    return open && connected != null;
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return (InetSocketAddress) super.localAddress();
  }

  @Override
  public @Nullable InetSocketAddress remoteAddress() {
    return (InetSocketAddress) super.remoteAddress();
  }

  @Override
  protected @Nullable SocketAddress localAddress0() {
    return stream().<SocketAddress>map(ByteStream::localAddress).orElse(boundAddress);
  }

  @Override
  protected @Nullable SocketAddress remoteAddress0() {
    return stream().map(ByteStream::remoteAddress).orElse(null);
  }

  @Override
  protected boolean isCompatible(EventLoop loop) {
    return ChannelHandle.fits(loop);
  }

  @Override
  protected void doRegister(ChannelPromise promise) {
    handle.register(promise, () -> stream().ifPresent(this::watch));
  }

  private void watch(ByteStream stream) {
    var events =
        new Handler() {
          @Override
          public void onReadable() {
            handle.onReadable();
          }

          @Override
          public void onWritable() {
            handle.onWritable();
          }
        };
    handle.registration().events().register(stream, events);
  }

  @Override
  protected void doDeregister() {
    stream().ifPresent(stream -> handle.registration().events().unregister(stream));
    handle.deregister();
  }

  @Override
  protected void doBind(SocketAddress local) throws IOException {
    if (connected != null || attempt != null || bound != null) {
      throw new AlreadyBoundException();
    }
    var socket = openSocket((InetSocketAddress) local);
    try {
      boundAddress = socket.bind(local).getLocalAddress();
      bound = socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private java.nio.channels.SocketChannel openSocket(InetSocketAddress address) throws IOException {
    return options.applyTo(handle.registration().profile().newSocket(address));
  }

  @Override
  protected void doBeginRead() {
    handle.beginRead();
  }

  @Override
  protected Object filterOutboundMessage(Object message) {
    if (message instanceof ByteBuf || message instanceof FileRegion) {
      return message;
    }
    throw new UnsupportedOperationException(
        "unsupported message type: "
            + message.getClass().getName()
            + " (expected: ByteBuf, FileRegion)");
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer pending) throws IOException {
    StreamWriter writer = connected().writer();
    for (int turns = config.getWriteSpinCount();
        !pending.isEmpty() && open && !outputShutDown;
        turns--) {
      if (turns == 0) {
        writePaused = true;
        handle.resume();
        return;
      }
      if (!writer.writeSome(pending)) {
        writePaused = true;
        return;
      }
    }
  }

  @Override
  protected void doDisconnect() throws IOException {
    doClose();
  }

  @Override
  protected void doClose() throws IOException {
    open = false;
    if (attempt != null) {
      attempt.abandon();
    }
    stream().ifPresent(options.lingerSeconds() == 0 ? ByteStream::abort : ByteStream::close);
    if (bound != null) {
      bound.close();
    }
  }

  @Override
  protected void doShutdownOutput() throws IOException {
    outputShutDown = true;
    connected().stream().shutdownOutput();
  }

  @Override
  public boolean isInputShutdown() {
    return reader.isShutDown() || !isActive();
  }

  @Override
  public boolean isOutputShutdown() {
    return outputShutDown || !isActive();
  }

  @Override
  public boolean isShutdown() {
    return isInputShutdown() && isOutputShutdown();
  }

  @Override
  public ChannelFuture shutdownInput() {
    return shutdownInput(newPromise());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public ChannelFuture shutdownInput(ChannelPromise promise) {
    if (!eventLoop().inEventLoop()) {
      eventLoop().execute(() -> shutdownInput(promise));
    } else if (isActive()) {
      reader.shutDown();
      promise.trySuccess();
    } else {
      promise.tryFailure(open ? new NotYetConnectedException() : new ClosedChannelException());
    }
    return promise;
  }

  @Override
  public ChannelFuture shutdownOutput() {
    return shutdownOutput(newPromise());
  }

  @Override
  public ChannelFuture shutdownOutput(ChannelPromise promise) {
    if (eventLoop().inEventLoop()) {
      ((StreamUnsafe) unsafe()).shutdownOutput(promise);
    } else {
      eventLoop().execute(() -> ((StreamUnsafe) unsafe()).shutdownOutput(promise));
    }
    return promise;
  }

  @Override
  public ChannelFuture shutdown() {
    return shutdown(newPromise());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public ChannelFuture shutdown(ChannelPromise promise) {
    shutdownOutput()
        .addListener(
            output -> {
              if (!output.isSuccess()) {
                promise.tryFailure(output.cause());
              }
              shutdownInput(promise);
            });
    return promise;
  }

  @Override
  protected AbstractUnsafe newUnsafe() {
    return new StreamUnsafe();
  }

  private final class StreamIo implements ChannelHandle.Io {
    @Override
    public boolean isDue(boolean wanted) {
      return reader.isDue(connected().stream(), wanted);
    }

    @Override
    public void read() {
      reader.read(connected().stream());
    }

    @Override
    public void resumeWriting() {
      if (writePaused) {
        writePaused = false;
        ((StreamUnsafe) unsafe()).flush0();
      }
    }
  }

  private final class StreamUnsafe extends AbstractUnsafe {
    @Override
    public void connect(
        SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
      if (promise.isDone() || !ensureOpen(promise)) {
        return;
      }
      if (connected != null || attempt != null) {
        promise.tryFailure(
            connected != null ? new AlreadyConnectedException() : new ConnectionPendingException());
        return;
      }
      try {
        if (local != null) {
          doBind(local);
        }
        var address = (InetSocketAddress) remote;
        var socket = bound == null ? openSocket(address) : bound;
        bound = null;
        CompletableFuture<Connection> started =
            handle.registration().profile().connect(address, socket);
        attempt =
            new ConnectAttempt(ProverbSocketChannel.this, promise.unvoid(), this::onConnected);
        attempt.follow(started, address);
      } catch (IOException | RuntimeException e) {
        promise.tryFailure(e);
        handle.close();
      }
    }

    @SuppressWarnings("deprecation") // A wildcard that was bound has become a real address.
    private void onConnected(ByteStream stream) throws IOException {
      attempt = null;
      attach(stream);
      invalidateLocalAddress();
      watch(stream);
    }

    @Override
    protected void flush0() {
      if (!writePaused) {
        super.flush0();
      }
    }
  }
}
