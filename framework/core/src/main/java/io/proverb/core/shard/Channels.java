package io.proverb.core.shard;

import io.proverb.verbs.Reactor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * A shard's selector. One thread at a time collects ready channels, and runs their handlers once
 * inside.
 */
final class Channels {
  private final Shard shard;
  private final Runnable onChange;
  private final Selector selector;
  private final ArrayDeque<SelectionKey> ready = new ArrayDeque<>();
  private final Consumer<SelectionKey> collector = ready::add;

  /** {@code onChange} runs when a sleeping selector would miss a change. */
  Channels(Shard shard, Runnable onChange) {
    this.shard = shard;
    this.onChange = onChange;
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot open a selector: " + e.getMessage(), e);
    }
  }

  Reactor.Watch watch(SelectableChannel channel, int operations, IntConsumer handler)
      throws IOException {
    SelectionKey key = channel.register(selector, operations);
    var watch = new KeyWatch(key, handler);
    key.attach(watch);
    onChange.run();
    return watch;
  }

  /** Collects the ready channels, waiting up to {@code timeoutNs} rounded up to milliseconds. */
  void collect(long timeoutNs) {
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
    int count = 0;
    for (SelectionKey key; (key = ready.poll()) != null; count++) {
      shard.runGuarded((KeyWatch) key.attachment());
    }
    return count;
  }

  void wake() {
    selector.wakeup();
  }

  void close() {
    try {
      selector.close();
    } catch (IOException e) {
      shard.reportFault(e);
    }
  }

  private final class KeyWatch implements Reactor.Watch, Runnable {
    private final SelectionKey key;
    private final IntConsumer handler;

    KeyWatch(SelectionKey key, IntConsumer handler) {
      this.key = key;
      this.handler = handler;
    }

    @Override
    public void run() {
      int operations = key.isValid() ? key.readyOps() & key.interestOps() : 0;
      if (operations != 0) {
        handler.accept(operations);
      }
    }

    @Override
    public void interest(int operations) {
      if (key.isValid() && key.interestOps() != operations) {
        key.interestOps(operations);
        onChange.run();
      }
    }

    @Override
    public void cancel() {
      key.cancel();
      onChange.run();
    }
  }
}
