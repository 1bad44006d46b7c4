package io.proverb.ibverbs;

import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.VerbsException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A type 2 memory window. On a device that has none, it is a registration of its own; on one that
 * does not check a window's bounds, it is bound to such a registration.
 */
final class IbvWindow extends Resource implements MemoryWindow {
  private final IbvDomain domain;
  private final IbvRegion region;
  private final long address;
  private final long length;
  private final int flags;
  private long ownMr;
  private WindowPool.@Nullable Handle handle;
  private boolean invalidated;
  private int remoteKey;
  private @Nullable IbvQueuePair boundTo;

  private IbvWindow(IbvDomain domain, IbvRegion region, long address, long length, int flags) {
    super(region, "memory window");
    this.domain = domain;
    this.region = region;
    this.address = address;
    this.length = length;
    this.flags = flags;
  }

  static IbvWindow create(
      IbvDomain domain, IbvRegion region, long address, long length, Access access)
      throws VerbsException {
    IbvWindow window = new IbvWindow(domain, region, address, length, IbvDomain.flagsOf(access));
    try {
      window.allocate(domain.device());
      return window;
    } catch (VerbsException e) {
      window.close();
      throw e;
    }
  }

  private void allocate(IbvDevice device) throws VerbsException {
    device.checkPresent();
    if (!needsBind()) {
      ownMr = domain.register(address, length, flags);
      remoteKey = Field.MR_RKEY.getInt(ownMr);
      return;
    }
    if (device.quirks().ignoresWindowBounds()) {
      ownMr = domain.register(address, length, C.IBV_ACCESS_MW_BIND);
    }
    try {
      handle = domain.windows().take();
    } catch (CallException e) {
      throw e.explain("make a memory window on " + device);
    }
    remoteKey = handle.key();
    device.windows().put(remoteKey, this);
  }

  /** The peer has revoked the key. */
  void onInvalidated() {
    invalidated = true;
  }

  @Override
  public long address() {
    return address;
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  public boolean needsBind() {
    return domain.device().has(Capability.REMOTE_INVALIDATION);
  }

  /** Fills in the {@code ibv_send_wr} that binds this window to a queue pair. */
  void writeBind(long request, IbvQueuePair queuePair) {
    if (!needsBind() || !domain.equals(queuePair.domain())) {
      throw new IllegalArgumentException(
          needsBind()
              ? "the window belongs to another protection domain"
              : "the window needs no bind");
    }
    if (boundTo != null) {
      throw new IllegalStateException("the window has already been bound");
    }
    boundTo = queuePair;
    Field.SEND_WR_BIND_MW.set(request, Objects.requireNonNull(handle).mw());
    Field.SEND_WR_BIND_RKEY.set(request, remoteKey);
    Field.SEND_WR_BIND_MR.set(request, ownMr != 0 ? ownMr : region.mr());
    Field.SEND_WR_BIND_ADDRESS.set(request, address);
    Field.SEND_WR_BIND_LENGTH.set(request, length);
    Field.SEND_WR_BIND_ACCESS.set(request, flags);
  }

  /**
   * Closes the windows of a queue pair, which a device may refuse to destroy while they are bound.
   */
  static void closeBoundTo(IbvQueuePair queuePair) {
    for (IbvRegion region : queuePair.domain().owned(IbvRegion.class)) {
      for (IbvWindow window : region.owned(IbvWindow.class)) {
        if (queuePair.equals(window.boundTo)) {
          window.close();
        }
      }
    }
  }

  @Override
  void release() {
    if (handle != null) {
      domain.device().windows().remove(remoteKey);
      if (invalidated) {
        domain.windows().recycle(handle);
      } else {
        domain.windows().free(handle);
      }
    }
    if (ownMr != 0) {
      Call.IBV_DEREG_MR.release(ownMr);
    }
  }
}
