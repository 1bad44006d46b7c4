package io.proverb.linux;

import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A native descriptor in a reactor's selector, so that it wakes the reactor with no thread between.
 *
 * <p>A selector takes only the JDK's channels. So this opens an unbound listening channel, and
 * {@code dup3} puts the descriptor's file in place of that channel's socket. The channel is then
 * only ever selected and closed. That costs some twenty system calls: for many or short-lived
 * descriptors, use a {@link DescriptorWatcher}.
 */
public final class NativeChannel implements AutoCloseable {
  private final Reactor reactor;
  private final ServerSocketChannel channel;
  private final int descriptor;
  private Reactor.@Nullable Watch watch;

  private NativeChannel(Reactor reactor, ServerSocketChannel channel, int descriptor) {
    this.reactor = reactor;
    this.channel = channel;
    this.descriptor = descriptor;
  }

  /** Makes a channel of a copy of the descriptor. The caller keeps the original. */
  public static NativeChannel open(Reactor reactor, int original) throws VerbsException {
    try {
      int likely = Descriptors.next();
      ServerSocketChannel channel = reactor.selectorProvider().openServerSocketChannel();
      try {
        channel.configureBlocking(false);
        int descriptor = Descriptors.find(channel, likely);
        Native.require(
            "watch a descriptor", Native.function("dup3"), original, descriptor, Syscall.O_CLOEXEC);
        return new NativeChannel(reactor, channel, descriptor);
      } catch (IOException | RuntimeException e) {
        channel.close();
        throw e;
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static VerbsException failure(IOException e) {
    return e instanceof VerbsException known
        ? known
        : new VerbsException(
            Reason.NO_RESOURCES,
            "cannot watch a descriptor: "
                + e.getMessage()
                + "; check the limit on open files (ulimit -n)",
            e);
  }

  /** The copy, which is valid until {@link #close}. */
  public int descriptor() {
    return descriptor;
  }

  /** Runs {@code onReadable} in the reactor for as long as there is input, an end or an error. */
  public void watch(Runnable onReadable) throws VerbsException {
    try {
      watch = reactor.watch(channel, SelectionKey.OP_ACCEPT, _ -> onReadable.run());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * As {@link #watch}, for a descriptor on which connections arrive: see {@link
   * Reactor#watchArrivals}.
   */
  public void watchArrivals(Runnable onReadable) throws VerbsException {
    try {
      watch = reactor.watchArrivals(channel, SelectionKey.OP_ACCEPT, _ -> onReadable.run());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Ends the calls at once. The copy is closed when the reactor next selects. */
  @Override
  public void close() {
    if (watch != null) {
      watch.cancel();
      watch = null;
    }
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
