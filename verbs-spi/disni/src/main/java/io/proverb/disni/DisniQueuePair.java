package io.proverb.disni;

import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.impl.NatIbvSendWR;
import com.ibm.disni.verbs.impl.NatIbvSge;
import com.ibm.disni.verbs.impl.NativeDispatcher;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The queue pair of a managed connection. */
final class DisniQueuePair implements QueuePair {
  /** How long the device has to flush after a failure. Soft-RoCE never flushes a later receive. */
  private static final long FLUSH_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(100);

  // ibv_send_wr starts as ibv_recv_wr does. DiSNI supplies the offsets that have varied.
  private static final int PIECES_OFFSET = 16;
  private static final int PIECE_COUNT_OFFSET = 24;
  private static final int OPCODE_OFFSET = 28;
  private static final int PIECE_LENGTH_OFFSET = 8;
  private static final int PIECE_KEY_OFFSET = 12;
  private static final int WR_RDMA_WRITE = 0;
  private static final int WR_SEND = 2;
  private static final int WR_RDMA_READ = 4;

  private final DisniConnection connection;
  private final DisniDomain domain;
  private final DisniCompletionQueue completions;
  private final QueueCapacity capacity;
  private final NativeDispatcher jni;
  private final long qp;
  private final int number;
  private final Ledger sends;
  private final Ledger receives;
  private final long sendIds;
  private final long receiveIds;
  private final MemorySegment wr;
  private final MemorySegment pieces;
  private final Timer flushTimer;
  private @Nullable String failure;
  private boolean flushed;
  private boolean closed;

