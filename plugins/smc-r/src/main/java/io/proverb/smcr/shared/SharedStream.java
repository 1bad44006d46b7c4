package io.proverb.smcr.shared;

import io.proverb.plugin.ConcurrentStream;
import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Loan;
import io.proverb.plugin.Metrics;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.group.SharedRmb;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.stream.Established;
import io.proverb.smcr.stream.LateWrite;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.smcr.wire.RingHeader;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection with shared cursors. Bytes and ends are stored straight into the peer's memory, so
 * whatever a call has accepted needs this process no longer. The link serves only to wake the
 * peer's selectors, and to learn of its death.
 */
public final class SharedStream implements ConcurrentStream, Established {
  private static final int FINAL = Cdc.CLOSED | Cdc.ABORT;

  private final Endpoint endpoint;
  private final Reservation reservation;
  private final RingReader reader;
  private final RingTrimmer trimmer;
  private final PeerSignals signals;
  private final Metrics.Stall windowStall;
  private final Metrics.Stall memoryStall;
  private final LateWrite lateWrite = new LateWrite();
  private final BooleanSupplier readable = this::isReadable;
  private final BooleanSupplier writable = this::isWritable;
  private final LongSupplier written = this::written;

  /** Null if the peer's ring could not be mapped, as when the peer has been and gone. */
  private final @Nullable RingWriter writer;

  /** Why this end has given the connection up, or null. What has arrived is still read. */
  private volatile @Nullable String failure;

  private int state = RingHeader.ATTACHED;
  private boolean stalled;

  /** Maps the peer's ring. */
  public SharedStream(Endpoint endpoint, Reservation reservation, SharedRmb rmb, Clc.Ring target) {
    this.endpoint = endpoint;
    this.reservation = reservation;
    reader = new RingReader(rmb.region(), rmb.ringBytes());
    trimmer = new RingTrimmer(endpoint, this::mapped);
    signals = new PeerSignals(endpoint, reservation.link(), target.token());
    writer = map(target);
    Metrics metrics = endpoint.metrics();
    windowStall = metrics.stall("window");
    memoryStall = metrics.stall("memory");
    metrics.gauge("ring-size", rmb::ringBytes);
    metrics.gauge("ring-fill", reader::available);
    metrics.total("rdma-received-bytes", reader::total);
    metrics.total("rdma-write-bytes", written);
    metrics.gauge("unsent-bytes", () -> 0);
    if (writer != null) {
      metrics.gauge("peer-ring-free", writer::free);
      metrics.gauge("peer-ring-memory", writer::committed);
      writer.publishQuietly(state);
    } else {
      end(Cdc.ABORT);
    }
    reservation.link().addWriter(written);
    endpoint.scope().onClose(this::onEndpointEnded);
  }

  private @Nullable RingWriter map(Clc.Ring target) {
    long length = (long) RingHeader.LENGTH + target.size();
    Link link = reservation.link();
    try {
      if (!link.isActive()) {
        throw new VerbsException(VerbsException.Reason.DISCONNECTED, link.failure());
      }
      SharedMemory memory =
          link.queues().queue().map(endpoint.scope(), target.address(), target.rkey(), length);
      return new RingWriter(memory, target.size(), trimmer::onGrown);
    } catch (VerbsException refused) {
      String cause = "cannot map the peer's ring: " + refused.getMessage();
      endpoint.note(cause);
      failure = "Connection reset: " + cause;
      return null;
    }
  }

  private RingWriter mapped() {
    return Objects.requireNonNull(writer);
  }

  private long written() {
    return writer == null ? 0 : writer.total();
  }

  @Override
  public int lendReadable(Loan loan) throws IOException {
    try {
      int count = reader.lend(loan);
      return count > 0 || !hasInputEnded() ? count : lendLast(loan);
    } catch (ProtocolException violation) {
      throw fail(describe(violation));
    }
  }

  private boolean hasInputEnded() {
    return (reader.peerState() & ~RingHeader.ATTACHED) != 0 || failure != null;
  }

  /** Looks at the ring once more after reading the end, since bytes may have come just before. */
  private int lendLast(Loan loan) throws IOException {
    long peer = reader.peerState();
    int count = reader.lend(loan);
    if (count > 0) {
      return count;
    }
    if (isCleanEnd(peer)) {
      return -1;
    }
    throw fail(whyEnded(peer));
  }

  private static boolean isCleanEnd(long peer) {
    return (peer & ~RingHeader.STATES) == 0 && (peer & (Cdc.DONE | Cdc.CLOSED)) != 0;
  }

  private String whyEnded(long peer) {
    if ((peer & ~RingHeader.STATES) != 0) {
      return describe(new ProtocolException("a state of 0x" + Long.toHexString(peer)));
    }
    if ((peer & FINAL) != 0) {
      return (peer & Cdc.ABORT) != 0 ? PEER_RESET : PEER_CLOSED;
    }
    return Objects.requireNonNullElse(failure, PEER_RESET);
  }

  private static String describe(ProtocolException violation) {
    return "the peer broke the SMC-R protocol with " + violation.getMessage() + ", which cannot be";
  }

  private SocketException fail(String cause) {
    var error = new SocketException(cause);
    endpoint.enter(() -> endpoint.fail(error));
    return error;
  }

  @Override
  public void consume(int count) {
    if (count > 0 && reader.consume(count)) {
      signals.send(Cdc.ROOM);
    }
  }

