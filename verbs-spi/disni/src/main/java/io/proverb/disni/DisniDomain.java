package io.proverb.disni;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.settings.Units;
import io.proverb.verbs.Access;
import io.proverb.verbs.GidEntry;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.ProtectionDomain;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A protection domain and its memory. With no memory windows, a window is a second registration.
 */
final class DisniDomain implements ProtectionDomain {
  private static final Logger LOG = LoggerFactory.getLogger(DisniDomain.class);
  private static final int PAGE_BYTES = 4096;
  private static final long FREE_RETRY_NS = TimeUnit.SECONDS.toNanos(1);

  final DisniDevice device;
  final long pd;
  final Owner queuePairs = new Owner("protection domain");
  private final Owner regions = new Owner("protection domain");
  private final NativeDispatcher jni;

  DisniDomain(DisniDevice device, long pd) {
    this.device = device;
    this.pd = pd;
    jni = device.driver.jni;
    device.domains.adopt(this, this::close);
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // Closed with the region.
  public MemoryRegion allocate(long size, Access access) throws VerbsException {
    regions.checkOpen();
    if (size < 1) {
      throw new IllegalArgumentException("cannot allocate " + size + " bytes");
    } else if (size > Integer.MAX_VALUE) {
      throw new VerbsException(
          VerbsException.Reason.NO_RESOURCES,
          "cannot register " + Units.formatSize(size) + "; DiSNI takes less than 2GiB at once");
    }
    Arena arena = Arena.ofShared();
    try {
      Registration region = new Registration(regions, arena.allocate(size, PAGE_BYTES), access);
      region.arena = arena;
      return region;
    } catch (VerbsException e) {
      arena.close();
      throw e;
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new VerbsException(
          VerbsException.Reason.NO_RESOURCES,
          "cannot allocate "
              + Units.formatSize(size)
              + "; use smaller buffers, or raise the process's memory limit",
          e);
    }
  }

  private void free(Arena arena) {
    try {
      arena.close();
    } catch (IllegalStateException inUse) {
      // Another thread has passed the memory to a system call, which must return first.
      device.driver.reactor.timer(() -> free(arena)).schedule(FREE_RETRY_NS);
    }
  }

  @Override
  public MemoryWindow createWindow(MemoryRegion region, long offset, long length, Access access)
      throws VerbsException {
    if (!(region instanceof Registration parent) || !parent.isIn(this) || length < 1) {
      throw new IllegalArgumentException(
          "a window needs some bytes of an open region of its own domain");
    }
    return new Registration(parent.windows, parent.memory.asSlice(offset, length), access);
  }

  @Override
  public QueuePair createQueuePair(
      GidEntry local, QueuePairConfig config, QueuePairListener listener) throws VerbsException {
    throw new VerbsException(
        VerbsException.Reason.UNSUPPORTED,
        "DiSNI connects only through the connection manager; use provider=ibverbs");
  }

  @Override
  public void close() {
    if (device.domains.drop(this)) {
      queuePairs.close();
      regions.close();
      jni._deallocPd(pd);
    }
  }

  /** An {@code ibv_mr}, as a region or as a window. */
  final class Registration implements MemoryRegion, MemoryWindow {
    final int localKey;
    private final Owner parent;
    private final Owner windows = new Owner("region");
    private final MemorySegment memory;
    private final long mr;
    private final int remoteKey;
    private @Nullable Arena arena;
    private @Nullable Registration readTarget;

    private Registration(Owner parent, MemorySegment memory, Access access) throws VerbsException {
      this.parent = parent;
      this.memory = memory;
      int flags =
          IbvMr.IBV_ACCESS_LOCAL_WRITE
              | (access.allowsRead() ? IbvMr.IBV_ACCESS_REMOTE_READ : 0)
              | (access.allowsWrite() ? IbvMr.IBV_ACCESS_REMOTE_WRITE : 0);
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment keys = arena.allocate(ValueLayout.JAVA_INT, 3);
        long out = keys.address();
        mr =
            jni._regMr(
                pd,
                memory.address(),
                (int) memory.byteSize(),
                flags,
                out,
                out + Integer.BYTES,
                out + 2 * Integer.BYTES);
        localKey = keys.getAtIndex(ValueLayout.JAVA_INT, 0);
        remoteKey = keys.getAtIndex(ValueLayout.JAVA_INT, 1);
      } catch (IOException e) {
        throw device.exhausted("register " + Units.formatSize(memory.byteSize()), e);
      }
      parent.adopt(this, this::close);
    }

    /** Readies the region for being read into. False if it cannot be pinned a second time. */
    boolean admitReads() {
      try {
        if (readTarget == null && device.readsNeedRemoteWrite) {
          readTarget = new Registration(windows, memory, Access.REMOTE_WRITE);
        }
        return true;
      } catch (VerbsException e) {
        LOG.warn("{}", e.getMessage());
        return false;
      }
    }

    int readTargetKey() {
      return readTarget == null ? localKey : readTarget.localKey;
    }

    boolean isIn(DisniDomain domain) {
      return domain.equals(DisniDomain.this) && !windows.isClosed();
    }

    @Override
    public MemorySegment memory() {
      return memory;
    }

    @Override
    public long address() {
      return memory.address();
    }

    @Override
    public int remoteKey() {
      return remoteKey;
    }

    @Override
    public boolean needsBind() {
      return false;
    }

    @Override
    public void close() {
      if (windows.close()) {
        parent.drop(this);
        try {
          jni._deregMr(mr);
        } catch (IOException e) {
          LOG.warn("could not deregister memory on {}", device.name(), e);
        }
        if (arena != null) {
          free(arena);
        }
      }
    }
  }
}
