package io.proverb.sockets;

import io.proverb.ByteStream;
import io.proverb.TransportPath;
import java.net.Socket;
import java.net.SocketException;
import java.util.Optional;

/** A socket whose bytes travel over a Proverb stream. */
public final class ProverbSocket extends Socket {
  private final StreamSocketImpl impl;

  /** Makes an unconnected socket with the {@linkplain StreamProfile#standard standard profile}. */
  public ProverbSocket() throws SocketException {
    this(new StreamSocketImpl(StreamProfile::standard));
  }

  /** Makes an unconnected socket. */
  public ProverbSocket(StreamProfile profile) throws SocketException {
    this(new StreamSocketImpl(() -> profile));
  }

  private ProverbSocket(StreamSocketImpl impl) throws SocketException {
    super(impl);
    this.impl = impl;
  }

  /** The path that the bytes take, and why. Empty until the socket is connected. */
  public Optional<TransportPath> path() {
    return impl.stream().map(ByteStream::path);
  }
}
