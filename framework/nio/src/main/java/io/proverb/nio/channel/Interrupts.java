package io.proverb.nio.channel;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Channel;
import java.nio.channels.ClosedByInterruptException;

/** The JDK's rules for a blocking call on a channel that is closed or interrupted. */
final class Interrupts {
  private Interrupts() {}

  /**
   * Precedes a blocking call, which an interrupted thread must not make even if it need not wait.
   */
  static void check(Channel channel) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw closeByInterrupt(channel);
    }
  }

  /** What to throw when a call of Proverb's failed on a channel that was open when it began. */
  static IOException translate(Channel channel, IOException failure) throws IOException {
    if (failure instanceof ClosedByInterruptException
        || (failure instanceof InterruptedIOException
            && !(failure instanceof SocketTimeoutException))) {
      return closeByInterrupt(channel);
    }
    return channel.isOpen() ? failure : new AsynchronousCloseException();
  }

  static IOException closeByInterrupt(Channel channel) throws IOException {
    channel.close();
    return new ClosedByInterruptException();
  }
}
