package io.proverb.shm.queue;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.shm.memory.Copier;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Holders;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.memory.SharedFile;
import io.proverb.shm.ring.Ring;
import io.proverb.shm.ring.RingWriter;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The peer's queue pair, as the initiator sees it in the peer's heap. This does the work of the
 * peer's adapter. Every value read from there is checked before it becomes an address.
 */
final class RemoteQueuePair {
  /** A long copy looks this often whether its key still holds. */
  private static final int CHUNK_BYTES = 256 << 10;

  private final RingWriter writer;
  private final SharedFile file;
  private final long heap;
  private final long heapBytes;
  private final long record;
  private final int number;
  private final int source;
  private final long connected;

  private final boolean findsPlacedSends;
  private long domain;
  private long receives;
  private int receiveMask;
  private int receivePieces;
  private long keySlots;
  private long posted;
  private long consumed;

  RemoteQueuePair(RingWriter writer, SharedFile heap, int number, int source) {
    this.writer = writer;
    file = heap;
    this.heap = heap.address();
    this.heapBytes = heap.size();
    this.number = number;
    this.source = source;
    record = this.heap + HeapLayout.queuePair(number);
    connected = HeapLayout.state(number, source);
    findsPlacedSends =
        (Raw.getLong(this.heap + HeapLayout.FEATURES) & HeapLayout.FINDS_PLACED_SENDS) != 0;
  }

  /** Checks that the peer has connected to this very queue pair, and reads what stays fixed. */
  Outcome attach(long driver, int psn) {
    if (HeapLayout.queuePairSlot(number)
        >= Raw.acquire(heap + HeapLayout.QUEUE_PAIR_SLOTS_IN_USE)) {
      return Outcome.GONE;
    }
    long state = Raw.acquire(record + HeapLayout.QP_STATE);
    if ((int) state != number) {
      return Outcome.GONE;
    }
    if (state != connected
        || Raw.getLong(record + HeapLayout.QP_REMOTE_DRIVER) != driver
        || Raw.getInt(record + HeapLayout.QP_REMOTE_PSN) != psn) {
      return Outcome.NOT_CONNECTED;
    }
    long offset = Raw.getLong(record + HeapLayout.QP_RECEIVES);
    int slots = Raw.getInt(record + HeapLayout.QP_RECEIVE_SLOTS);
    int pieces = Raw.getInt(record + HeapLayout.QP_RECEIVE_PIECES);
    if (slots < 1
        || pieces < 1
        || pieces > ScatterList.MAX_ENTRIES
        || offset % HeapLayout.PIECE_BYTES != 0
        || !Raw.within(offset, (long) slots * pieces * HeapLayout.PIECE_BYTES, heapBytes)) {
      return Outcome.GONE;
    }
    domain = Raw.getLong(record + HeapLayout.QP_DOMAIN);
    receives = heap + offset;
    receiveMask = slots - 1;
    receivePieces = pieces;
    return Outcome.DONE;
  }

  private boolean isGone() {
    return Raw.acquire(record + HeapLayout.QP_STATE) != connected;
  }

  /** Asks the peer to ring when it next posts a receive. */
  void askForReceive() {
    if (!isGone()) {
      Raw.release(record + HeapLayout.QP_RECEIVE_WANTED, 1);
    }
  }

  Outcome send(SendRequest request, int length) {
    if (isGone()) {
      return Outcome.GONE;
    }
    if (consumed == posted) {
      posted = Raw.acquire(record + HeapLayout.QP_POSTED);
      if (consumed == posted) {
        return Outcome.NO_RECEIVE;
      }
    }
    // A message that fits every receive needs no look at the one that it will fill.
    boolean inline =
        length <= Ring.MAX_PAYLOAD && length <= Raw.getInt(record + HeapLayout.QP_SHORTEST_RECEIVE);
    if (!writer.hasRoom(inline ? length : 0)) {
      return findsPlacedSends ? sendPastFullRing(request, length) : Outcome.NO_ROOM;
    }
    Outcome outcome = inline ? Outcome.DONE : place(request, length);
    if (outcome != Outcome.DONE) {
      return outcome;
    }
    int revoked = 0;
    if (request.opcode() == Opcode.SEND_WITH_INVALIDATE) {
      revoked = request.remoteKey();
      if (!invalidate(revoked)) {
        return Outcome.BAD_KEY;
      }
    }
    if (inline && length > 0) {
      copyInline(request);
    }
    consumed++;
    writer.publish(inline ? Ring.INLINE : Ring.PLACED, number, source, length, revoked);
    return Outcome.DONE;
  }

