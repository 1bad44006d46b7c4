package io.proverb.sockets;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;

/** Gives a blocking call of Proverb's the manners of a {@code java.net} socket. */
final class Blocking {
  static final String CLOSED = "Socket closed";

  /** A call that can be repeated after an interrupt. A timeout of zero means none. */
  interface Call<T> {
    int run(T subject, Duration timeout) throws IOException;
  }

  private Blocking() {}

  /**
   * Runs the call. A platform thread waits on through an interrupt, and keeps its flag. For a
   * virtual thread the exception goes up to the JDK, which closes the socket.
   */
  static <T> int run(Call<T> call, T subject, Duration timeout) throws IOException {
    long startNs = timeout.isZero() ? 0 : System.nanoTime();
    boolean interrupted = false;
    try {
      for (Duration left = timeout; ; ) {
        try {
          return call.run(subject, left);
        } catch (InterruptedIOException e) {
          if (e instanceof SocketTimeoutException
              || Thread.currentThread().isVirtual()
              || !Thread.interrupted()) {
            throw e;
          }
          interrupted = true;
          if (!timeout.isZero()) {
            left = Duration.ofNanos(Math.max(1, timeout.toNanos() - (System.nanoTime() - startNs)));
          }
        } catch (IOException e) {
          throw asSocketException(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static SocketException asSocketException(IOException e) {
    return switch (e) {
      case SocketException already -> already;
      case ClosedChannelException _ -> new SocketException(CLOSED, e);
      default -> new SocketException(e.getMessage(), e);
    };
  }
}
