package io.proverb.agent.socket;

import io.proverb.ByteStream;
import io.proverb.sockets.ProverbSocketImpls;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A socket that is the JDK's until it learns its address. It becomes Proverb's if the rules take
 * that address, and the JDK's again if the connection falls back. Its streams are the delegate's
 * own, so no byte passes through here.
 */
final class SwitchingSocketImpl extends SocketImpl implements sun.net.PlatformSocketImpl {
  private final Sockets sockets;
  private final boolean server;

  /** The options that were set, by {@link SocketOption} or by number, in order. */
  private final SequencedMap<Object, Object> options = new LinkedHashMap<>();

  private volatile SocketImpl delegate;
  private @Nullable InetSocketAddress bound;
  private boolean closed;

  SwitchingSocketImpl(Sockets sockets, SocketImpl platform, boolean server) {
    this.sockets = sockets;
    this.server = server;
    delegate = platform;
  }

  SocketImpl delegate() {
    return delegate;
  }

  @Override
  protected void connect(String host, int remotePort) throws IOException {
    connect(new InetSocketAddress(host, remotePort), 0);
  }

  @Override
  protected void connect(InetAddress host, int remotePort) throws IOException {
    connect(new InetSocketAddress(host, remotePort), 0);
  }

  @Override
  protected void connect(SocketAddress remote, int timeoutMs) throws IOException {
    if (isJdk()
        && remote instanceof InetSocketAddress inet
        && !inet.isUnresolved()
        && sockets.policy.takesConnect(inet)) {
      SocketImpl ours = becomeProverb();
      SocketCall.CONNECT.on(ours, remote, timeoutMs);
      onConnected(ours);
    } else {
      SocketCall.CONNECT.on(delegate, remote, timeoutMs);
    }
  }

  @Override
  protected synchronized void bind(InetAddress host, int localPort) throws IOException {
    if (server && isJdk() && sockets.policy.takesListen(new InetSocketAddress(host, localPort))) {
      becomeProverb();
    }
    SocketCall.BIND.on(delegate, host, localPort);
    bound = new InetSocketAddress(host, getLocalPort());
  }

  @Override
  protected void accept(SocketImpl into) throws IOException {
    var accepted = (SwitchingSocketImpl) into;
    if (isJdk()) {
      SocketCall.ACCEPT.on(delegate, accepted.delegate);
    } else {
      SocketImpl ours = ProverbSocketImpls.newClient(() -> sockets.profile);
      SocketCall.ACCEPT.on(delegate, ours);
      accepted.delegate = ours;
      accepted.onConnected(ours);
    }
  }

  private boolean isJdk() {
    return delegate instanceof sun.net.PlatformSocketImpl;
  }

  private synchronized SocketImpl becomeProverb() throws IOException {
    if (closed) {
      throw new SocketException("Socket closed");
    }
    SocketImpl jdk = delegate;
    SocketImpl ours =
        server
            ? ProverbSocketImpls.newServer(() -> sockets.profile)
            : ProverbSocketImpls.newClient(() -> sockets.profile);
    try {
      delegate = ours;
      SocketCall.CREATE.on(ours, true);
      setOptionsOn(ours);
      if (bound != null) {
        // Both hold the port for a moment, so that nobody else can take it.
        Object reuse = jdk.getOption(SO_REUSEADDR);
        jdk.setOption(SO_REUSEADDR, true);
        ours.setOption(SO_REUSEADDR, true);
        SocketCall.BIND.on(ours, bound.getAddress(), bound.getPort());
        ours.setOption(SO_REUSEADDR, reuse);
      }
      return ours;
    } finally {
      SocketCall.CLOSE.on(jdk);
    }
  }

  private synchronized void onConnected(SocketImpl ours) throws IOException {
    if (closed) {
      throw new SocketException("Socket closed");
    }
    ByteStream stream = ProverbSocketImpls.stream(ours).orElseThrow();
    sockets.policy.onConnected(stream);
    InetAddress peer = getInetAddress();
    SocketChannel detached = stream.detachSocket().orElse(null);
    if (detached != null) {
      delegate = sockets.jdk.adopt(detached, peer);
      setOptionsOn(delegate);
    }
  }

  private void setOptionsOn(SocketImpl socket) throws IOException {
    for (Map.Entry<Object, Object> option : options.entrySet()) {
      if (option.getKey() instanceof Integer id) {
        socket.setOption(id, option.getValue());
      } else {
        SocketCall.SET_OPTION.on(socket, option.getKey(), option.getValue());
      }
    }
  }

  @Override
  public synchronized void setOption(int id, Object value) throws SocketException {
    delegate.setOption(id, value);
    options.putLast(id, value);
  }

  @Override
  protected synchronized <T> void setOption(SocketOption<T> option, T value) throws IOException {
    SocketCall.SET_OPTION.on(delegate, option, value);
    options.putLast(option, value);
  }

  @Override
  public Object getOption(int id) throws SocketException {
    return delegate.getOption(id);
  }

  @Override
  protected <T> T getOption(SocketOption<T> option) throws IOException {
    return option.type().cast(SocketCall.GET_OPTION.on(delegate, option));
  }

  @Override
  @SuppressWarnings("unchecked")
  protected Set<SocketOption<?>> supportedOptions() {
    return (Set<SocketOption<?>>) SocketCall.SUPPORTED_OPTIONS.get(delegate);
  }

  @Override
  protected void close() throws IOException {
    synchronized (this) {
      closed = true;
    }
    SocketCall.CLOSE.on(delegate);
  }

  @Override
  protected void create(boolean stream) throws IOException {
    SocketCall.CREATE.on(delegate, stream);
  }

  @Override
  protected void listen(int backlog) throws IOException {
    SocketCall.LISTEN.on(delegate, backlog);
  }

  @Override
  protected void shutdownInput() throws IOException {
    SocketCall.SHUTDOWN_INPUT.on(delegate);
  }

  @Override
  protected void shutdownOutput() throws IOException {
    SocketCall.SHUTDOWN_OUTPUT.on(delegate);
  }

  @Override
  protected void sendUrgentData(int data) throws IOException {
    SocketCall.SEND_URGENT_DATA.on(delegate, data);
  }

  @Override
  protected InputStream getInputStream() throws IOException {
    return (InputStream) SocketCall.INPUT.on(delegate);
  }

  @Override
  protected OutputStream getOutputStream() throws IOException {
    return (OutputStream) SocketCall.OUTPUT.on(delegate);
  }

  @Override
  protected int available() throws IOException {
    return (Integer) SocketCall.AVAILABLE.on(delegate);
  }

  @Override
  protected FileDescriptor getFileDescriptor() {
    return (FileDescriptor) SocketCall.DESCRIPTOR.get(delegate);
  }

  @Override
  protected InetAddress getInetAddress() {
    return (InetAddress) SocketCall.ADDRESS.get(delegate);
  }

  @Override
  protected int getPort() {
    return (Integer) SocketCall.PORT.get(delegate);
  }

  @Override
  protected int getLocalPort() {
    return (Integer) SocketCall.LOCAL_PORT.get(delegate);
  }

  @Override
  protected boolean supportsUrgentData() {
    return (Boolean) SocketCall.SUPPORTS_URGENT_DATA.get(delegate);
  }
}