  /**
   * Completes a send whose entry must wait for room. The receive itself says that it was filled, so
   * the peer gets it even if this process dies first.
   */
  private Outcome sendPastFullRing(SendRequest request, int length) {
    Outcome outcome = place(request, length);
    if (outcome != Outcome.DONE) {
      return outcome;
    }
    boolean revokes = request.opcode() == Opcode.SEND_WITH_INVALIDATE;
    int revoked = revokes ? request.remoteKey() : 0;
    if (revokes && !invalidate(revoked)) {
      return Outcome.BAD_KEY;
    }
    writer.enter(number, 0);
    try {
      if (isGone()) {
        return Outcome.GONE;
      }
      Raw.putInt(nextReceive() + HeapLayout.PIECE_KEY, revoked);
      VarHandle.releaseFence();
      Raw.putInt(nextReceive() + HeapLayout.PIECE_LENGTH, ~length);
    } finally {
      writer.leave();
    }
    consumed++;
    writer.announce(Ring.PLACED, number, source, length, revoked);
    return Outcome.DONE;
  }

  private long nextReceive() {
    return receives + (consumed & receiveMask) * receivePieces * HeapLayout.PIECE_BYTES;
  }

  /** Most sends have one or two pieces, for which setting up a loop costs more than copying. */
  private void copyInline(SendRequest request) {
    try {
      long to = copyInline(request, 0, writer.payload());
      if (request.entries() > 1) {
        to = copyInline(request, 1, to);
        for (int i = 2; i < request.entries(); i++) {
          to = copyInline(request, i, to);
        }
      }
    } catch (RuntimeException inaccessibleSegment) {
      writer.abandon();
      throw inaccessibleSegment;
    }
  }

  private static long copyInline(SendRequest request, int piece, long to) {
    int length = request.length(piece);
    MemorySegment.copy(
        request.memory(piece), JAVA_BYTE, request.offset(piece), Raw.ALL, JAVA_BYTE, to, length);
    return to + length;
  }

  private Outcome place(SendRequest request, int length) {
    long piece = nextReceive();
    int done = 0;
    for (int i = 0; i < receivePieces && done < length; i++, piece += HeapLayout.PIECE_BYTES) {
      int part = Math.min(length - done, Raw.getInt(piece + HeapLayout.PIECE_LENGTH));
      if (part <= 0) {
        break;
      }
      long offset = Raw.getLong(piece + HeapLayout.PIECE_OFFSET);
      int key = Raw.getInt(piece + HeapLayout.PIECE_KEY);
      Outcome outcome = access(request, done, part, offset, key, HeapLayout.MAY_RECEIVE);
      if (outcome != Outcome.DONE) {
        return outcome == Outcome.BAD_KEY ? Outcome.BAD_RECEIVE : outcome;
      }
      done += part;
    }
    if (done == length) {
      return Outcome.DONE;
    }
    return isGone() ? Outcome.GONE : Outcome.SHORT_RECEIVE;
  }

  /** The bit that the peer has given this driver among the holders of its regions. */
  int holderBit() {
    int bit = Raw.getInt(record + HeapLayout.QP_HOLDER_BIT);
    return Integer.bitCount(bit) == 1 && bit > 0 ? bit : 0;
  }

  /** Makes this driver a holder of the shared region in which a range lies. */
  Holders join(long offset, int key, long length, int bit) throws VerbsException {
    long grant = grant(key, HeapLayout.MAY_MAP);
    if (grant != 0) {
      if (bit == 0) {
        throw new VerbsException(
            Reason.NO_RESOURCES,
            "at most " + Holders.PEERS + " drivers can map the memory of one protection domain");
      }
      long entry = heap + HeapLayout.key(key);
      long start = Raw.getLong(entry + HeapLayout.KEY_OFFSET);
      long size = Raw.getLong(entry + HeapLayout.KEY_LENGTH);
      Holders holders = new Holders(file, key, start, size);
      if (offset % Long.BYTES == 0
          && start >= HeapLayout.DATA
          && Raw.within(start, size, heapBytes)
          && Raw.within(offset - start, length, size)
          && holds(entry, grant)
          && holders.join(bit)) {
        return holders;
      }
    }
    if (isGone()) {
      throw new VerbsException(Reason.DISCONNECTED, "cannot map memory: the peer disconnected");
    }
    throw new VerbsException(
        Reason.PEER_VIOLATION,
        "the peer has no shared region of %d bytes at %#x under key %#x"
            .formatted(length, offset, key));
  }

