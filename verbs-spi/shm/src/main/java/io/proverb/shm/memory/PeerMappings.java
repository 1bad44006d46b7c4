package io.proverb.shm.memory;

import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The peers' shared regions that one driver has mapped. */
public final class PeerMappings {
  /** The driver that owns a region. */
  public interface Peer {
    long peer();

    /** Its heap, once that is mapped. */
    @Nullable SharedFile peerHeap();

    /** Whether it has closed or died. */
    boolean isPeerGone();
  }

  private record Name(long peer, int key) {}

  private final Map<Name, Integer> counts = new HashMap<>();
  private final Set<Mapping> open = new HashSet<>();

  /** Takes over a region that {@code bit} has joined. A driver has one bit for all its mappings. */
  public SharedMemory add(Peer peer, int key, Holders holders, int bit, long offset, long length) {
    Mapping mapping = new Mapping(peer, new Name(peer.peer(), key), holders, bit, offset, length);
    counts.merge(mapping.name, 1, Integer::sum);
    open.add(mapping);
    return mapping;
  }

  public void close() {
    List.copyOf(open).forEach(Mapping::close);
  }

  private final class Mapping implements SharedMemory {
    private final Peer peer;
    private final Name name;
    private final Holders holders;
    private final int bit;
    private final SharedFile heap;
    private final MemorySegment memory;
    private final SharedRange range;

    Mapping(Peer peer, Name name, Holders holders, int bit, long offset, long length) {
      this.peer = peer;
      this.name = name;
      this.holders = holders;
      this.bit = bit;
      heap = Objects.requireNonNull(peer.peerHeap());
      heap.retain();
      memory = heap.expose(offset, length);
      range = new SharedRange(heap, memory);
    }

    @Override
    public MemorySegment memory() {
      return memory;
    }

    @Override
    public void commit(long offset, long length) throws VerbsException {
      range.commit(offset, length);
    }

    @Override
    public void discard(long offset, long length) {
      range.discard(offset, length);
    }

    @Override
    public void await(long offset, int expected, long timeoutNs) {
      range.await(offset, expected, timeoutNs);
    }

    @Override
    public void wake(long offset) {
      range.wake(offset);
    }

    @Override
    public void close() {
      if (!range.close()) {
        return;
      }
      open.remove(this);
      if (counts.computeIfPresent(name, (_, count) -> count == 1 ? null : count - 1) == null) {
        holders.leave(peer.isPeerGone() ? bit | Holders.OWNER : bit);
      }
      heap.close();
    }
  }
}
