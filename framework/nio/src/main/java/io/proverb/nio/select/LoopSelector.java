package io.proverb.nio.select;

import io.proverb.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A level-triggered selector over an edge-triggered loop. An event or a new interest makes a key a
 * <em>candidate</em>, and it stays one until it is found not ready, which arms its next event. So a
 * selection looks at the keys that are or just were ready, and at no others.
 */
public final class LoopSelector extends AbstractSelector {
  private static final Duration FOREVER = Duration.ofDays(365);

  final EventLoop loop;
  private final Set<SelectionKey> keys = ConcurrentHashMap.newKeySet();
  private final Set<SelectionKey> publicKeys = Collections.unmodifiableSet(keys);

  /** Linked, so that walking it costs by its size and not by the most that it ever held. */
  private final Set<SelectionKey> selected = new LinkedHashSet<>();

  private final Set<SelectionKey> publicSelected = new SelectedKeys(selected);
  private final ArrayDeque<LoopKey> candidates = new ArrayDeque<>();
  private final ArrayDeque<LoopKey> changed = new ArrayDeque<>();
  private final AtomicBoolean woken = new AtomicBoolean();
  private final Object closeLock = new Object();
  private volatile boolean anyChanged;
  private volatile boolean waiting;
  private @Nullable Thread selecting;
  private Duration lastTimeout = Duration.ZERO;
  private boolean anyReady;

  /** Makes a selector that owns {@code loop}. */
  public LoopSelector(SelectorProvider provider, EventLoop loop) {
    super(provider);
    this.loop = loop;
  }

  @Override
  public Set<SelectionKey> keys() {
    ensureOpen();
    return publicKeys;
  }

  @Override
  public Set<SelectionKey> selectedKeys() {
    ensureOpen();
    return publicSelected;
  }

