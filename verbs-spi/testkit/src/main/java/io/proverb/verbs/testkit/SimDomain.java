package io.proverb.verbs.testkit;

import io.proverb.settings.Units;
import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
final class SimDomain extends Resource implements ProtectionDomain {
  final SimDeviceContext context;

  SimDomain(SimDeviceContext context) {
    super(context.driver);
    this.context = context;
  }

  @Override
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    synchronized (fabric.lock) {
      enter(SetupCall.ALLOCATE);
      checkLockable(size);
      return new SimRegion(this, newMemory(size), access, size);
    }
  }

  @Override
  public SharedRegion reserve(long size, Access access) throws VerbsException {
    synchronized (fabric.lock) {
      if (!context.device.has(Capability.SHARED_MEMORY)) {
        throw context.device.unsupported("memory that a peer can map");
      }
      enter(SetupCall.ALLOCATE);
      return new SimSharedRegion(this, newMemory(size), access);
    }
  }

  private MemorySegment newMemory(long size) throws VerbsException {
    if (size <= 0) {
      throw new IllegalArgumentException("a region needs at least one byte, not " + size);
    }
    try {
      return Arena.ofAuto().allocate(size, KeyTable.PAGE);
    } catch (OutOfMemoryError e) {
      throw exhausted(size, e.getMessage() + "; raise -XX:MaxDirectMemorySize");
    }
  }

  @Override
  public MemoryRegion share(MemoryRegion original, Access access) throws VerbsException {
    synchronized (fabric.lock) {
      enter(SetupCall.ALLOCATE);
      if (!context.device.has(Capability.SHARED_REGIONS)) {
        throw context.device.unsupported("memory that is registered in two domains");
      }
      if (!(original instanceof SimRegion ours) || ours.domain.context.driver != context.driver) {
        throw new IllegalArgumentException(original + " belongs to another driver");
      }
      ours.checkOpen();
      checkLockable(ours.memory().byteSize());
      return new SimRegion(this, ours.memory(), access, ours.memory().byteSize());
    }
  }

  private void checkLockable(long size) throws VerbsException {
    long limit = context.device.limits.lockedBytes();
    if (size > limit - host.lockedBytes) {
      throw exhausted(
          size,
          "the memlock limit is %s, of which %s is in use; raise the limit"
              .formatted(Units.formatSize(limit), Units.formatSize(host.lockedBytes)));
    }
  }

  private VerbsException exhausted(long size, String why) {
    return new VerbsException(
        VerbsException.Reason.NO_RESOURCES,
        "cannot register " + Units.formatSize(size) + " on " + context.name() + ": " + why);
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    synchronized (fabric.lock) {
      enter(SetupCall.CREATE_WINDOW);
      if (!(region instanceof SimRegion ours) || ours.domain != this) {
        throw new IllegalArgumentException(region + " belongs to another domain");
      }
      ours.checkOpen();
      if (offset < 0 || length < 0 || offset > ours.memory().byteSize() - length) {
        throw new IllegalArgumentException(
            length + " bytes at offset " + offset + " do not lie in " + region);
      }
      return new SimWindow(ours, offset, length, access);
    }
  }

  @Override
  public QueuePair createQueuePair(
      GidEntry local, QueuePairConfig config, QueuePairListener listener) throws VerbsException {
    synchronized (fabric.lock) {
      checkOpen();
      if (!context.device.has(Capability.DIRECT_CONNECT)) {
        throw context.device.unsupported("direct connections; use the connection manager");
      }
      if (!local.gid().equals(context.device.gid().gid())) {
        throw new IllegalArgumentException(local.gid() + " is not a GID of " + context);
      }
      return newQueuePair(config, listener, null);
    }
  }

  SimQueuePair newQueuePair(
      QueuePairConfig config, QueuePairListener listener, @Nullable SimConnection connection)
      throws VerbsException {
    enter(SetupCall.CREATE_QUEUE_PAIR);
    if (!(config.completions() instanceof SimCompletionQueue completions)
        || completions.context != context) {
      throw new IllegalArgumentException(
          config.completions() + " belongs to another device or driver");
    }
    completions.checkOpen();
    QueueCapacity granted = context.device.capacityFor(config.capacity());
    SimQueuePair queuePair = new SimQueuePair(this, completions, granted, listener, connection);
    completions.users.add(queuePair);
    fabric.queuePairs.put(queuePair.number(), queuePair);
    host.onQueuePair.accept(queuePair);
    return queuePair;
  }

  @Override
  void release() {
    closeOwned(SimQueuePair.class);
    closeOwned(SimRegion.class);
  }

  @Override
  public String toString() {
    return "protection domain on " + context;
  }
}
