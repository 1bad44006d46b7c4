package io.proverb.shm.memory;

import io.proverb.settings.Units;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All the registered memory of one driver, in one sparse file that each peer maps once. So a region
 * costs no descriptor, mapping or message, and a peer can use it as soon as it knows the key.
 *
 * <p>A closed region's pages go back to the system at once. Its addresses are used again when no
 * peer is in the middle of a copy there, and either no segment refers to them or no others are
 * left.
 */
public final class Heap {
  private static final Pattern AVAILABLE = Pattern.compile("MemAvailable: *(\\d+) kB");
  private static final long LARGE_BYTES = 64L << 20;

  private final SharedFile file;
  private final Reservations reservations = new Reservations();
  private final SlotTable<KeyedRange> keys;
  private final Extents free = new Extents();
  private final SequencedSet<Retired> retired = new LinkedHashSet<>();
  private final List<Retired> occupied = new ArrayList<>();
  private final ReferenceQueue<MemorySegment.Scope> unreferenced = new ReferenceQueue<>();
  private long everUsed;

  public Heap() throws VerbsException {
    file = createFile();
    keys = SlotTable.ofKeys(file);
    free.give(HeapLayout.DATA, file.size() - HeapLayout.DATA);
    try {
      file.reserve(0, SharedFile.PAGE);
    } catch (VerbsException e) {
      file.close();
      throw e;
    }
    Raw.putLong(file.address() + HeapLayout.FEATURES, HeapLayout.FINDS_PLACED_SENDS);
  }

  /** Settles for less where address space or file size is limited. */
  private static SharedFile createFile() throws VerbsException {
    for (long size = HeapLayout.MAX_BYTES; ; size /= 4) {
      try {
        return SharedFile.create("proverb-heap", size);
      } catch (VerbsException e) {
        if (e.reason() != Reason.NO_RESOURCES || size <= HeapLayout.MIN_BYTES) {
          throw e;
        }
      }
    }
  }

  public Reservations reservations() {
    return reservations;
  }

  SlotTable<KeyedRange> keys() {
    return keys;
  }

  /** The region or window with this key. */
  public @Nullable KeyedRange grant(int key) {
    KeyedRange found = keys.get(HeapLayout.keySlot(key));
    return found != null && found.key == key ? found : null;
  }

  public SharedFile file() {
    return file;
  }

  public long address() {
    return file.address();
  }

  /** Reserves zeroed pages and returns their offset. */
  public long allocate(long size) throws VerbsException {
    if (size > file.size() || (size >= LARGE_BYTES && size > availableMemory())) {
      throw shortage(size, Math.min(file.size(), availableMemory()), "is all that is available");
    }
    long offset = reserve(size);
    try {
      file.reserve(offset, SharedFile.wholePages(size));
    } catch (VerbsException e) {
      free(offset, size);
      throw e;
    }
    return offset;
  }

  /** The offset of a range for a shared region. Those leave a quarter of the heap to the others. */
  long reserveShared(long size) throws VerbsException {
    long most = (file.size() - HeapLayout.DATA) / 4 * 3;
    if (size > most - reservations.bytes()) {
      throw shortage(size, most, "of addresses is all that a driver shares, and too few are free");
    }
    return reserve(size);
  }

  /** The offset of a range that has no pages. */
  long reserve(long size) throws VerbsException {
    long offset = size > file.size() ? Extents.NONE : takeAddresses(SharedFile.wholePages(size));
    if (offset == Extents.NONE) {
      throw shortage(
          size, file.size(), "of addresses is all that a driver has, and too few are free");
    }
    if (offset < everUsed) {
      // A stale segment or a late peer may have written here since the pages were returned.
      file.discard(offset, SharedFile.wholePages(size));
    }
    everUsed = Math.max(everUsed, offset + size);
    return offset;
  }

  private static VerbsException shortage(long size, long limit, String state) {
    return new VerbsException(
        Reason.NO_RESOURCES,
        "cannot reserve %s of shared memory: %s %s; ask for less or free some memory"
            .formatted(Units.formatSize(size), Units.formatSize(limit), state));
  }

  private static long availableMemory() {
    try (var in = new FileInputStream("/proc/meminfo")) {
      Matcher line = AVAILABLE.matcher(new String(in.readAllBytes(), StandardCharsets.US_ASCII));
      return line.find() ? Long.parseLong(line.group(1)) >> 10 << 20 : Long.MAX_VALUE;
    } catch (IOException e) {
      return Long.MAX_VALUE;
    }
  }

  /** The offset of a free range, with no pages yet, or {@link Extents#NONE}. */
  long takeAddresses(long length) {
    for (Reference<?> next = unreferenced.poll(); next != null; next = unreferenced.poll()) {
      onUnreferenced((Retired) next);
    }
    occupied.removeIf(this::reclaim);
    long offset = free.take(length);
    if (offset == Extents.NONE) {
      reservations.sweep(Integer.MAX_VALUE);
    }
    // No collection has shown that their segments are gone, so those closed longest ago go first.
    while (offset == Extents.NONE && !retired.isEmpty()) {
      onUnreferenced(retired.getFirst());
      offset = free.take(length);
    }
    return offset;
  }

  private void onUnreferenced(Retired range) {
    if (retired.remove(range) && !reclaim(range)) {
      occupied.add(range);
    }
  }

  private boolean reclaim(Retired range) {
    for (InFlightCopy copy : range.copies) {
      if (copy.isInside()) {
        return false;
      }
    }
    long length = SharedFile.wholePages(range.size);
    if (!range.copies.isEmpty()) {
      file.discard(range.offset, length);
    }
    free.give(range.offset, length);
    return true;
  }

  /** Frees a range that no segment refers to, and that no peer writes to. */
  void free(long offset, long size) {
    long length = SharedFile.wholePages(size);
    file.discard(offset, length);
    free.give(offset, length);
  }

  /** Frees a range that no segment refers to, once these copies into it have ended. */
  public void free(long offset, long size, List<InFlightCopy> copies) {
    file.discard(offset, SharedFile.wholePages(size));
    Retired range = new Retired(null, offset, size, copies, unreferenced);
    if (!reclaim(range)) {
      occupied.add(range);
    }
  }

  /** Frees the pages of an exposed range now, and its addresses when that is safe. */
  void retire(MemorySegment memory, List<InFlightCopy> copies) {
    Retired range =
        new Retired(
            memory.scope(), memory.address() - address(), memory.byteSize(), copies, unreferenced);
    file.discard(range.offset, SharedFile.wholePages(range.size));
    retired.add(range);
  }

  public void close() {
    file.discard(0, reservations.sweep(Integer.MAX_VALUE) ? HeapLayout.HOLDERS : file.size());
    file.close();
  }

  private static final class Retired extends WeakReference<MemorySegment.Scope> {
    private final long offset;
    private final long size;
    private final List<InFlightCopy> copies;

    Retired(
        MemorySegment.@Nullable Scope scope,
        long offset,
        long size,
        List<InFlightCopy> copies,
        ReferenceQueue<MemorySegment.Scope> queue) {
      super(scope, queue);
      this.offset = offset;
      this.size = size;
      this.copies = copies;
    }
  }
}
