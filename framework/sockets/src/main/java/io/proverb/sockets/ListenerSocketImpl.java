package io.proverb.sockets;

import io.proverb.ByteStream;
import io.proverb.Listener;
import io.proverb.sockets.internal.KernelOptions;
import io.proverb.sockets.internal.OptionsSocketImpl;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The working part of a {@link ProverbServerSocket}. */
final class ListenerSocketImpl extends OptionsSocketImpl {
  private final Supplier<StreamProfile> profile;
  private final KernelOptions options;
  private final Resource resource = new Resource(this);
  private volatile @Nullable Listener<ByteStream> listener;

  ListenerSocketImpl(Supplier<StreamProfile> profile) {
    this(profile, new KernelOptions(true));
  }

  private ListenerSocketImpl(Supplier<StreamProfile> profile, KernelOptions options) {
    super(options);
    this.profile = profile;
    this.options = options;
  }

  @Override
  protected void bind(InetAddress host, int localPort) throws IOException {
    StreamProfile chosen = profile.get();
    Listener<ByteStream> opened =
        chosen.listen(
            new InetSocketAddress(host, localPort), options.applyTo(chosen.newServerSocket()));
    resource.hold(opened);
    listener = opened;
    address = host;
    localport = opened.address().getPort();
  }

  /** The profile has the backlog. A TCP-sized one would refuse bursts that TCP only delays. */
  @Override
  protected void listen(int backlog) {}

  @Override
  protected void accept(SocketImpl accepted) throws IOException {
    if (!(accepted instanceof StreamSocketImpl socket)) {
      throw new SocketException("A Proverb server socket can accept only a Proverb socket");
    }
    try {
      Blocking.run(this::acceptOnce, socket, timeout());
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException("Accept timed out");
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private int acceptOnce(StreamSocketImpl socket, Duration left) throws IOException {
    Listener<ByteStream> bound = Objects.requireNonNull(listener);
    socket.attach(left.isZero() ? bound.accept() : bound.accept(left));
    return 0;
  }

  @Override
  protected void close() {
    resource.close();
  }
}
