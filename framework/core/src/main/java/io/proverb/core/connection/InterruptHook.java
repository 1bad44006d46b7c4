package io.proverb.core.connection;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;

/**
 * Runs an action when a thread that sleeps in native code is interrupted. The JDK offers that only
 * to a channel, which the interrupt closes: so an instance serves until its first interrupt.
 */
final class InterruptHook extends AbstractInterruptibleChannel {
  private final Runnable onInterrupt;

  /** {@code onInterrupt} runs in the interrupting thread. */
  InterruptHook(Runnable onInterrupt) {
    this.onInterrupt = onInterrupt;
  }

  void arm() {
    begin();
  }

  /** Returns whether there was no interrupt. The thread's status stays set if there was. */
  boolean disarm() {
    try {
      end(true);
      return true;
    } catch (AsynchronousCloseException _) {
      return false;
    }
  }

  @Override
  protected void implCloseChannel() {
    onInterrupt.run();
  }
}
