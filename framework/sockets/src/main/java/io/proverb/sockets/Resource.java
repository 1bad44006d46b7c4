package io.proverb.sockets;

import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * What a socket holds at each stage of its life. It is let go when the socket is closed, or, as
 * with the JDK's sockets, once the socket is unreachable.
 */
final class Resource {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable cleanable;
  private @Nullable Closeable held;
  private volatile boolean closed;

  Resource(Object socket) {
    cleanable = CLEANER.register(socket, this::release);
  }

  /** Takes the place of the last stage's resource, which {@code next} has taken over. */
  void hold(Closeable next) throws IOException {
    synchronized (this) {
      if (!closed) {
        held = next;
        return;
      }
    }
    next.close();
    throw new SocketException(Blocking.CLOSED);
  }

  void ensureOpen() throws SocketException {
    if (closed) {
      throw new SocketException(Blocking.CLOSED);
    }
  }

  void close() {
    cleanable.clean();
  }

  private void release() {
    Closeable last;
    synchronized (this) {
      closed = true;
      last = held;
      held = null;
    }
    try {
      if (last != null) {
        last.close();
      }
    } catch (IOException descriptorIsGoneAllTheSame) {
      return;
    }
  }
}