  private boolean invalidate(int key) {
    long grant = grant(key, HeapLayout.MAY_INVALIDATE);
    return grant != 0
        && Raw.compareAndSet(heap + HeapLayout.key(key) + HeapLayout.KEY_GRANT, grant, 0);
  }

  /** An RDMA read or write. As on an adapter, one of no bytes needs no key. */
  Outcome transfer(SendRequest request, int length, int right) {
    if (length == 0) {
      return isGone() ? Outcome.GONE : Outcome.DONE;
    }
    return access(request, 0, length, request.remoteAddress(), request.remoteKey(), right);
  }

  /** The key's grant word if it is live, of the right domain and has the right; otherwise 0. */
  private long grant(int key, int right) {
    if (HeapLayout.keySlot(key) >= keySlots) {
      keySlots = Raw.acquire(heap + HeapLayout.KEY_SLOTS_IN_USE);
      if (HeapLayout.keySlot(key) >= keySlots) {
        return 0;
      }
    }
    long entry = heap + HeapLayout.key(key);
    long grant = Raw.acquire(entry + HeapLayout.KEY_GRANT);
    boolean holds =
        (int) (grant >>> 32) == key
            && (grant & right) != 0
            && Raw.getLong(entry + HeapLayout.KEY_DOMAIN) == domain;
    return holds ? grant : 0;
  }

  /** Copies {@code length} bytes of the request, from {@code skip} on, to or from the peer. */
  private Outcome access(
      SendRequest request, int skip, int length, long offset, int key, int right) {
    writer.enter(number, key);
    try {
      long grant = grant(key, right);
      long entry = heap + HeapLayout.key(key);
      if (grant == 0 || !covers(entry, offset, length) || !holds(entry, grant)) {
        return refusal();
      }
      if (length <= CHUNK_BYTES && skip + length <= request.length(0)) {
        copy(request, 0, skip, length, heap + offset, right);
        return holds(entry, grant) ? Outcome.DONE : refusal();
      }
      for (int done = 0; done < length; ) {
        int most = Math.min(length - done, CHUNK_BYTES);
        done += copySome(request, skip + done, most, heap + offset + done, right);
        if (!holds(entry, grant)) {
          return refusal();
        }
      }
      return Outcome.DONE;
    } finally {
      writer.leave();
    }
  }

  private boolean covers(long entry, long offset, int length) {
    long start = offset - Raw.getLong(entry + HeapLayout.KEY_OFFSET);
    return Raw.within(offset, length, heapBytes)
        && Raw.within(start, length, Raw.getLong(entry + HeapLayout.KEY_LENGTH));
  }

  /** Whether the queue pair and the key outlasted all that was read before. */
  private boolean holds(long entry, long grant) {
    VarHandle.acquireFence();
    return !isGone() && Raw.acquire(entry + HeapLayout.KEY_GRANT) == grant;
  }

  private Outcome refusal() {
    return isGone() ? Outcome.GONE : Outcome.BAD_KEY;
  }

  /** Copies from within one piece of the request, and returns how much. */
  private static int copySome(SendRequest request, int position, int most, long remote, int right) {
    int piece = 0;
    int start = position;
    while (start >= request.length(piece)) {
      start -= request.length(piece++);
    }
    int length = Math.min(most, request.length(piece) - start);
    copy(request, piece, start, length, remote, right);
    return length;
  }

  private static void copy(
      SendRequest request, int piece, int start, int length, long remote, int right) {
    long local = request.offset(piece) + start;
    if (right == HeapLayout.MAY_READ) {
      Copier.fromPeer(remote, request.memory(piece), local, length);
    } else {
      Copier.toPeer(request.memory(piece), local, remote, length);
    }
  }
}
