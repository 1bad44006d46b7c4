package io.proverb.shm.memory;

import io.proverb.linux.Syscall;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A memfd of fixed size, mapped whole. It has no name in any file system, and cannot shrink. */
public final class SharedFile implements AutoCloseable {
  /** The mode of everything that this provider makes. */
  public static final int OWNER_ONLY = 0b110_000_000;

  public static final int PAGE = Syscall.pageSize();

  private static final int MFD_CLOEXEC_ALLOW_SEALING = 3;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int F_ADD_SEALS = 1033;
  private static final int F_GET_SEALS = 1034;
  private static final int SEAL_SEAL_SHRINK_GROW = 7;
  private static final int PUNCH_HOLE_KEEP_SIZE = 3;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;
  private static final int MAP_PRIVATE = 2;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS_NORESERVE = 0x4020;
  private static final int MADV_DONTDUMP = 16;
  private static final int SEEK_END = 2;

  /** Peers' heaps, by driver. Its lock also guards each file's count of users. */
  private static final Map<Long, SharedFile> HEAPS = new HashMap<>();

  private final long address;
  private final long size;
  private int descriptor;
  private long mapped;
  private long exposedEnd;
  private @Nullable MemorySegment exposed;
  private int users = 1;
  private @Nullable Long owner;

  private SharedFile(int descriptor, long size) throws VerbsException {
    this.address =
        Syscall.MMAP.require(
            "map shared memory", 0, size, PROT_READ_WRITE, MAP_SHARED, descriptor, 0);
    this.descriptor = descriptor;
    this.size = size;
    mapped = size;
    // A core dump would otherwise fill in every hole.
    Syscall.MADVISE.call(address, size, MADV_DONTDUMP);
  }

  /** Makes a file that has no pages yet. */
  public static SharedFile create(String name, long size) throws VerbsException {
    String action = "create shared memory";
    int descriptor = -1;
    try (Arena arena = Arena.ofConfined()) {
      long text = arena.allocateFrom(name).address();
      descriptor = (int) Syscall.MEMFD_CREATE.require(action, text, MFD_CLOEXEC_ALLOW_SEALING);
      Syscall.FCHMOD.call(descriptor, OWNER_ONLY);
      Syscall.FTRUNCATE.require(action, descriptor, size);
      Syscall.FCNTL.require(action, descriptor, F_ADD_SEALS, SEAL_SEAL_SHRINK_GROW);
      return new SharedFile(descriptor, size);
    } catch (VerbsException e) {
      Syscall.close(descriptor);
      throw e;
    }
  }

  /**
   * Maps the heap of a peer's driver, or joins the drivers of this process that have. With a
   * mapping for each pair of drivers, a few processes of many shards would use up the address
   * space.
   */
  public static SharedFile attachHeap(long driver, int descriptor) throws VerbsException {
    synchronized (HEAPS) {
      SharedFile heap = HEAPS.get(driver);
      if (heap == null) {
        heap = attach(descriptor, HeapLayout.MIN_BYTES, HeapLayout.MAX_BYTES);
        heap.owner = driver;
        HEAPS.put(driver, heap);
      } else {
        heap.users++;
      }
      return heap;
    }
  }

  /** Maps a peer's file, if it is sealed and of a fitting size. The descriptor is copied. */
  public static SharedFile attach(int descriptor, long minSize, long maxSize)
      throws VerbsException {
    long seals = Syscall.FCNTL.call(descriptor, F_GET_SEALS);
    long size = Syscall.LSEEK.call(descriptor, 0, SEEK_END);
    if (seals < 0 || (seals & SEAL_SEAL_SHRINK_GROW) != SEAL_SEAL_SHRINK_GROW) {
      throw new VerbsException(Reason.PEER_VIOLATION, "the peer's shared memory is not sealed");
    }
    if (size < minSize || size > maxSize) {
      throw new VerbsException(
          Reason.PEER_VIOLATION,
          "the peer's shared memory has " + size + " bytes, not " + minSize + " to " + maxSize);
    }
    int copy =
        (int)
            Syscall.FCNTL.require("take the peer's shared memory", descriptor, F_DUPFD_CLOEXEC, 0);
    try {
      return new SharedFile(copy, size);
    } catch (VerbsException e) {
      Syscall.close(copy);
      throw e;
    }
  }

  static long wholePages(long bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }

  public long address() {
    return address;
  }

  public long size() {
    return size;
  }

  public int descriptor() {
    return descriptor;
  }

  /** Gives a range its pages now, so that using it cannot fault later. */
  public void reserve(long offset, long length) throws VerbsException {
    Syscall.FALLOCATE.require(
        "reserve " + length + " bytes of shared memory", descriptor, 0, offset, length);
  }

  /** Returns a range's pages to the system. It reads as zeros afterwards. */
  void discard(long offset, long length) {
    Syscall.FALLOCATE.call(descriptor, PUNCH_HOLE_KEEP_SIZE, offset, length);
  }

  /** Puts a private copy in a range's place, which other processes neither see nor change. */
  void unshare(long offset, long length) throws VerbsException {
    remap(offset, length, MAP_PRIVATE);
    for (long page = 0; page < length; page += PAGE) {
      Raw.touch(address + offset + page);
    }
  }

  /** Undoes {@link #unshare}, dropping the copy. */
  void share(long offset, long length) throws VerbsException {
    remap(offset, length, MAP_SHARED);
  }

  private void remap(long offset, long length, int kind) throws VerbsException {
    long start = address + offset;
    Syscall.MMAP.require(
        "remap shared memory",
        start,
        length,
        PROT_READ_WRITE,
        kind | MAP_FIXED,
        descriptor,
        offset);
    Syscall.MADVISE.call(start, length, MADV_DONTDUMP);
  }

  /** Closes the descriptor and keeps the mapping. */
  public void closeDescriptor() {
    Syscall.close(descriptor);
    descriptor = -1;
  }

  /** A segment for a range, whose addresses stay mapped while the segment is reachable. */
  @SuppressWarnings({"restricted", "ReachabilityFenceUsage"})
  synchronized MemorySegment expose(long offset, long length) {
    exposedEnd = Math.max(exposedEnd, wholePages(offset + length));
    MemorySegment whole = wholeMapping();
    return MemorySegment.ofAddress(address + offset)
        .reinterpret(length, Arena.ofAuto(), _ -> Reference.reachabilityFence(whole));
  }

  @SuppressWarnings("restricted")
  private MemorySegment wholeMapping() {
    if (exposed == null) {
      exposed = MemorySegment.ofAddress(address).reinterpret(Arena.ofAuto(), _ -> unmapFrom(0));
    }
    return exposed;
  }

  /** Adds a user, who must {@link #close} it too. */
  void retain() {
    synchronized (HEAPS) {
      users++;
    }
  }

  private synchronized void unmapFrom(long offset) {
    if (offset < mapped) {
      Syscall.MUNMAP.call(address + offset, mapped - offset);
      mapped = offset;
    }
  }

  /** The last user lets go of the file. Stale segments are left with private zeros. */
  @Override
  public void close() {
    synchronized (HEAPS) {
      if (--users != 0) {
        return;
      }
      HEAPS.remove(owner, this);
    }
    unmap();
  }

  private synchronized void unmap() {
    closeDescriptor();
    unmapFrom(exposedEnd);
    if (exposed != null) {
      Syscall.MMAP.call(
          address,
          exposedEnd,
          PROT_READ_WRITE,
          MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS_NORESERVE,
          -1,
          0);
      exposed = null;
    }
  }
}
