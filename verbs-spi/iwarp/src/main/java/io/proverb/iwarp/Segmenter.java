package io.proverb.iwarp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of DDP and RDMAP: cuts requests and Read Responses into FPDUs. The two take
 * turns message by message, as siw does not let two tagged messages interleave.
 */
final class Segmenter {
  private static final int MAX_OVERHEAD =
      Fpdu.UNTAGGED_HEADER + Fpdu.READ_REQUEST_BODY + Fpdu.CRC_BYTES;
  private static final int NO_ROOM = -1;

  private final IwarpDomain domain;
  private final SendQueue sends;
  private final InboundReads inboundReads;
  private final @Nullable CRC32C crc;
  private final int ord;
  private int maxPayload;
  private Rtr emptyMessage;
  private int sendMsn = 1;
  private int readMsn = 1;
  private boolean midMessage;
  private boolean responding;

  Segmenter(IwarpDomain domain, SendQueue sends, InboundReads inboundReads, Agreement agreed) {
    this.domain = domain;
    this.sends = sends;
    this.inboundReads = inboundReads;
    crc = agreed.crc() ? new CRC32C() : null;
    ord = agreed.ord();
    limitSegments(agreed.maxUlpdu());
    emptyMessage = agreed.initiator() ? agreed.rtr() : Rtr.NONE;
  }

  void limitSegments(int maxUlpdu) {
    maxPayload = (maxUlpdu + Fpdu.LENGTH_BYTES - Fpdu.UNTAGGED_HEADER) & ~3;
  }

  /** Queues a zero-length write, which the peer's application never sees. */
  void nudge() {
    if (emptyMessage == Rtr.NONE) {
      emptyMessage = Rtr.WRITE;
    }
  }

  boolean hasWork() {
    return emptyMessage != Rtr.NONE || inboundReads.oldest() != null || nextRequest() != null;
  }

  /**
   * Fills an empty chunk with as many whole FPDUs as are ready and belong in one write.
   *
   * @throws Fault only with the chunk still empty, so that all before the faulty request goes out
   */
  void fill(Chunk chunk) throws Fault {
    try {
      boolean more = true;
      while (more && chunk.bytes().remaining() >= MAX_OVERHEAD) {
        more = putNext(chunk);
      }
    } catch (Fault fault) {
      if (chunk.bytes().position() == 0) {
        throw fault;
      }
    }
  }

  private boolean putNext(Chunk chunk) throws Fault {
    Work request = nextRequest();
    InboundReads.Response response = inboundReads.oldest();
    if (!midMessage) {
      if (emptyMessage != Rtr.NONE) {
        putEmptyMessage(chunk.bytes());
        return true;
      }
      responding = response != null && (request == null || !responding);
    }
    return responding
        ? response != null && putResponse(chunk, response)
        : request != null && putRequest(chunk, request);
  }

  /** The next request, unless it is a read that must wait for an earlier one. */
  private @Nullable Work nextRequest() {
    Work work = sends.next();
    boolean held =
        work != null && work.opcode == Opcode.READ && ord > 0 && sends.openReads.size() >= ord;
    return held ? null : work;
  }

  private void putEmptyMessage(ByteBuffer out) {
    int start = out.position();
    switch (emptyMessage) {
      case READ -> {
        Work read = new Work(0);
        read.remoteKey = Fpdu.NO_STAG;
        putReadRequest(out, read);
      }
      case SEND -> Fpdu.putUntagged(out, Fpdu.SEND, true, 0, sendMsn++, 0, 0);
      default -> Fpdu.putTagged(out, Fpdu.WRITE, true, Fpdu.NO_STAG, Fpdu.TAKES_LONG_FRAMES, 0);
    }
    Fpdu.putTrailer(out, start, crc);
    emptyMessage = Rtr.NONE;
  }

