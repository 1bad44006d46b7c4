package io.proverb.ibverbs;

import io.proverb.linux.Memlock;
import io.proverb.settings.Units;
import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;

/** A protection domain. */
final class IbvDomain extends Resource implements ProtectionDomain {
  private final IbvDevice device;
  private final long pd;
  private final WindowPool windows;

  private IbvDomain(IbvDevice device, long pd) {
    super(device, "protection domain");
    this.device = device;
    this.pd = pd;
    windows = new WindowPool(device, pd);
  }

  static IbvDomain create(IbvDevice device) throws VerbsException {
    device.checkPresent();
    try {
      return new IbvDomain(device, Call.IBV_ALLOC_PD.create(device.context()));
    } catch (CallException e) {
      throw e.explain("make a protection domain on " + device);
    }
  }

  @Override
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    checkOpen();
    return IbvRegion.allocate(this, size, access);
  }

  @Override
  public MemoryRegion share(MemoryRegion original, Access access) throws VerbsException {
    checkOpen();
    return open(IbvRegion.class, original).shareWith(this, access);
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    checkOpen();
    IbvRegion parent = open(IbvRegion.class, region);
    if (!parent.isIn(this)) {
      throw new IllegalArgumentException("the region belongs to another protection domain");
    }
    long size = parent.memory().byteSize();
    if (offset < 0 || length < 1 || length > size - offset) {
      throw new IllegalArgumentException(
          "a window of %d bytes at %d is empty or outside its region of %d"
              .formatted(length, offset, size));
    }
    return IbvWindow.create(this, parent, parent.address() + offset, length, access);
  }

  @Override
  public QueuePair createQueuePair(
      GidEntry local, QueuePairConfig config, QueuePairListener listener) throws VerbsException {
    checkOpen();
    if (!device.has(Capability.DIRECT_CONNECT)) {
      throw new VerbsException(
          VerbsException.Reason.UNSUPPORTED,
          "%s is an %s device, which connects only through the connection manager; use a RoCE device"
              .formatted(device, device.linkType()));
    }
    IbvQueuePair queuePair = IbvQueuePair.create(this, local.port(), config, listener);
    queuePair.initDirect(local);
    return queuePair;
  }

  /** Pins and registers memory, and returns the {@code ibv_mr}. */
  long register(long address, long size, int flags) throws VerbsException {
    device.checkPresent();
    try {
      return Call.IBV_REG_MR.create(pd, address, size, flags | C.IBV_ACCESS_LOCAL_WRITE);
    } catch (CallException e) {
      String attempt = "register " + Units.formatSize(size) + " on " + device;
      throw e.number() == C.EPERM // what a limit of zero gives
          ? e.explain(attempt, VerbsException.Reason.NO_RESOURCES, Memlock.advice())
          : e.explain(attempt);
    }
  }

  static int flagsOf(Access access) {
    return (access.allowsRead() ? C.IBV_ACCESS_REMOTE_READ : 0)
        | (access.allowsWrite() ? C.IBV_ACCESS_REMOTE_WRITE : 0);
  }

  IbvDevice device() {
    return device;
  }

  WindowPool windows() {
    return windows;
  }

  long pd() {
    return pd;
  }

  @Override
  void release() {
    closeOwned(IbvQueuePair.class);
    closeOwned(IbvRegion.class);
    windows.close();
    Call.IBV_DEALLOC_PD.release(pd);
  }
}
