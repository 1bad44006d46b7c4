package io.proverb.shm.queue;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.InFlightCopy;
import io.proverb.shm.memory.KeyedRange;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.memory.Region;
import io.proverb.shm.memory.Window;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's receive queue. Its pieces are listed in the heap, where the peer can fill them.
 */
final class ReceiveQueue {
  // What only this end knows of a receive. The address is 0 unless it is one piece of open memory.
  private static final int ID = 0;
  private static final int CAPACITY = 1;
  private static final int ADDRESS = 2;
  private static final int SLOT_WORDS = 3;

  private final ShmQueuePair owner;
  private final ShmDomain domain;
  private final ShmCompletionQueue completions;
  private final long heap;
  private final int depth;
  private final int pieces;
  private final int mask;
  private final long listOffset;
  private final long[] slots;

  private long record;
  private long posted;
  private long consumed;
  private long retired;
  private int shortest = Integer.MAX_VALUE;
  private boolean flushing;

  ReceiveQueue(
      ShmQueuePair owner, ShmDomain domain, ShmCompletionQueue completions, QueueCapacity capacity)
      throws VerbsException {
    this.owner = owner;
    this.domain = domain;
    this.completions = completions;
    heap = domain.device().heap().address();
    depth = capacity.receiveDepth();
    pieces = capacity.scatterEntries();
    mask = Integer.highestOneBit(Math.max(2 * depth - 1, 1)) - 1;
    slots = new long[(mask + 1) * SLOT_WORDS];
    listOffset = domain.device().heap().allocate(listBytes());
  }

  private long listBytes() {
    return (mask + 1L) * pieces * HeapLayout.PIECE_BYTES;
  }

  /** Fills in this queue's part of the queue pair's record. */
  void describe(long record) {
    this.record = record;
    Raw.putLong(record + HeapLayout.QP_RECEIVES, listOffset);
    Raw.putInt(record + HeapLayout.QP_RECEIVE_SLOTS, mask + 1);
    Raw.putInt(record + HeapLayout.QP_RECEIVE_PIECES, pieces);
    Raw.putInt(record + HeapLayout.QP_SHORTEST_RECEIVE, shortest);
    Raw.putLong(record + HeapLayout.QP_POSTED, 0);
    Raw.putLong(record + HeapLayout.QP_RECEIVE_WANTED, 0);
  }

  private int slot(long sequence) {
    return ((int) sequence & mask) * SLOT_WORDS;
  }

  private long firstPiece(long sequence) {
    return heap + listOffset + (sequence & mask) * pieces * HeapLayout.PIECE_BYTES;
  }

  void post(ReceiveRequest first) {
    try {
      add(first);
      for (ReceiveRequest request = first.next(); request != null; request = request.next()) {
        add(request);
      }
    } finally {
      if (flushing) {
        flush();
      } else {
        announce();
      }
    }
  }

  private void announce() {
    Raw.release(record + HeapLayout.QP_POSTED, posted);
    // With no fence this can miss a request that is just being made; the peer's timer covers that.
    if (Raw.getLong(record + HeapLayout.QP_RECEIVE_WANTED) != 0) {
      Raw.putLong(record + HeapLayout.QP_RECEIVE_WANTED, 0);
      PeerChannel channel = owner.channel();
      if (channel != null) {
        channel.writer().wakeReader();
      }
    }
  }

  private void add(ReceiveRequest request) {
    if (posted - retired >= depth) {
      throw new IllegalStateException(
          "the receive queue is full: all " + depth + " entries are in use");
    }
    if (request.entries() > pieces) {
      throw new IllegalArgumentException(
          "a receive may have " + pieces + " pieces, not " + request.entries());
    }
    long piece = firstPiece(posted);
    long address = 0;
    if (request.entries() == 1) {
      address = list(piece, request, 0);
      endList(piece, 1);
    } else {
      listAll(piece, request);
    }
    long capacity = request.totalLength();
    if (capacity < shortest) {
      setShortest((int) capacity);
    }
    int slot = slot(posted++);
    slots[slot + ID] = request.id();
    slots[slot + CAPACITY] = capacity;
    slots[slot + ADDRESS] = address;
  }

