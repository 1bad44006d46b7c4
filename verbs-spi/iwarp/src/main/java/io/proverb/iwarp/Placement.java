package io.proverb.iwarp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.verbs.CompletionStatus;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of DDP and RDMAP. It checks each segment's header before any of its payload is
 * placed, and checks the memory again for every piece, since it may be closed half-way.
 */
final class Placement implements FpduParser.Sink {
  private final IwarpDomain domain;
  private final SendQueue sends;
  private final ReceiveQueue receives;
  private final InboundReads inboundReads;

  /** The current segment's header, followed by the body of a Read Request or Terminate. */
  private final Chunk control =
      Chunk.of(MemorySegment.ofArray(new byte[Fpdu.UNTAGGED_HEADER + Terminate.MAX_BODY]));

  private final ByteBuffer header = control.bytes();

  /** How much of {@link #control} is filled; 0 between segments. */
  private int controlBytes;

  private int opcode;
  private boolean last;
  private int payloadBytes;

  /** The receive or read that the segment fills. */
  private @Nullable Work target;

  /** Where the next byte of an RDMA write goes. */
  private long writeOffset;

  private int sendMsn = 1;
  private int readMsn = 1;
  private boolean sendIsRtr;
  private boolean heardPeer;
  private boolean peerTakesLongFrames;

  Placement(
      IwarpDomain domain,
      SendQueue sends,
      ReceiveQueue receives,
      InboundReads inboundReads,
      Agreement agreed) {
    this.domain = domain;
    this.sends = sends;
    this.receives = receives;
    this.inboundReads = inboundReads;
    sendIsRtr = !agreed.initiator() && agreed.rtr() == Rtr.SEND;
  }

  /** Whether a whole, valid FPDU has arrived. */
  boolean heardPeer() {
    return heardPeer;
  }

  /** Whether the peer has said that a frame may be longer than a TCP segment. */
  boolean peerTakesLongFrames() {
    return peerTakesLongFrames;
  }

  /** The headers of the segment in hand, for a Terminate to quote. Empty between segments. */
  ByteBuffer offender() {
    boolean wholeRead =
        opcode == Fpdu.READ_REQUEST
            && controlBytes == Fpdu.UNTAGGED_HEADER + Fpdu.READ_REQUEST_BODY;
    return header.slice(0, wholeRead ? controlBytes : Math.min(controlBytes, Fpdu.UNTAGGED_HEADER));
  }

  @Override
  public void onHeader(ByteBuffer bytes, int start, int payloadBytes) throws Fault {
    int ddp = bytes.get(start + Fpdu.DDP_CONTROL);
    int rdmap = bytes.get(start + Fpdu.RDMAP_CONTROL);
    boolean tagged = (ddp & Fpdu.TAGGED) != 0;
    controlBytes = Fpdu.headerBytes(ddp);
    header.put(0, bytes, start, controlBytes);
    opcode = rdmap & Fpdu.OPCODE_MASK;
    last = (ddp & Fpdu.LAST) != 0;
    this.payloadBytes = payloadBytes;
    target = null;
    if ((ddp & Fpdu.DDP_VERSION_MASK) != Fpdu.DDP_VERSION) {
      throw new Fault(
          tagged ? TerminateCode.BAD_TAGGED_VERSION : TerminateCode.BAD_UNTAGGED_VERSION,
          "version " + (ddp & Fpdu.DDP_VERSION_MASK));
    }
    if ((rdmap & Fpdu.RDMAP_VERSION_MASK) != Fpdu.RDMAP_VERSION) {
      throw new Fault(TerminateCode.BAD_RDMAP_VERSION, "version " + (rdmap >> 6 & 3));
    }
    if (opcode > Fpdu.TERMINATE
        || tagged != (opcode == Fpdu.WRITE || opcode == Fpdu.READ_RESPONSE)) {
      throw new Fault(
          TerminateCode.BAD_OPCODE,
          opcode + " in " + (tagged ? "a tagged" : "an untagged") + " segment");
    }
    switch (opcode) {
      case Fpdu.WRITE -> beginWrite();
      case Fpdu.READ_RESPONSE -> beginReadResponse();
      case Fpdu.READ_REQUEST -> beginReadRequest();
      case Fpdu.TERMINATE -> {}
      default -> beginSend();
    }
  }

  private void beginWrite() throws Fault {
    writeOffset = header.getLong(Fpdu.TAGGED_OFFSET);
    if (payloadBytes > 0) {
      writable(payloadBytes);
    } else if (writeOffset == Fpdu.TAKES_LONG_FRAMES) {
      peerTakesLongFrames = true;
    }
  }

  private Region writable(int length) throws Fault {
    return domain.checkWrite(header.getInt(Fpdu.STAG), writeOffset, length).region();
  }

  private void beginReadResponse() throws Fault {
    Work read = sends.openReads.peekFirst();
    if (read == null) {
      throw new Fault(TerminateCode.BAD_OPCODE, "a Read Response, with no read outstanding");
    }
    if (payloadBytes > 0 && header.getInt(Fpdu.STAG) != read.sinkStag()) {
      throw new Fault(TerminateCode.BAD_STAG, "a Read Response for another buffer");
    }
    long left = read.length - read.done;
    boolean inPlace = header.getLong(Fpdu.TAGGED_OFFSET) == read.sinkOffset() + read.done;
    if ((payloadBytes > 0 && !inPlace) || payloadBytes > left || (last && payloadBytes < left)) {
      throw new Fault(
          TerminateCode.OUT_OF_BOUNDS,
          "a Read Response of %d bytes does not continue a read that lacks %d"
              .formatted(payloadBytes, left));
    }
    target = read;
  }