  DisniQueuePair(
      DisniConnection connection,
      DisniDomain domain,
      DisniCompletionQueue completions,
      QueueCapacity wish)
      throws IOException {
    this.connection = connection;
    this.domain = domain;
    this.completions = completions;
    jni = domain.device.driver.jni;
    capacity = new QueueCapacity(wish.sendDepth(), wish.receiveDepth(), wish.scatterEntries(), 0);
    qp =
        connection.driver.verbs.createQueuePair(connection.id, domain.pd, completions.cq, capacity);
    number = jni._getQpNum(qp);
    sends = new Ledger(this, wish.sendDepth());
    receives = new Ledger(this, wish.receiveDepth());
    sendIds = completions.attach(sends);
    receiveIds = completions.attach(receives);
    wr = connection.driver.request;
    pieces = connection.driver.pieces;
    wr.set(ValueLayout.JAVA_LONG, PIECES_OFFSET, pieces.address());
    flushTimer = domain.device.driver.reactor.timer(this::flush);
    domain.queuePairs.adopt(this, this::close);
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  @Override
  public void connect(DirectPath path) {
    throw new IllegalStateException("this queue pair is connected by the connection manager");
  }

  @Override
  public void post(SendRequest first) {
    checkOpen();
    if (!connection.canSend() && failure == null) {
      throw new IllegalStateException("the connection is not established yet");
    }
    for (SendRequest request = first; request != null; request = request.next()) {
      Opcode opcode = request.opcode();
      if (request.isInline() || (opcode == Opcode.READ && request.entries() > 1)) {
        throw new IllegalArgumentException("disni sends nothing inline, and reads into one piece");
      }
      // The ledger needs completions in order, and on iWARP a send may overtake a read.
      boolean fence = opcode != Opcode.READ && domain.device.linkType() == LinkType.IWARP;
      int flags =
          IbvSendWR.IBV_SEND_SIGNALED
              | (request.isSolicited() ? IbvSendWR.IBV_SEND_SOLICITED : 0)
              | (fence ? IbvSendWR.IBV_SEND_FENCE : 0);
      wr.set(ValueLayout.JAVA_INT, OPCODE_OFFSET, codeOf(opcode));
      wr.set(ValueLayout.JAVA_INT, NatIbvSendWR.SENDFLAGS_OFFSET, flags);
      wr.set(ValueLayout.JAVA_LONG, NatIbvSendWR.REMOTEADDR_OFFSET, request.remoteAddress());
      wr.set(ValueLayout.JAVA_INT, NatIbvSendWR.RKEY_OFFSET, request.remoteKey());
      submit(request, opcode, request.isSignalled());
    }
  }

  @Override
  public void post(ReceiveRequest first) {
    checkOpen();
    for (ReceiveRequest request = first; request != null; request = request.next()) {
      submit(request, Opcode.RECEIVE, true);
    }
  }

  private static int codeOf(Opcode opcode) {
    return switch (opcode) {
      case SEND -> WR_SEND;
      case WRITE -> WR_RDMA_WRITE;
      case READ -> WR_RDMA_READ;
      default -> throw new IllegalArgumentException("DiSNI has no " + opcode);
    };
  }

  private void submit(ScatterList request, Opcode opcode, boolean signalled) {
    boolean isReceive = opcode == Opcode.RECEIVE;
    if (request.entries() > capacity.scatterEntries()) {
      throw new IllegalArgumentException(
          "the request has "
              + request.entries()
              + " pieces, and may have "
              + capacity.scatterEntries());
    }
    boolean badMemory = !writePieces(request, opcode == Opcode.READ);
    int serial = (isReceive ? receives : sends).add(request.id(), opcode, signalled, badMemory);
    wr.set(
        ValueLayout.JAVA_LONG,
        0,
        (isReceive ? receiveIds : sendIds) | Integer.toUnsignedLong(serial));
    try {
      if (flushed) {
        flushTimer.schedule(0);
      } else if (isReceive) {
        jni._postRecv(qp, wr.address());
      } else {
        jni._postSend(qp, wr.address());
      }
    } catch (IOException e) {
      onFailure("the device refused a request (" + Library.text(e) + ")");
    }
  }

  /**
   * Returns false if some memory is not this domain's. It gets address 0, for the device to refuse.
   */
  private boolean writePieces(ScatterList request, boolean isRead) {
    boolean sound = true;
    int count = 0;
    pieces.fill((byte) 0);
    for (int i = 0; i < request.entries(); i++) {
      if (request.length(i) > 0) {
        long piece = (long) count++ * NatIbvSge.CSIZE;
        pieces.set(ValueLayout.JAVA_INT, piece + PIECE_LENGTH_OFFSET, request.length(i));
        if (request.region(i) instanceof DisniDomain.Registration region
            && region.isIn(domain)
            && (!isRead || region.admitReads())) {
          pieces.set(ValueLayout.JAVA_LONG, piece, region.address() + request.offset(i));
          pieces.set(
              ValueLayout.JAVA_INT,
              piece + PIECE_KEY_OFFSET,
              isRead ? region.readTargetKey() : region.localKey);
        } else {
          sound = false;
        }
      }
    }
    int least = domain.device.linkType() == LinkType.IWARP ? 1 : 0; // siw takes no empty list
    wr.set(ValueLayout.JAVA_INT, PIECE_COUNT_OFFSET, Math.max(count, least));
    return sound;
  }

  @Override
  public void disconnect() {
    checkOpen();
    connection.hangUp();
  }

  void onFailure(String cause) {
    if (failure == null && !closed) {
      failure = cause;
      flushTimer.schedule(FLUSH_DELAY_NS);
    }
  }

  private void flush() {
    flushed = true;
    connection.stopQueuePair();
    completions.drain();
    for (Ledger ledger : List.of(sends, receives)) {
      while (ledger.isBusy()) {
        completions.finish(ledger, CompletionStatus.FLUSHED, 0);
      }
    }
    completions.wake();
    connection.onQueuePairFailed(String.valueOf(failure));
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the queue pair is closed");
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    flushTimer.cancel();
    completions.drain();
    connection.hangUp();
    jni._destroyQP(connection.id);
    completions.detach(sends);
    completions.detach(receives);
    completions.drain(); // or the slots' next owner would get the flushes
    domain.queuePairs.drop(this);
  }
}
