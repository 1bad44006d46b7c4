package io.proverb.core.resource;

import io.proverb.core.shard.CompletionRouter;
import io.proverb.core.shard.LayerCalls;
import io.proverb.core.shard.PollDemand;
import io.proverb.core.shard.Shard;
import io.proverb.plugin.QueueHandler;
import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.ConnectionId;
import io.proverb.verbs.Device;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair with room on a shared completion queue, whose events reach a plugin through its
 * scope.
 */
final class RoutedQueue implements WorkQueue, QueuePairListener, CompletionRouter.Owner {
  private final Shard shard;
  private final RevocableScope scope;
  private final Device device;
  private final QueueHandler handler;
  private final @Nullable ConnectionId connection;
  private final CompletionRouter.Lease lease;
  private final Task polling;
  private final QueuePair queuePair;
  private final QueueCapacity capacity;
  private final PollDemand demand;
  private boolean completionDue;
  private boolean backlogged;
  private boolean closed;

  /** Makes the queue pair itself. */
  interface Maker {
    QueuePair make(QueuePairConfig config, QueuePairListener listener) throws VerbsException;
  }

  RoutedQueue(
      Shard shard,
      RevocableScope scope,
      Device device,
      QueueCapacity wanted,
      QueueHandler handler,
      @Nullable ConnectionId connection,
      Maker maker)
      throws VerbsException {
    this.shard = shard;
    this.scope = scope;
    this.device = device;
    this.handler = handler;
    this.connection = connection;
    QueueCapacity asked = lowerOf(wanted, mostOf(device.limits()));
    // Every send entry counts, signalled or not: after a failure they all complete.
    lease = shard.router().lease(device, asked.sendDepth() + asked.receiveDepth(), this);
    polling = scope.task(this::drain);
    demand = new PollDemand(shard, () -> completionDue && !closed);
    try {
      queuePair = maker.make(new QueuePairConfig(lease.completions(), asked), this);
    } catch (VerbsException | RuntimeException e) {
      lease.release();
      throw e;
    }
    capacity = lowerOf(asked, queuePair.capacity());
    shard.poller().wake(); // A sleeping poller may not have armed this completion queue.
  }

  private static QueueCapacity mostOf(DeviceLimits limits) {
    return new QueueCapacity(
        limits.queueDepth(), limits.queueDepth(), limits.scatterEntries(), limits.inlineBytes());
  }

  private static QueueCapacity lowerOf(QueueCapacity a, QueueCapacity b) {
    return new QueueCapacity(
        Math.min(a.sendDepth(), b.sendDepth()),
        Math.min(a.receiveDepth(), b.receiveDepth()),
        Math.min(a.scatterEntries(), b.scatterEntries()),
        Math.min(a.inlineBytes(), b.inlineBytes()));
  }

  @Override
  public void onCompletion(int tag, Completion completion) {
    completionDue = false;
    try {
      LayerCalls.complete(handler, tag, completion);
    } catch (Throwable fault) {
      scope.fault(fault);
    }
  }

  @Override
  public void onEstablished(ConnectParameters peer) {
    scope.run(() -> handler.onEstablished(peer));
  }

  @Override
  public void onEnded(VerbsException cause) {
    scope
        .task(
            () -> {
              drain();
              if (!closed) {
                handler.onEnded(cause);
              }
            })
        .request();
  }

  private void drain() {
    if (!closed) {
      lease.drain();
    }
  }

  @Override
  public void pollSoon() {
    completionDue = true;
    demand.raise();
    polling.request();
  }

  @Override
  public void setBacklog(boolean waiting) {
    if (waiting != backlogged && !closed) {
      backlogged = waiting;
      shard.countBacklog(waiting ? 1 : -1);
      if (waiting) {
        polling.request(); // The peer may have made room already.
      }
    }
  }

  @Override
  public SharedMemory map(Scope owner, long address, int remoteKey, long length)
      throws VerbsException {
    var mapping =
        new BudgetedMemory(queuePair.map(address, remoteKey, length), scope.budget(), device);
    try {
      owner.onClose(mapping::close);
    } catch (IllegalStateException e) {
      mapping.close();
      throw e;
    }
    return mapping;
  }

  @Override
  public long requestId(int tag) {
    return lease.requestId(tag);
  }

  @Override
  public int number() {
    return queuePair.number();
  }

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  @Override
  public void connect(DirectPath path) throws VerbsException {
    queuePair.connect(path);
  }

  @Override
  public void post(SendRequest first) {
    LayerCalls.post(queuePair, first);
  }

  @Override
  public void post(ReceiveRequest first) {
    LayerCalls.post(queuePair, first);
  }

  @Override
  public void disconnect() {
    if (!closed) {
      queuePair.disconnect();
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    setBacklog(false);
    closed = true;
    lease.release();
    if (connection == null) {
      queuePair.close();
    } else {
      connection.close();
    }
  }
}
