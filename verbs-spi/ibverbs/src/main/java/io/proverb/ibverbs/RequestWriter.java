package io.proverb.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Turns requests into the linked C structs that one post takes. A driver's queue pairs share it.
 */
final class RequestWriter {
  /** Requests for each ring of the doorbell. A longer chain takes several. */
  static final int BATCH = 32;

  /** Beyond this, copying costs more than it saves. */
  static final int MAX_INLINE_BYTES = 512;

  private static final int INLINE_ALIGNMENT = 64;

  @SuppressWarnings("MustBeClosedChecker") // Closed with the driver.
  private final Arena arena = Arena.ofShared();

  private final long sends = Field.SEND_WR.allocate(arena, BATCH);
  private final long receives = Field.RECV_WR.allocate(arena, BATCH);
  private final long pieces = Field.SGE.allocate(arena, BATCH * ScatterList.MAX_ENTRIES);
  private final long refused = Memory.variable(arena);
  private final MemorySegment inline =
      arena.allocate((long) BATCH * MAX_INLINE_BYTES, INLINE_ALIGNMENT);
  private @Nullable CompletionStatus fault;

  /** Writes a send as number {@code index} of the batch, and records it in {@code queue}. */
  void write(
      int index, SendRequest request, IbvQueuePair queuePair, WorkQueue queue, long idPrefix) {
    long wr = Field.SEND_WR.element(sends, index);
    Opcode opcode = request.opcode();
    int count = 0;
    fault = null;
    if (opcode == Opcode.BIND) {
      Resource.open(IbvWindow.class, request.window()).writeBind(wr, queuePair);
    } else if (request.isInline()) {
      count = writeInline(index, request);
    } else {
      count = writePieces(index, request, queuePair.domain(), opcode == Opcode.READ);
    }
    int flags =
        (WorkQueue.isReportedByDevice(opcode, request.isSignalled()) ? C.IBV_SEND_SIGNALED : 0)
            | (request.isSolicited() ? C.IBV_SEND_SOLICITED : 0)
            | (request.isInline() ? C.IBV_SEND_INLINE : 0);
    int number = queue.add(request.id(), opcode, request.isSignalled(), fault);
    Field.SEND_WR_ID.set(wr, idPrefix | Integer.toUnsignedLong(number));
    Field.SEND_WR_NEXT.set(wr, Field.SEND_WR.element(sends, index + 1));
    Field.SEND_WR_SGES.set(wr, piece(index, 0));
    Field.SEND_WR_SGE_COUNT.set(wr, count);
    Field.SEND_WR_OPCODE.set(wr, codeOf(opcode));
    Field.SEND_WR_FLAGS.set(wr, flags);
    Field.SEND_WR_INVALIDATE_RKEY.set(
        wr, opcode == Opcode.SEND_WITH_INVALIDATE ? request.remoteKey() : 0);
    Field.SEND_WR_REMOTE_ADDRESS.set(wr, request.remoteAddress());
    Field.SEND_WR_RKEY.set(
        wr, request.remoteKey()); // also where siw looks for the key to invalidate
  }

  /** Writes a receive as number {@code index} of the batch, and records it in {@code queue}. */
  void write(int index, ReceiveRequest request, IbvDomain domain, WorkQueue queue, long idPrefix) {
    long wr = Field.RECV_WR.element(receives, index);
    fault = null;
    Field.RECV_WR_SGE_COUNT.set(wr, writePieces(index, request, domain, false));
    int number = queue.add(request.id(), Opcode.RECEIVE, true, fault);
    Field.RECV_WR_ID.set(wr, idPrefix | Integer.toUnsignedLong(number));
    Field.RECV_WR_NEXT.set(wr, Field.RECV_WR.element(receives, index + 1));
    Field.RECV_WR_SGES.set(wr, piece(index, 0));
  }

  /** Posts the first {@code count} sends. Returns 0 or an error number. */
  int postSends(MemorySegment function, long qp, int count) {
    Field.SEND_WR_NEXT.set(Field.SEND_WR.element(sends, count - 1), 0);
    return Call.quick(function, qp, sends, refused);
  }

  /** Posts the first {@code count} receives. Returns 0 or an error number. */
  int postReceives(MemorySegment function, long qp, int count) {
    Field.RECV_WR_NEXT.set(Field.RECV_WR.element(receives, count - 1), 0);
    return Call.quick(function, qp, receives, refused);
  }

  /**
   * The library reads inline data with no check, so it gets a copy that nobody can free or move.
   */
  private int writeInline(int index, SendRequest request) {
    long start = (long) index * MAX_INLINE_BYTES;
    int length = 0;
    for (int i = 0; i < request.entries(); i++) {
      MemorySegment.copy(
          request.memory(i),
          JAVA_BYTE,
          request.offset(i),
          inline,
          JAVA_BYTE,
          start + length,
          request.length(i));
      length += request.length(i);
    }
    writePiece(piece(index, 0), inline.address() + start, length, 0);
    return 1;
  }

  private int writePieces(int index, ScatterList request, IbvDomain domain, boolean isRead) {
    int count = 0;
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) == 0) {
        continue; // to some adapters, zero means 2 GiB
      }
      if (!(request.region(i) instanceof IbvRegion region)) {
        throw new IllegalArgumentException(
            "the request's memory does not come from the ibverbs provider");
      }
      long piece = piece(index, count++);
      if (!region.isIn(domain)) {
        writeFaultyPiece(piece, request.length(i), CompletionStatus.LOCAL_PROTECTION);
        continue;
      }
      try {
        int key = isRead ? region.readTargetKey() : region.localKey();
        writePiece(piece, region.address() + request.offset(i), request.length(i), key);
      } catch (VerbsException cannotPin) {
        writeFaultyPiece(piece, request.length(i), CompletionStatus.LOCAL_PROTECTION);
      }
    }
    if (count == 0 && domain.device().linkType() == LinkType.IWARP) {
      writePiece(piece(index, count++), 0, 0, 0); // siw takes no empty list
    }
    return count;
  }

  /** No region covers address 0, so the device fails this request, in its turn. */
  private void writeFaultyPiece(long piece, int length, CompletionStatus reason) {
    writePiece(piece, 0, length, 0);
    fault = reason;
  }

  private static void writePiece(long piece, long address, int length, int key) {
    Field.SGE_ADDRESS.set(piece, address);
    Field.SGE_LENGTH.set(piece, length);
    Field.SGE_LKEY.set(piece, key);
  }

  private long piece(int index, int entry) {
    return Field.SGE.element(pieces, index * ScatterList.MAX_ENTRIES + entry);
  }

  private static int codeOf(Opcode opcode) {
    return switch (opcode) {
      case SEND -> C.IBV_WR_SEND;
      case SEND_WITH_INVALIDATE -> C.IBV_WR_SEND_WITH_INV;
      case WRITE -> C.IBV_WR_RDMA_WRITE;
      case READ -> C.IBV_WR_RDMA_READ;
      case BIND -> C.IBV_WR_BIND_MW;
      case RECEIVE -> throw new AssertionError("a send request never receives");
    };
  }

  void close() {
    arena.close();
  }
}