  private void listAll(long first, ReceiveRequest request) {
    int listed = 0;
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) > 0) {
        list(first + (long) listed++ * HeapLayout.PIECE_BYTES, request, i);
      }
    }
    endList(first, listed);
  }

  private void endList(long first, int listed) {
    if (listed < pieces) {
      Raw.putInt(first + (long) listed * HeapLayout.PIECE_BYTES + HeapLayout.PIECE_LENGTH, 0);
    }
  }

  /** Lists one piece. Returns its address, or 0 if it is not this domain's open memory. */
  private long list(long piece, ReceiveRequest request, int entry) {
    Raw.putInt(piece + HeapLayout.PIECE_LENGTH, request.length(entry));
    if (request.region(entry) instanceof Region region && region.serves(domain)) {
      long offset = region.offset + request.offset(entry);
      Raw.putLong(piece + HeapLayout.PIECE_OFFSET, offset);
      Raw.putInt(piece + HeapLayout.PIECE_KEY, region.key);
      return heap + offset;
    }
    Raw.putInt(piece + HeapLayout.PIECE_KEY, 0);
    setShortest(0);
    return 0;
  }

  /** At 0, the peer looks at every receive before it sends, and so finds a bad one. */
  private void setShortest(int length) {
    shortest = length;
    Raw.putInt(record + HeapLayout.QP_SHORTEST_RECEIVE, length);
  }

  /** Sends receives that may lie in a closed region down the path that checks. */
  void onClosed(Region region) {
    for (long sequence = consumed; sequence < posted; sequence++) {
      long address = slots[slot(sequence) + ADDRESS];
      if (address == 0 || Raw.within(address - heap - region.offset, 1, region.length)) {
        slots[slot(sequence) + ADDRESS] = 0;
        setShortest(0);
      }
    }
  }

  /**
   * Completes the next receive with a peer's send.
   *
   * @param payload where its bytes are, or 0 if the peer has placed them
   * @param revoked the key of the window that it revoked, or 0
   */
  void deliver(long payload, int length, int revoked) {
    if (flushing) {
      return;
    }
    if (consumed == posted
        || length > slots[slot(consumed) + CAPACITY]
        || (revoked != 0 && !confirmRevoked(revoked))) {
      refuse(null, Reason.PEER_VIOLATION, "the peer announced a send that breaks the rules");
    } else if (payload != 0 && !fill(payload, length)) {
      refuse(
          CompletionStatus.LOCAL_PROTECTION,
          Reason.DEVICE_FAILURE,
          "a receive's memory was closed");
    } else {
      finish(CompletionStatus.SUCCESS, length, revoked);
    }
  }

  /** The window may have been closed since the peer revoked it. */
  private boolean confirmRevoked(int key) {
    KeyedRange grant = domain.device().heap().grant(key);
    if (grant instanceof Window && grant.serves(domain)) {
      grant.revoke();
      return true;
    }
    return grant == null && HeapLayout.isWindow(key);
  }

  private boolean fill(long payload, int length) {
    long address = slots[slot(consumed) + ADDRESS];
    if (address == 0) {
      return scatter(payload, length);
    }
    MemorySegment.copy(Raw.ALL, JAVA_BYTE, payload, Raw.ALL, JAVA_BYTE, address, length);
    return true;
  }

  /** The list is in shared memory, so each piece is checked against its region again. */
  private boolean scatter(long payload, int length) {
    long piece = firstPiece(consumed);
    int done = 0;
    for (int i = 0; i < pieces && done < length; i++, piece += HeapLayout.PIECE_BYTES) {
      long offset = Raw.getLong(piece + HeapLayout.PIECE_OFFSET);
      int part = Math.min(length - done, Raw.getInt(piece + HeapLayout.PIECE_LENGTH));
      KeyedRange region = domain.device().heap().grant(Raw.getInt(piece + HeapLayout.PIECE_KEY));
      if (region == null
          || !region.serves(domain)
          || !Raw.within(offset - region.offset, part, region.length)) {
        return false;
      }
      MemorySegment.copy(
          Raw.ALL, JAVA_BYTE, payload + done, Raw.ALL, JAVA_BYTE, heap + offset, part);
      done += part;
    }
    return done == length;
  }

  /** Ends the connection, and blames the next receive if a status is given. */
  void refuse(@Nullable CompletionStatus status, Reason reason, String cause) {
    if (status != null && !flushing && consumed < posted) {
      finish(status, 0, 0);
    }
    flushing = true;
    owner.end(new VerbsException(reason, cause));
  }

  private void finish(CompletionStatus status, int length, int revoked) {
    long id = slots[slot(consumed++) + ID];
    if (completions.handOver(id, status, length, revoked)) {
      retired++;
    } else {
      completions.add(id, status, Opcode.RECEIVE, length, owner.number(), revoked);
    }
  }

  /** One receive's completion was polled. */
  void retire() {
    retired++;
  }

  /** Takes the sends that the peer has placed, and has had no room in the ring to announce. */
  void takePlaced() {
    while (!flushing && consumed < posted) {
      int length = ~Raw.getInt(firstPiece(consumed) + HeapLayout.PIECE_LENGTH);
      if (length < 0) {
        return;
      }
      VarHandle.acquireFence();
      deliver(0, length, Raw.getInt(firstPiece(consumed) + HeapLayout.PIECE_KEY));
    }
  }

  void flush() {
    flushing = true;
    while (consumed < posted) {
      finish(CompletionStatus.FLUSHED, 0, 0);
    }
  }

  /** A peer that still reads the list finds the queue pair gone before it uses what it read. */
  void free(List<InFlightCopy> copies) {
    domain.device().heap().free(listOffset, listBytes(), copies);
  }
}
