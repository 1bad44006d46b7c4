package io.proverb.iwarp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.ScatterList;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One entry of a send or receive queue: the copy of a request, and how far it has come. */
final class Work {
  long id;
  Opcode opcode = Opcode.RECEIVE;
  boolean signalled;
  boolean solicited;
  long remoteAddress;
  int remoteKey;
  long length;

  /** Bytes that have been sent or placed. */
  int done;

  /** The sequence number of a Read Request. */
  int msn;

  /** Whether a read still waits for the end of its response. */
  boolean unanswered;

  /** How it completes if the queue pair fails first. */
  CompletionStatus failure = CompletionStatus.FLUSHED;

  private final @Nullable Region[] regions;
  private final long[] offsets;
  private final int[] lengths;
  private int pieces;
  private boolean foreign;
  private @Nullable MemorySegment inline;

  Work(int maxPieces) {
    regions = new Region[maxPieces];
    offsets = new long[maxPieces];
    lengths = new int[maxPieces];
  }

  /** A ring with room for {@code depth} entries, whose size is a power of two. */
  static Work[] ring(int depth, int maxPieces) {
    int size = Integer.highestOneBit(Math.max(1, 2 * depth - 1));
    return Stream.generate(() -> new Work(maxPieces)).limit(size).toArray(Work[]::new);
  }

  /** Takes a request's id and its pieces of registered memory. */
  void load(ScatterList request, IwarpDomain domain) {
    start(request);
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) == 0) {
        continue;
      }
      if (request.region(i) instanceof Region region && region.domain.equals(domain)) {
        regions[pieces] = region;
        offsets[pieces] = request.offset(i);
        lengths[pieces++] = request.length(i);
      } else {
        foreign = true;
      }
    }
  }

  /** Takes a request's id, and copies its data to {@code offset} in {@code store}. */
  void loadInline(ScatterList request, MemorySegment store, long offset) {
    start(request);
    inline = store;
    offsets[0] = offset;
    long end = offset;
    for (int i = 0; i < request.entries(); i++) {
      MemorySegment.copy(
          request.memory(i),
          JAVA_BYTE,
          request.offset(i),
          store,
          JAVA_BYTE,
          end,
          request.length(i));
      end += request.length(i);
    }
  }

  private void start(ScatterList request) {
    if (request.entries() > regions.length) {
      throw new IllegalArgumentException(
          "the request has %d pieces, and the queue pair takes %d"
              .formatted(request.entries(), regions.length));
    }
    id = request.id();
    length = request.totalLength();
    done = 0;
    pieces = 0;
    foreign = false;
    inline = null;
    failure = CompletionStatus.FLUSHED;
  }

  /** Fails unless all of the memory is, at this moment, registered in the queue pair's domain. */
  void checkMemory() throws Fault {
    boolean usable = !foreign;
    for (int i = 0; i < pieces; i++) {
      usable &= region(i).isValid();
    }
    if (!usable) {
      throw fail(CompletionStatus.LOCAL_PROTECTION);
    }
  }

  /** Blames this request for a failure that is not the peer's. */
  Fault fail(CompletionStatus status) {
    failure = status;
    return new Fault(TerminateCode.LOCAL_FAILURE, status.description());
  }

  /** Copies the next {@code count} bytes out of the request's memory. */
  void gather(MemorySegment to, long offset, int count) {
    if (inline != null) {
      MemorySegment.copy(inline, JAVA_BYTE, offsets[0] + done, to, JAVA_BYTE, offset, count);
      done += count;
    } else {
      copy(to, offset, count, false);
    }
  }

  /** Copies the next {@code count} bytes into the request's memory. */
  void scatter(MemorySegment from, long offset, int count) {
    copy(from, offset, count, true);
  }

  private void copy(MemorySegment other, long offset, int count, boolean inward) {
    if (pieces == 1) {
      copyPiece(0, done, other, offset, count, inward);
    } else {
      copyPieces(other, offset, count, inward);
    }
    done += count;
  }

  private void copyPieces(MemorySegment other, long offset, int count, boolean inward) {
    int skip = done;
    for (int i = 0, copied = 0; copied < count; i++) {
      int part = Math.min(count - copied, lengths[i] - skip);
      if (part > 0) {
        copyPiece(i, skip, other, offset + copied, part, inward);
        copied += part;
      }
      skip = Math.max(0, skip - lengths[i]);
    }
  }

  private void copyPiece(
      int piece, int skip, MemorySegment other, long offset, int count, boolean inward) {
    MemorySegment own = region(piece).memory();
    long start = offsets[piece] + skip;
    if (inward) {
      MemorySegment.copy(other, JAVA_BYTE, offset, own, JAVA_BYTE, start, count);
    } else {
      MemorySegment.copy(own, JAVA_BYTE, start, other, JAVA_BYTE, offset, count);
    }
  }

  /** The place of the next {@code count} bytes as one buffer, if the request has one piece. */
  @Nullable ByteBuffer view(int count) {
    return pieces == 1 ? region(0).view(offsets[0] + done, count) : null;
  }

  /** The STag to which the response to a read is addressed. */
  int sinkStag() {
    return pieces == 0 ? Fpdu.NO_STAG : region(0).remoteKey();
  }

  /** The tagged offset at which that response starts. */
  long sinkOffset() {
    return pieces == 0 ? 0 : region(0).address() + offsets[0];
  }

  private Region region(int piece) {
    return Objects.requireNonNull(regions[piece]);
  }
}