  @Override
  protected SelectionKey register(
      AbstractSelectableChannel channel, int operations, @Nullable Object attachment) {
    synchronized (closeLock) {
      ensureOpen();
      try {
        var key = new LoopKey(this, channel, operations);
        key.attach(attachment);
        key.start();
        keys.add(key);
        return key;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public int selectNow() throws IOException {
    return selectLocked(null, Duration.ZERO);
  }

  @Override
  public int select() throws IOException {
    return selectLocked(null, FOREVER);
  }

  @Override
  public int select(long timeoutMs) throws IOException {
    return selectLocked(null, timeout(timeoutMs));
  }

  @Override
  public int selectNow(Consumer<SelectionKey> action) throws IOException {
    return selectLocked(Objects.requireNonNull(action), Duration.ZERO);
  }

  @Override
  public int select(Consumer<SelectionKey> action, long timeoutMs) throws IOException {
    return selectLocked(Objects.requireNonNull(action), timeout(timeoutMs));
  }

  /** Callers mostly repeat their timeout, and then nothing is allocated. */
  private Duration timeout(long timeoutMs) {
    if (timeoutMs < 0) {
      throw new IllegalArgumentException("Negative timeout");
    }
    if (timeoutMs == 0 || timeoutMs > FOREVER.toMillis()) {
      return FOREVER;
    }
    Duration timeout = lastTimeout;
    if (timeout.toMillis() != timeoutMs) {
      timeout = Duration.ofMillis(timeoutMs);
      lastTimeout = timeout;
    }
    return timeout;
  }

  private synchronized int selectLocked(@Nullable Consumer<SelectionKey> action, Duration timeout)
      throws IOException {
    ensureOpen();
    if (selecting != null) {
      throw new IllegalStateException("select in progress");
    }
    selecting = Thread.currentThread();
    try {
      synchronized (publicSelected) {
        deregisterCancelled();
        int count = selectUntilReady(action, timeout);
        if (deregisterCancelled()) {
          loop.run(Duration.ZERO);
          candidates.forEach(LoopKey::forgetPolled);
        }
        return count;
      }
    } finally {
      selecting = null;
    }
  }

  /** Spurious events end no selection: Netty takes early returns for a broken selector. */
  private int selectUntilReady(@Nullable Consumer<SelectionKey> action, Duration timeout)
      throws IOException {
    long startNs = 0;
    for (Duration left = timeout; ; ) {
      applyChanges();
      boolean waits = left.isPositive() && !hasReadyCandidate();
      if (waits && startNs == 0) {
        startNs = System.nanoTime();
      }
      runLoop(waits ? left : Duration.ZERO);
      boolean wasWoken = woken.get() && woken.getAndSet(false);
      applyChanges();
      int count = report(action);
      if (anyReady || wasWoken || timeout.isZero() || Thread.currentThread().isInterrupted()) {
        return count;
      }
      if (waits) {
        left = timeout.minusNanos(System.nanoTime() - startNs);
        if (!left.isPositive()) {
          return 0;
        }
      }
    }
  }

  private void runLoop(Duration timeout) {
    if (timeout.isZero()) {
      loop.run(timeout);
      return;
    }
    waiting = true;
    try {
      loop.run(woken.get() || anyChanged ? Duration.ZERO : timeout);
    } finally {
      waiting = false;
    }
  }

  private boolean hasReadyCandidate() {
    for (LoopKey key; (key = candidates.peek()) != null; candidates.remove()) {
      if (!key.isLevelTriggered() && key.poll() != 0) {
        return true;
      }
      key.candidate = false;
    }
    return false;
  }

  private int report(@Nullable Consumer<SelectionKey> action) {
    anyReady = false;
    int count = 0;
    for (int left = candidates.size(); left > 0; left--) {
      LoopKey key = candidates.remove();
      int ready = key.poll();
      key.candidate = ready != 0 && !key.isLevelTriggered();
      if (key.candidate) {
        candidates.add(key);
      }
      if (ready == 0) {
        continue;
      }
      anyReady = true;
      if (action == null) {
        count += key.setReady(ready, !selected.add(key)) ? 1 : 0;
      } else {
        key.setReady(ready, false);
        action.accept(key);
        ensureOpen();
        count++;
      }
    }
    return count;
  }

  /** For the selecting thread. */
  void offer(LoopKey key) {
    if (!key.candidate) {
      key.candidate = true;
      candidates.add(key);
    }
  }

  /** Has the key looked at in this selection, if one is waiting, or else in the next. */
  @SuppressWarnings("ReferenceEquality")
  void onEvent(LoopKey key) {
    if (selecting == Thread.currentThread() && !key.isJdkBacked()) {
      offer(key);
    } else {
      onChanged(key);
      endWait();
    }
  }

  /** Has the key looked at in the next selection. */
  void onChanged(LoopKey key) {
    synchronized (changed) {
      if (!key.changed) {
        key.changed = true;
        changed.add(key);
        anyChanged = true;
      }
    }
  }

  private void applyChanges() throws IOException {
    while (anyChanged) {
      LoopKey key;
      synchronized (changed) {
        key = changed.remove();
        key.changed = false;
        anyChanged = !changed.isEmpty();
      }
      key.update();
    }
  }

  /** Says whether one of the JDK's channels left, whose descriptor the loop's next run frees. */
  private boolean deregisterCancelled() throws IOException {
    boolean anyJdk = false;
    Set<SelectionKey> cancelled = cancelledKeys();
    synchronized (cancelled) {
      if (cancelled.isEmpty()) {
        return false;
      }
      for (Iterator<SelectionKey> each = cancelled.iterator(); each.hasNext(); ) {
        var key = (LoopKey) each.next();
        each.remove();
        anyJdk |= key.isJdkBacked();
        remove(key);
      }
    }
    return anyJdk;
  }

  private void remove(LoopKey key) throws IOException {
    deregister(key);
    key.stop();
    selected.remove(key);
    keys.remove(key);
    key.onDeregistered();
  }

  @Override
  public Selector wakeup() {
    if (!woken.getAndSet(true)) {
      endWait();
    }
    return this;
  }

  private void endWait() {
    if (waiting) {
      loop.wakeUp();
    }
  }

  @Override
  protected void implCloseSelector() throws IOException {
    wakeup();
    List<SelectionKey> all;
    synchronized (closeLock) {
      all = List.copyOf(keys);
    }
    synchronized (this) {
      synchronized (publicSelected) {
        try (loop) {
          for (SelectionKey key : all) {
            remove((LoopKey) key);
          }
        }
      }
    }
  }

  private void ensureOpen() {
    if (!isOpen()) {
      throw new ClosedSelectorException();
    }
  }
}
