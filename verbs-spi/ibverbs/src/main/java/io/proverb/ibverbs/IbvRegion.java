package io.proverb.ibverbs;

import io.proverb.settings.Units;
import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Registered memory. After its close an access throws, so it never reaches another's data. */
final class IbvRegion extends Resource implements MemoryRegion {
  private static final long FREE_RETRY_NS = TimeUnit.SECONDS.toNanos(1);

  private final IbvDomain domain;
  private final MemorySegment memory;
  private final @Nullable IbvRegion original;
  private final List<IbvRegion> shares = new ArrayList<>();
  private final long mr;
  private final int localKey;
  private final int remoteKey;
  private long readTargetMr;
  private @Nullable Arena arena;

  private IbvRegion(IbvDomain domain, MemorySegment memory, @Nullable IbvRegion original, long mr) {
    super(domain, "memory region");
    this.domain = domain;
    this.memory = memory;
    this.original = original;
    this.mr = mr;
    localKey = Field.MR_LKEY.getInt(mr);
    remoteKey = Field.MR_RKEY.getInt(mr);
  }

  @SuppressWarnings({"restricted", "MustBeClosedChecker"}) // Closed with the region.
  static IbvRegion allocate(IbvDomain domain, long size, Access access) throws VerbsException {
    if (size < 1) {
      throw new IllegalArgumentException("a region needs at least one byte, not " + size);
    }
    long address;
    try {
      address =
          Call.MMAP.create(
              0, size, C.PROT_READ | C.PROT_WRITE, C.MAP_PRIVATE | C.MAP_ANONYMOUS, -1, 0);
    } catch (CallException e) {
      throw e.explain("allocate " + Units.formatSize(size));
    }
    long mr;
    try {
      mr = register(domain, address, size, access);
    } catch (VerbsException e) {
      Call.MUNMAP.quick(address, size, 0);
      throw e;
    }
    Arena arena = Arena.ofShared();
    MemorySegment memory =
        MemorySegment.ofAddress(address)
            .reinterpret(size, arena, _ -> Call.MUNMAP.quick(address, size, 0));
    IbvRegion region = new IbvRegion(domain, memory, null, mr);
    region.arena = arena;
    return region;
  }

  IbvRegion shareWith(IbvDomain other, Access access) throws VerbsException {
    if (!other.device().driver().equals(domain.device().driver())) {
      throw new IllegalArgumentException("the region comes from another driver");
    }
    IbvRegion share =
        new IbvRegion(other, memory, this, register(other, address(), memory.byteSize(), access));
    shares.add(share);
    return share;
  }

  private static long register(IbvDomain domain, long address, long size, Access access)
      throws VerbsException {
    int bind = domain.device().has(Capability.REMOTE_INVALIDATION) ? C.IBV_ACCESS_MW_BIND : 0;
    return domain.register(address, size, IbvDomain.flagsOf(access) | bind);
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

  int localKey() {
    return localKey;
  }

  /** The key to read into. Where that must admit remote writes, it is a second registration's. */
  int readTargetKey() throws VerbsException {
    if (!domain.device().quirks().readsNeedRemoteWrite()) {
      return localKey;
    }
    if (readTargetMr == 0) {
      readTargetMr = domain.register(address(), memory.byteSize(), C.IBV_ACCESS_REMOTE_WRITE);
    }
    return Field.MR_LKEY.getInt(readTargetMr);
  }

  long mr() {
    return mr;
  }

  /** Whether a queue pair of that domain may use this region. */
  boolean isIn(IbvDomain other) {
    return domain.equals(other) && !isClosed();
  }

  @Override
  void release() {
    for (IbvRegion share : List.copyOf(shares)) {
      share.close();
    }
    closeOwned(IbvWindow.class);
    if (readTargetMr != 0) {
      Call.IBV_DEREG_MR.release(readTargetMr);
    }
    Call.IBV_DEREG_MR.release(mr);
    if (original != null) {
      original.shares.remove(this);
    } else {
      unmap();
    }
  }

  private void unmap() {
    try {
      Objects.requireNonNull(arena).close();
    } catch (IllegalStateException inUse) {
      // Another thread has passed the memory to a system call, which must return first.
      Call.MADVISE.quick(address(), memory.byteSize(), C.MADV_DONTNEED);
      domain.device().driver().reactor().timer(this::unmap).schedule(FREE_RETRY_NS);
    }
  }
}
