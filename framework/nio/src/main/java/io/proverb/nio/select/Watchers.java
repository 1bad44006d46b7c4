package io.proverb.nio.select;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import io.proverb.Connection;
import io.proverb.EventLoop;
import io.proverb.Listener;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The valid keys of one channel, to which it passes the events of its connection or listener. */
public final class Watchers {
  private static final LoopKey[] NONE = {};

  private record Source(Consumer<EventLoop> register, Consumer<EventLoop> unregister) {}

  private final Relay relay;
  private volatile LoopKey[] keys = NONE;
  private @Nullable Source source;
  private @Nullable EventLoop loop;
  private boolean relayed;

  /** Makes an empty set. */
  public Watchers(Relay relay) {
    this.relay = relay;
  }

  /** Takes events from a connection from now on. */
  public void watch(Connection connection) {
    var handler =
        new EventLoop.Handler() {
          @Override
          public void onReadable() {
            signal(OP_READ);
          }

          @Override
          public void onWritable() {
            signal(OP_WRITE);
          }
        };
    watch(new Source(to -> to.register(connection, handler), from -> from.unregister(connection)));
  }

  /** Takes events from a listener from now on. */
  public void watch(Listener<?> listener) {
    watch(
        new Source(
            to -> to.register(listener, () -> signal(OP_ACCEPT)),
            from -> from.unregister(listener)));
  }

  private synchronized void watch(Source events) {
    source = events;
    subscribe();
    signalAll();
  }

  /** Makes every selector look at the channel again, after a change that no loop reports. */
  public void signalAll() {
    signal(~0);
  }

  private void signal(int operations) {
    for (LoopKey key : keys) {
      key.signal(operations);
    }
  }

  synchronized void add(LoopKey key) {
    LoopKey[] more = Arrays.copyOf(keys, keys.length + 1);
    more[keys.length] = key;
    keys = more;
    subscribe();
  }

  synchronized void remove(LoopKey key) {
    List<LoopKey> rest = new ArrayList<>(Arrays.asList(keys));
    if (rest.remove(key)) {
      keys = rest.toArray(NONE);
      subscribe();
    }
  }

  private void subscribe() {
    if (source == null) {
      return;
    }
    if (loop != null) {
      source.unregister().accept(loop);
      loop = null;
    }
    if (relayed) {
      relay.release();
    }
    relayed = keys.length > 1;
    if (keys.length > 0) {
      loop = relayed ? relay.acquire() : keys[0].loop();
      source.register().accept(loop);
    }
  }
}