  @Override
  public int available() {
    return reader.available();
  }

  @Override
  public boolean isReadable() {
    return reader.hasNews() || hasInputEnded();
  }

  @Override
  public int lendWritable(Loan loan, int wanted) throws IOException {
    if (writer == null || hasOutputEnded()) {
      return lendAfterEnd(loan, wanted);
    }
    int count = 0;
    trimmer.claim();
    try {
      count = writer.lend(loan, wanted);
    } catch (ProtocolException violation) {
      String cause = describe(violation);
      endpoint.enter(() -> reset(cause));
      throw new SocketException(cause);
    } finally {
      if (count == 0) {
        trimmer.release();
      }
    }
    if (stalled != (count == 0)) {
      noteStall(count == 0);
    }
    return count;
  }

  private int lendAfterEnd(Loan loan, int wanted) throws SocketException {
    long peer = reader.peerState();
    if (isCleanEnd(peer) && (peer & FINAL) == Cdc.CLOSED && !lateWrite.isTaken()) {
      return lateWrite.lend(loan, wanted);
    }
    throw new SocketException(whyEnded(peer));
  }

  private boolean hasOutputEnded() {
    return (reader.peerState() & ~(RingHeader.ATTACHED | Cdc.DONE)) != 0 || failure != null;
  }

  private void noteStall(boolean begins) {
    stalled = begins;
    if (begins) {
      (mapped().isOutOfPages() ? memoryStall : windowStall).begin();
    } else {
      windowStall.end();
      memoryStall.end();
    }
  }

  @Override
  public void commit(int count) {
    if (lateWrite.commit(count)) {
      return;
    }
    boolean signal = count > 0 && mapped().commit(count);
    trimmer.release();
    if (signal) {
      signals.send(Cdc.BYTES);
    }
  }

  @Override
  public boolean isWritable() {
    return writer == null || writer.hasNews() || hasOutputEnded();
  }

  @Override
  public void awaitReadable(long timeoutNs) {
    reader.bytesWait.await(readable, timeoutNs);
  }

  @Override
  public void awaitWritable(long timeoutNs) {
    if (writer != null) {
      writer.roomWait.await(writable, timeoutNs);
    }
  }

  @Override
  public void wakeReader() {
    reader.bytesWait.callOff();
  }

  @Override
  public void wakeWriter() {
    if (writer != null) {
      writer.roomWait.callOff();
    }
  }

  @Override
  public void requestReadableSignal() {
    reader.bytesWait.requestSignal();
  }

  @Override
  public void requestWritableSignal() {
    if (writer != null) {
      writer.roomWait.requestSignal();
    }
  }

  @Override
  public void shutdownOutput() {
    end(Cdc.DONE);
  }

  /** As with TCP, the peer gets a reset if some of its bytes were never read. */
  @Override
  public void close() {
    end(reader.hasNews() ? Cdc.ABORT : Cdc.CLOSED);
    endpoint.signalDelivered();
    endpoint.finish();
  }

  @Override
  public void abort() {
    end(Cdc.ABORT);
    endpoint.finish();
  }

  /** Tells the peer that its input has ended, and after a close or abort its output too. */
  private void end(int flag) {
    if ((state & FINAL) != 0) {
      return;
    }
    state |= flag;
    if (writer == null) {
      signals.add(Cdc.ABORT);
    } else if (writer.publish(state)) {
      signals.add(Cdc.BYTES);
    }
    if ((flag & FINAL) != 0 && reader.wakeWriter()) {
      signals.add(Cdc.ROOM);
    }
    signals.flush();
  }

  @Override
  public void onCdc(Cdc cdc, Link from) {
    if (cdc.has(Cdc.ABORT)) {
      reset(PEER_RESET + ", which cannot map this end's ring");
    }
    if (cdc.has(Cdc.BYTES)) {
      endpoint.signalReadable();
    }
    if (cdc.has(Cdc.ROOM)) {
      endpoint.signalWritable();
    }
  }

  @Override
  public boolean hasHeard() {
    return reader.peerState() != 0;
  }

  @Override
  public void testLink() {
    if (!hasOutputEnded()) {
      reservation.link().test();
    }
  }

  @Override
  public void reset(String cause) {
    if (failure == null) {
      failure = cause;
    }
    end(Cdc.ABORT);
    long peer = reader.peerState();
    if (isCleanEnd(peer) || reader.hasNews()) {
      endpoint.signalReadable();
      endpoint.signalWritable();
    } else {
      endpoint.fail(new SocketException(whyEnded(peer)));
    }
  }

  @Override
  public void onLinkDown(boolean moved) {
    if (moved) {
      onMemoryLost("the RDMA link failed, and a ring with shared cursors cannot leave it");
    }
  }

  @Override
  public void onGroupEnded(String cause) {
    signals.stop();
    reset(cause);
  }

  @Override
  public void onMemoryLost(String cause) {
    signals.stop();
    failure = cause;
    end(Cdc.ABORT);
    endpoint.fail(new SocketException(cause));
  }

  /** No call is running any more, so both rings can go to other connections. */
  private void onEndpointEnded() {
    end(Cdc.ABORT);
    signals.flush();
    if (writer != null) {
      writer.publishQuietly(state | RingHeader.DETACHED);
    }
    reservation.link().removeWriter(written);
    reservation.release(true, reader.total());
  }
}
