package io.proverb.disni;

import io.proverb.linux.NativeChannel;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.util.function.BooleanSupplier;

/** Reads the events of a native channel in the reactor, as they come. */
final class ChannelWatch {
  /** A removed device's channels are ready for ever, and DiSNI does not say why a read failed. */
  private static final int MAX_FAILED_READS = 100;

  private final NativeChannel channel;
  private final BooleanSupplier read;
  private int failedReads;

  /** {@code read} handles one event, and returns whether there was one. */
  ChannelWatch(Reactor reactor, int descriptor, boolean arrivals, BooleanSupplier read)
      throws VerbsException {
    this.read = read;
    channel = NativeChannel.open(reactor, descriptor);
    try {
      if (arrivals) {
        channel.watchArrivals(this::onReadable);
      } else {
        channel.watch(this::onReadable);
      }
    } catch (VerbsException e) {
      channel.close();
      throw e;
    }
  }

  private void onReadable() {
    failedReads = read.getAsBoolean() ? 0 : failedReads + 1;
    if (failedReads == MAX_FAILED_READS) {
      close();
    }
  }

  void close() {
    channel.close();
  }
}
