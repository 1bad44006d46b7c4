package io.proverb.core.poll;

import io.proverb.EventLoop;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Waiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The JDK's channels in an event loop, with a selector of their own. */
final class ForeignChannels {
  private final Selector selector;
  private final Runnable onChange;
  private final ArrayDeque<Entry> ready = new ArrayDeque<>();
  private final Consumer<SelectionKey> collector = this::onReady;

  /** Channels that came back before the selector had dropped their cancelled key. */
  private final Map<SelectableChannel, Entry> returning = new ConcurrentHashMap<>();

  /** {@code onChange} has a waiting loop look again. */
  ForeignChannels(SelectorProvider provider, Runnable onChange) throws IOException {
    selector = provider.openSelector();
    this.onChange = onChange;
  }

  synchronized EventLoop.Registration register(
      SelectableChannel channel, int operations, IntConsumer handler) throws IOException {
    var entry = new Entry(channel, operations, handler);
    try {
      entry.key = channel.register(selector, operations, entry);
      returning.remove(channel);
    } catch (CancelledKeyException _) {
      returning.put(channel, entry);
    }
    onChange.run();
    return entry;
  }

  /** Whether the selector has keys, cancelled ones included. */
  boolean isInUse() {
    try {
      return !selector.keys().isEmpty() || !returning.isEmpty();
    } catch (ClosedSelectorException _) {
      return false; // Another thread has closed the loop.
    }
  }

  boolean hasReady() {
    return !ready.isEmpty();
  }

  /** Collects the ready channels, sleeping as {@code waiter} for up to {@code timeoutNs}. */
  void collect(Waiter waiter, long timeoutNs) {
    try {
      if (!returning.isEmpty()) {
        selector.selectNow(_ -> {});
        readmit();
      }
      ready.clear();
      if (timeoutNs > 0 && returning.isEmpty() && waiter.fallAsleep(selector)) {
        selector.select(
            collector, timeoutNs == Shard.FOREVER ? 0 : Math.ceilDiv(timeoutNs, 1_000_000));
      } else {
        selector.selectNow(collector);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ClosedSelectorException _) {
      ready.clear(); // Another thread has closed the loop.
    } finally {
      waiter.resume();
    }
  }

  private synchronized void readmit() {
    for (Entry entry : List.copyOf(returning.values())) {
      try {
        entry.key = entry.channel.register(selector, entry.operations, entry);
      } catch (CancelledKeyException _) {
        continue; // Cancelled once more since the selection.
      } catch (ClosedChannelException | IllegalBlockingModeException _) {
        entry.cancelled = true;
      }
      returning.remove(entry.channel);
    }
  }

  private void onReady(SelectionKey key) {
    var entry = (Entry) key.attachment();
    try {
      entry.readyOperations = key.readyOps();
      ready.add(entry);
    } catch (CancelledKeyException _) {
      entry.cancelled = true;
    }
  }

  /** Runs the handlers of the channels that were collected, and returns how many there were. */
  int runHandlers() {
    int served = 0;
    for (Entry entry; (entry = ready.poll()) != null; ) {
      int operations = entry.readyOperations & entry.operations;
      if (operations != 0 && !entry.cancelled && entry.channel.isOpen()) {
        served++;
        entry.handler.accept(operations);
      }
    }
    return served;
  }

  void close() {
    try {
      selector.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Entry implements EventLoop.Registration {
    private final SelectableChannel channel;
    private final IntConsumer handler;
    private volatile int operations;
    private volatile boolean cancelled;
    private @Nullable SelectionKey key;
    private int readyOperations;

    Entry(SelectableChannel channel, int operations, IntConsumer handler) {
      this.channel = channel;
      this.operations = operations;
      this.handler = handler;
    }

    @Override
    public void interest(int wanted) {
      int added;
      synchronized (ForeignChannels.this) {
        try {
          if (key != null && isCurrent(key)) {
            key.interestOps(wanted);
          }
        } catch (CancelledKeyException _) {
          return;
        }
        added = wanted & ~operations;
        operations = wanted;
      }
      if (added != 0) {
        onChange.run();
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isCurrent(SelectionKey known) {
      return known.attachment() == this;
    }

    @Override
    public void cancel() {
      synchronized (ForeignChannels.this) {
        cancelled = true;
        returning.remove(channel, this);
        if (key != null && isCurrent(key)) {
          key.cancel();
        }
      }
      onChange.run();
    }
  }
}