  private boolean putRequest(Chunk chunk, Work work) throws Fault {
    work.checkMemory();
    if (work.length > IwarpDevice.LIMITS.messageBytes()) {
      throw work.fail(CompletionStatus.LOCAL_LENGTH);
    }
    ByteBuffer out = chunk.bytes();
    int start = out.position();
    if (work.opcode == Opcode.READ) {
      if (ord == 0) {
        work.failure = CompletionStatus.REMOTE_INVALID_REQUEST;
        throw new Fault(
            TerminateCode.LOCAL_FAILURE, "an RDMA read, with an agreed read depth of 0");
      }
      putReadRequest(out, work);
      Fpdu.putTrailer(out, start, crc);
    } else if (work.opcode != Opcode.BIND) {
      int payload = payloadThatFits(out, work.length - work.done);
      if (payload == NO_ROOM) {
        return false;
      }
      midMessage = work.done + payload < work.length;
      putDataHeader(out, work, payload);
      work.gather(chunk.memory(), out.position(), payload);
      Fpdu.putTrailer(out.position(out.position() + payload), start, crc);
    }
    if (!midMessage) {
      sends.onSegmented();
    }
    return true;
  }

  private void putDataHeader(ByteBuffer out, Work work, int payload) {
    boolean last = !midMessage;
    if (work.opcode == Opcode.WRITE) {
      Fpdu.putTagged(
          out, Fpdu.WRITE, last, work.remoteKey, work.remoteAddress + work.done, payload);
      return;
    }
    int opcode;
    if (work.opcode == Opcode.SEND_WITH_INVALIDATE) {
      opcode = work.solicited ? Fpdu.SEND_SOLICITED_INVALIDATE : Fpdu.SEND_INVALIDATE;
    } else {
      opcode = work.solicited ? Fpdu.SEND_SOLICITED : Fpdu.SEND;
    }
    Fpdu.putUntagged(out, opcode, last, work.remoteKey, sendMsn, work.done, payload);
    if (last) {
      sendMsn++;
    }
  }

  private void putReadRequest(ByteBuffer out, Work read) {
    read.msn = readMsn++;
    Fpdu.putUntagged(out, Fpdu.READ_REQUEST, true, 0, read.msn, 0, Fpdu.READ_REQUEST_BODY);
    out.putInt(read.sinkStag()).putLong(read.sinkOffset()).putInt((int) read.length);
    out.putInt(read.remoteKey).putLong(read.remoteAddress);
    sends.openReads.addLast(read);
  }

  private boolean putResponse(Chunk chunk, InboundReads.Response response) throws Fault {
    ByteBuffer out = chunk.bytes();
    int start = out.position();
    int payload = payloadThatFits(out, response.left);
    if (payload == NO_ROOM) {
      return false;
    }
    if (payload > 0) {
      // Checked again, as the grant may have been revoked since the request arrived.
      Region source =
          domain.checkRead(response.sourceStag, response.sourceOffset, payload).region();
      long offset = response.sourceOffset - source.address();
      MemorySegment.copy(
          source.memory(),
          JAVA_BYTE,
          offset,
          chunk.memory(),
          JAVA_BYTE,
          (long) start + Fpdu.TAGGED_HEADER,
          payload);
    }
    midMessage = payload < response.left;
    Fpdu.putTagged(
        out, Fpdu.READ_RESPONSE, !midMessage, response.sinkStag, response.sinkOffset, payload);
    Fpdu.putTrailer(out.position(out.position() + payload), start, crc);
    response.sinkOffset += payload;
    response.sourceOffset += payload;
    response.left -= payload;
    if (!midMessage) {
      inboundReads.removeOldest();
    }
    return true;
  }

  /** The payload of the next segment, or {@link #NO_ROOM} if that must start a new write. */
  private int payloadThatFits(ByteBuffer out, long left) {
    int payload = (int) Math.min(left, maxPayload);
    int size = Fpdu.UNTAGGED_HEADER + payload + Fpdu.trailerBytes(payload);
    if (size > out.remaining()) {
      return NO_ROOM;
    }
    // siw reports a false CRC error if TCP cuts between the padding and the CRC. TCP cuts at whole
    // words, so it is enough to keep each padded FPDU inside the first TCP segment of a write.
    if (crc != null && (payload & 3) != 0 && out.position() + size > Fpdu.ONE_TCP_SEGMENT) {
      return size > Fpdu.ONE_TCP_SEGMENT ? payload & ~3 : NO_ROOM;
    }
    return payload;
  }
}
