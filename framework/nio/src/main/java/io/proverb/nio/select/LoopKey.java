package io.proverb.nio.select;

import io.proverb.EventLoop;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectionKey;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A channel's registration with a {@link LoopSelector}. */
final class LoopKey extends AbstractSelectionKey {
  private final LoopSelector selector;
  private final SelectableChannel channel;
  private final @Nullable Selectable ours;
  private final @Nullable ForeignCloser closer;
  private final AtomicInteger interest = new AtomicInteger();
  private final Object registrationLock = new Object();
  private volatile EventLoop.@Nullable Registration registration;
  private volatile int ready;

  /** What the loop last reported of the JDK's channel. For the selecting thread. */
  private int polled;

  /** Whether it is among the selector's candidates. For the selecting thread. */
  boolean candidate;

  /** Whether it is among the selector's changed keys, whose lock guards this. */
  boolean changed;

  LoopKey(LoopSelector selector, SelectableChannel channel, int operations) throws IOException {
    this.selector = selector;
    this.channel = channel;
    interest.set(operations);
    ours = channel instanceof Selectable selectable ? selectable : null;
    closer = ours == null ? new ForeignCloser(channel) : null;
  }

  EventLoop loop() {
    return selector.loop;
  }

  @Override
  public SelectableChannel channel() {
    return channel;
  }

  @Override
  public Selector selector() {
    return selector;
  }

  @Override
  public int interestOps() {
    ensureValid();
    return interest.get();
  }

  @Override
  public SelectionKey interestOps(int operations) {
    ensureValid(operations);
    noteChange(interest.getAndSet(operations), operations);
    return this;
  }

  @Override
  public int interestOpsOr(int operations) {
    ensureValid(operations);
    int before = interest.getAndAccumulate(operations, (a, b) -> a | b);
    noteChange(before, before | operations);
    return before;
  }

  @Override
  public int interestOpsAnd(int operations) {
    ensureValid();
    int before = interest.getAndAccumulate(operations, (a, b) -> a & b);
    noteChange(before, before & operations);
    return before;
  }

  private void noteChange(int before, int now) {
    if (before != now) {
      selector.onChanged(this);
    }
  }

  @Override
  public int readyOps() {
    ensureValid();
    return ready;
  }

  private void ensureValid(int operations) {
    ensureValid();
    if ((operations & ~channel.validOps()) != 0) {
      throw new IllegalArgumentException("the channel has no operations " + operations);
    }
  }

  private void ensureValid() {
    if (!isValid()) {
      throw new CancelledKeyException();
    }
  }

  /** Starts the events of a new key. */
  void start() {
    if (ours != null) {
      ours.watchers().add(this);
    }
    selector.onChanged(this);
  }

  /** Notes, from any thread, that some of the operations may have become ready. */
  void signal(int operations) {
    if ((interest.get() & operations) != 0) {
      selector.onEvent(this);
    }
  }

  /** Hands the interest on to the JDK's channel, if one does the work. */
  void update() throws IOException {
    SelectableChannel jdk = ours == null ? channel : ours.jdkChannel();
    if (jdk == null) {
      selector.offer(this);
      return;
    }
    synchronized (registrationLock) {
      EventLoop.Registration current = registration;
      if (current != null) {
        current.interest(interest.get());
      } else if (isValid()) {
        try {
          registration = loop().register(jdk, interest.get(), this::onPolled);
        } catch (ClosedChannelException closing) {
          // The close goes on to cancel this key.
        }
      }
    }
  }

  private void onPolled(int operations) {
    polled = operations;
    selector.offer(this);
  }

  /** Drops a report that the caller may act on before the next selection. */
  void forgetPolled() {
    polled = 0;
  }

  /** The operations of interest that are ready now. */
  int poll() {
    int wanted = interest.get();
    if (wanted == 0 || !isValid()) {
      return 0;
    }
    if (ours != null && registration == null) {
      return ours.readyOps(wanted);
    }
    int operations = polled & wanted;
    polled = 0;
    return operations;
  }

  /** Whether the loop reports this key for as long as it is ready, so that nobody need ask. */
  boolean isLevelTriggered() {
    return registration != null;
  }

  /** Sets or extends the ready set, and says whether it gained an operation. */
  boolean setReady(int operations, boolean extend) {
    int before = extend ? ready : 0;
    ready = before | operations;
    return (operations & ~before) != 0;
  }

  /** Ends the events of a cancelled key. Safe to repeat. */
  void stop() {
    synchronized (registrationLock) {
      EventLoop.Registration current = registration;
      if (current != null) {
        registration = null;
        current.cancel();
      }
    }
    if (ours != null) {
      ours.watchers().remove(this);
    } else {
      Objects.requireNonNull(closer).cancel();
    }
  }

  /** Follows the removal of this key from its channel. */
  void onDeregistered() throws IOException {
    if (closer != null) {
      closer.close();
    }
  }

  /** Whether one of the JDK's channels does the work. */
  boolean isJdkBacked() {
    return ours == null || ours.jdkChannel() != null;
  }

  /**
   * A channel may be made blocking as soon as its key is cancelled, so the JDK's keys beneath this
   * one must go at once. {@link #cancel} is final, and hashes this key into the cancelled-key set.
   */
  @Override
  public int hashCode() {
    if (!isValid()) {
      stop();
    }
    return System.identityHashCode(this);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public String toString() {
    return "channel="
        + channel
        + (isValid() ? ", interestOps=" + interest + ", readyOps=" + ready : ", invalid");
  }
}