  private void beginReadRequest() throws Fault {
    checkSequence(readMsn, 0);
    if (payloadBytes != Fpdu.READ_REQUEST_BODY || !last) {
      throw new Fault(
          payloadBytes > Fpdu.READ_REQUEST_BODY ? TerminateCode.TOO_LONG : TerminateCode.MALFORMED,
          "a Read Request must be one segment of 28 bytes, and this has " + payloadBytes);
    }
  }

  private void beginSend() throws Fault {
    Work receive = receives.oldest();
    checkSequence(sendMsn, receive == null ? 0 : receive.done);
    if (sendIsRtr && payloadBytes == 0 && last) {
      return;
    }
    if (receive == null) {
      throw new Fault(TerminateCode.NO_BUFFER, "a Send arrived, and no receive was posted");
    }
    long end = (long) receive.done + payloadBytes;
    if (end > Math.min(receive.length, Integer.MAX_VALUE)) {
      receive.failure = CompletionStatus.LOCAL_LENGTH;
      throw new Fault(
          TerminateCode.TOO_LONG,
          "a Send of at least %d bytes, for a receive of %d".formatted(end, receive.length));
    }
    if (invalidates()) {
      domain.checkInvalidate(header.getInt(Fpdu.STAG));
    }
    target = receive;
  }

  private boolean invalidates() {
    return opcode == Fpdu.SEND_INVALIDATE || opcode == Fpdu.SEND_SOLICITED_INVALIDATE;
  }

  private void checkSequence(int msn, int messageOffset) throws Fault {
    expect(Fpdu.QUEUE, Fpdu.queueOf(opcode), TerminateCode.BAD_QUEUE);
    expect(Fpdu.MSN, msn, TerminateCode.BAD_MSN);
    expect(Fpdu.MESSAGE_OFFSET, messageOffset, TerminateCode.BAD_MESSAGE_OFFSET);
  }

  private void expect(int field, int value, TerminateCode code) throws Fault {
    int found = header.getInt(field);
    if (found != value) {
      throw new Fault(
          code,
          Integer.toUnsignedString(found) + " in place of " + Integer.toUnsignedString(value));
    }
  }

  @Override
  public void onPayload(MemorySegment memory, int offset, int length) throws Fault {
    if (target != null) {
      target.checkMemory();
      target.scatter(memory, offset, length);
    } else if (opcode == Fpdu.WRITE) {
      Region region = writable(length);
      MemorySegment.copy(
          memory,
          JAVA_BYTE,
          offset,
          region.memory(),
          JAVA_BYTE,
          writeOffset - region.address(),
          length);
      writeOffset += length;
    } else {
      int kept = Math.min(length, header.capacity() - controlBytes);
      MemorySegment.copy(
          memory, JAVA_BYTE, offset, control.memory(), JAVA_BYTE, controlBytes, kept);
      controlBytes += kept;
    }
  }

  /**
   * The final place of the next {@code length} bytes of payload, for a socket to fill, or null if
   * they must go through {@link #onPayload}. Report what arrives to {@link #onPlaced}.
   */
  @Nullable ByteBuffer destination(int length) throws Fault {
    if (target != null) {
      target.checkMemory();
      return target.view(length);
    }
    if (opcode != Fpdu.WRITE) {
      return null;
    }
    Region region = writable(length);
    return region.view(writeOffset - region.address(), length);
  }

  void onPlaced(int length) {
    if (target != null) {
      target.done += length;
    } else {
      writeOffset += length;
    }
  }

  /** Whether the segment in hand, or else the latest, leaves its message unfinished. */
  boolean messageContinues() {
    return !last;
  }

  @Override
  public void onEnd() throws Fault {
    if (opcode == Fpdu.TERMINATE) {
      throw terminated();
    }
    if (last) {
      switch (opcode) {
        case Fpdu.WRITE -> {}
        case Fpdu.READ_RESPONSE -> {
          sends.openReads.removeFirst().unanswered = false;
          sends.complete();
        }
        case Fpdu.READ_REQUEST -> endReadRequest();
        default -> endSend();
      }
    }
    controlBytes = 0;
    sendIsRtr = false;
    heardPeer = true;
  }

  private void endReadRequest() throws Fault {
    long size = Integer.toUnsignedLong(header.getInt(Fpdu.READ_SIZE));
    int stag = header.getInt(Fpdu.SOURCE_STAG);
    long offset = header.getLong(Fpdu.SOURCE_OFFSET);
    if (size > 0) {
      domain.checkRead(stag, offset, size);
    }
    InboundReads.Response response = inboundReads.add();
    response.sinkStag = header.getInt(Fpdu.SINK_STAG);
    response.sinkOffset = header.getLong(Fpdu.SINK_OFFSET);
    response.sourceStag = stag;
    response.sourceOffset = offset;
    response.left = size;
    readMsn++;
  }

  private void endSend() throws Fault {
    sendMsn++;
    if (target == null) {
      return; // It was the ready-to-receive message.
    }
    int invalidated = 0;
    if (invalidates()) {
      invalidated = header.getInt(Fpdu.STAG);
      domain.checkInvalidate(invalidated).invalidate();
    }
    receives.complete(invalidated);
  }

  private Fault terminated() {
    Terminate terminate =
        Terminate.decode(header.slice(Fpdu.UNTAGGED_HEADER, controlBytes - Fpdu.UNTAGGED_HEADER));
    sends.openReads.stream()
        .filter(read -> terminate.mayBlameRead(read.msn))
        .findFirst()
        .ifPresent(read -> read.failure = terminate.status());
    return new Fault(terminate);
  }
}
