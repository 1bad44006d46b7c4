package io.proverb.netty;

import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.sockets.StreamProfile;
import io.proverb.sockets.internal.KernelOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.ClosedChannelException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the place of {@code NioServerSocketChannel}, in a group of {@link ProverbIoHandler}s. */
public final class ProverbServerSocketChannel extends AbstractServerChannel
    implements ServerSocketChannel {
  private final ChannelHandle handle = new ChannelHandle(this, new Acceptor());
  private final KernelOptions options = new KernelOptions(true);
  private final ServerSocketChannelConfig config;
  private volatile @Nullable Listener<ByteStream> listener;
  private volatile boolean open = true;
  private boolean maybeAcceptable;

  /** Makes an unbound channel. Its event loop's profile gives the protocol and settings. */
  public ProverbServerSocketChannel() {
    config = ChannelOptions.of(this, options, handle);
  }

  @Override
  public ServerSocketChannelConfig config() {
    return config;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public boolean isActive() {
    return open && listener != null;
  }

  private Optional<Listener<ByteStream>> listener() {
    return Optional.ofNullable(listener);
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return (InetSocketAddress) super.localAddress();
  }

  @Override
  public @Nullable InetSocketAddress remoteAddress() {
    return null;
  }

  @Override
  protected @Nullable SocketAddress localAddress0() {
    return listener().map(Listener::address).orElse(null);
  }

  @Override
  protected boolean isCompatible(EventLoop loop) {
    return ChannelHandle.fits(loop);
  }

  @Override
  protected void doRegister(ChannelPromise promise) {
    handle.register(promise, this::watch);
  }

  private void watch() {
    listener()
        .ifPresent(bound -> handle.registration().events().register(bound, this::onAcceptable));
  }

  private void onAcceptable() {
    maybeAcceptable = true;
    handle.onReadable();
  }

  @Override
  protected void doDeregister() {
    listener().ifPresent(bound -> handle.registration().events().unregister(bound));
    handle.deregister();
  }

  @Override
  protected void doBind(SocketAddress local) throws IOException {
    if (listener != null) {
      throw new AlreadyBoundException();
    }
    StreamProfile profile = handle.registration().profile();
    listener =
        profile.listen((InetSocketAddress) local, options.applyTo(profile.newServerSocket()));
    watch();
  }

  @Override
  protected void doBeginRead() {
    handle.beginRead();
  }

  @Override
  protected void doClose() {
    open = false;
    listener().ifPresent(Listener::close);
  }

  private final class Acceptor implements ChannelHandle.Io {
    @Override
    public boolean isDue(boolean wanted) {
      return wanted && maybeAcceptable;
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's own transports have no other handle either.
    public void read() {
      RecvByteBufAllocator.Handle limits = unsafe().recvBufAllocHandle();
      limits.reset(config);
      boolean accepted = false;
      try {
        while (open && acceptOne()) {
          accepted = true;
          limits.incMessagesRead(1);
          if (!limits.continueReading()) {
            break;
          }
        }
      } catch (Throwable failure) {
        pipeline().fireExceptionCaught(failure);
        if (failure instanceof ClosedChannelException) {
          handle.close();
        }
      }
      if (accepted) {
        pipeline().fireChannelReadComplete();
      }
    }

    private boolean acceptOne() throws IOException {
      ByteStream stream = listener().orElseThrow().tryAccept().orElse(null);
      if (stream == null) {
        maybeAcceptable = false;
        return false;
      }
      ProverbSocketChannel child;
      try {
        child = new ProverbSocketChannel(ProverbServerSocketChannel.this, stream);
      } catch (Throwable failure) {
        stream.abort();
        throw failure;
      }
      handle.endRead();
      pipeline().fireChannelRead(child);
      return true;
    }
  }
}
