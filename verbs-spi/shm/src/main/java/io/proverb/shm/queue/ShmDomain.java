package io.proverb.shm.queue;

import io.proverb.shm.control.Resource;
import io.proverb.shm.memory.MemoryDomain;
import io.proverb.shm.memory.Region;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A protection domain's queue pairs. */
public final class ShmDomain extends MemoryDomain implements Resource {
  private final ShmDevice device;
  private final List<ShmQueuePair> queuePairs = new ArrayList<>();

  ShmDomain(ShmDevice device, long id) {
    super(device.heap(), id);
    this.device = device;
  }

  public ShmDevice device() {
    return device;
  }

  @Override
  protected boolean isGone(long peer) {
    return device.channels().to(peer).isEmpty()
        && queuePairs.stream().noneMatch(queuePair -> queuePair.remoteDriver() == peer);
  }

  @Override
  public QueuePair createQueuePair(
      GidEntry local, QueuePairConfig config, QueuePairListener listener) throws VerbsException {
    if (!local.gid().equals(device.gid())) {
      throw new IllegalArgumentException(local.gid() + " is not this device's GID");
    }
    return createQueuePair(config, listener, null);
  }

  /** Makes a queue pair, which is managed if it has a handshake. */
  public ShmQueuePair createQueuePair(
      QueuePairConfig config, QueuePairListener listener, @Nullable ManagedConnection handshake)
      throws VerbsException {
    checkOpen();
    if (!(config.completions() instanceof ShmCompletionQueue completions)
        || !completions.belongsTo(device)) {
      throw new IllegalArgumentException("the completion queue belongs to another device");
    }
    completions.checkOpen();
    ShmQueuePair queuePair =
        new ShmQueuePair(this, completions, grant(config.capacity()), listener, handshake);
    queuePairs.add(queuePair);
    return queuePair;
  }

  private static QueueCapacity grant(QueueCapacity wish) throws VerbsException {
    DeviceLimits limits = ShmDevice.LIMITS;
    if ((wish.sendDepth() | wish.receiveDepth() | wish.scatterEntries() | wish.inlineBytes()) < 0) {
      throw new IllegalArgumentException("sizes cannot be negative: " + wish);
    }
    if (Math.max(wish.sendDepth(), wish.receiveDepth()) > limits.queueDepth()
        || wish.scatterEntries() > limits.scatterEntries()) {
      throw new VerbsException(
          Reason.UNSUPPORTED,
          "%s is beyond shm's limits of %d requests with %d pieces each"
              .formatted(wish, limits.queueDepth(), limits.scatterEntries()));
    }
    return new QueueCapacity(
        wish.sendDepth(),
        wish.receiveDepth(),
        Math.max(wish.scatterEntries(), 1),
        limits.inlineBytes());
  }

  @Override
  protected void evict(int key) {
    for (int i = 0; i < queuePairs.size(); i++) {
      queuePairs.get(i).evict(key);
    }
  }

  @Override
  protected void endConnections(VerbsException cause) {
    queuePairs.forEach(queuePair -> queuePair.end(cause));
  }

  void forget(ShmQueuePair queuePair) {
    queuePairs.remove(queuePair);
  }

  @Override
  protected void onClosed(Region region) {
    queuePairs.forEach(queuePair -> queuePair.receives().onClosed(region));
  }

  @Override
  public void close() {

    List.copyOf(queuePairs).reversed().forEach(ShmQueuePair::close);
    super.close();
    device.context().disown(this);
  }
}
