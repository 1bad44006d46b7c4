package io.proverb.core.poll;

import io.proverb.core.shard.Shard;
import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A shard's two selectors. The main one has every channel, and belongs to whichever thread polls.
 * The standby one has only the channels on which connections arrive, and is the background
 * thread's.
 */
final class Channels {
  private static final int OUTPUT = SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

  final Selector main;
  final Selector standby;

  private final Shard shard;
  private final ArrayDeque<SelectionKey> ready = new ArrayDeque<>();
  private final ArrayDeque<SelectionKey> arrivals = new ArrayDeque<>();
  private final Consumer<SelectionKey> addReady = ready::add;
  private final Consumer<SelectionKey> addArrival = arrivals::add;
  private int awaitingOutput;

  /** Whether the main selector has changes that only its next selection takes in. */
  boolean changed;

  /** Whether a channel is among them that keeps its descriptor until then. */
  boolean cancelled;

  Channels(Shard shard, SelectorProvider provider) {
    this.shard = shard;
    try {
      main = provider.openSelector();
      try {
        standby = provider.openSelector();
      } catch (IOException e) {
        main.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open a selector: " + e.getMessage(), e);
    }
  }

  Reactor.Watch watch(
      SelectableChannel channel, int operations, boolean forArrivals, IntConsumer handler)
      throws IOException {
    var watch =
        new KeyWatch(
            register(channel, main), forArrivals ? register(channel, standby) : null, handler);
    watch.interest(operations);
    return watch;
  }

  private static SelectionKey register(SelectableChannel channel, Selector selector)
      throws IOException {
    try {
      return channel.register(selector, 0);
    } catch (ClosedSelectorException e) {
      throw (ClosedChannelException) new ClosedChannelException().initCause(e);
    }
  }

  /** Whether a channel has something to write or is connecting, which only polling moves on. */
  boolean awaitsOutput() {
    return awaitingOutput > 0;
  }

  /** From inside, says that a selection of the main selector is about to begin. */
  void beforeSelecting() {
    changed = false;
    cancelled = false;
  }

  /** Collects the ready channels, waiting up to {@code timeoutNs} rounded up to milliseconds. */
  void collect(long timeoutNs) {
    select(main, addReady, timeoutNs);
  }

  /** As {@link #collect}, in the standby selector. */
  void collectArrivals(long timeoutNs) {
    select(standby, addArrival, timeoutNs);
  }

  /** Has the standby selector let go of closed channels, and the background thread look again. */
  void flushStandby() {
    standby.wakeup();
    select(standby, _ -> {}, 0);
    standby.wakeup();
  }

  private void select(Selector selector, Consumer<SelectionKey> collector, long timeoutNs) {
    try {
      if (timeoutNs <= 0) {
        selector.selectNow(collector);
      } else {
        selector.select(
            collector, timeoutNs == Shard.FOREVER ? 0 : Math.ceilDiv(timeoutNs, 1_000_000));
      }
    } catch (IOException e) {
      shard.reportFault(e);
    } catch (ClosedSelectorException _) {
      // The shard has stopped, and its last waiters are on their way out.
    }
  }

  int runHandlers() {
    return run(ready);
  }

  int runArrivalHandlers() {
    return run(arrivals);
  }

  private int run(ArrayDeque<SelectionKey> keys) {
    int count = 0;
    for (SelectionKey key; (key = keys.poll()) != null; count++) {
      var watch = (KeyWatch) key.attachment();
      try {
        watch.readyOperations = key.readyOps() & watch.operations;
      } catch (CancelledKeyException _) {
        continue; // Closed since it was collected.
      }
      shard.runGuarded(watch);
    }
    return count;
  }

  void close() {
    try (main;
        standby) {
      standby.wakeup();
    } catch (IOException e) {
      shard.reportFault(e);
    }
  }

  private final class KeyWatch implements Reactor.Watch, Runnable {
    private final SelectionKey key;
    private final @Nullable SelectionKey standbyKey;
    private final IntConsumer handler;
    private int operations;
    private int readyOperations;

    KeyWatch(SelectionKey key, @Nullable SelectionKey standbyKey, IntConsumer handler) {
      this.key = key;
      this.standbyKey = standbyKey;
      this.handler = handler;
      key.attach(this);
      if (standbyKey != null) {
        standbyKey.attach(this);
      }
    }

    @Override
    public void run() {
      if (readyOperations != 0) {
        handler.accept(readyOperations);
      }
    }

    @Override
    public void interest(int wanted) {
      if (wanted != operations && key.isValid()) {
        key.interestOps(wanted);
        if (standbyKey != null) {
          standbyKey.interestOps(wanted);
        }
        onChanged(wanted);
      }
    }

    @Override
    public void cancel() {
      key.cancel();
      if (standbyKey != null) {
        standbyKey.cancel();
      }
      cancelled = true;
      onChanged(0);
    }

    private void onChanged(int wanted) {
      awaitingOutput += Integer.signum(wanted & OUTPUT) - Integer.signum(operations & OUTPUT);
      operations = wanted;
      changed = true;
      shard.reviewOnLeaving();
      if (standbyKey != null) {
        standby.wakeup();
      }
    }
  }
}
