package io.proverb.smcr.stream;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Loan;
import io.proverb.plugin.Metrics;
import io.proverb.smcr.group.LinkGroup;
import io.proverb.smcr.group.PeerRmb;
import io.proverb.smcr.group.Reservation;
import io.proverb.smcr.group.Rmb;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * An established connection. Whatever ends it, the bytes that had arrived are read first, and only
 * the peer's own word that it is done counts as a clean end.
 */
public final class SmcStream implements Established {
  private final Endpoint endpoint;
  private final Reservation reservation;
  private final ReceiveRing ring;
  private final Transmitter transmitter;
  private final CdcOrder order;
  private final DeferredClose tail;
  private final LateWrite lateWrite = new LateWrite();
  private CloseState state = CloseState.OPEN;

  private boolean cleanEnd;

  /** Why nothing more will arrive or can be written, or null. */
  private @Nullable String ending;

  private boolean closedByApplication;
  private boolean endpointEnded;

  public SmcStream(
      Endpoint endpoint, Reservation reservation, Rmb rmb, Clc.Ring target, PeerRmb targetRmb) {
    this.endpoint = endpoint;
    this.reservation = reservation;
    LinkGroup group = reservation.group();
    ring = new ReceiveRing(rmb.ring, group.origin());
    order = new CdcOrder(this, group);
    tail = new DeferredClose(endpoint.scope(), group.terms().peerId(), this::applyCloseFlags);
    Metrics metrics = endpoint.metrics();
    transmitter =
        new Transmitter(
            this,
            reservation,
            new SendBuffer(rmb.sendBuffer, reservation.link().sender.inlineBytes()),
            ring,
            target,
            targetRmb,
            endpoint);
    metrics.gauge("ring-size", rmb::ringBytes);
    metrics.gauge("ring-fill", ring::available);
    metrics.total("rdma-received-bytes", ring::total);
    endpoint.scope().onClose(this::onEndpointEnded);
  }

  @Override
  public int read(MemorySegment target, long offset, int length) throws IOException {
    if (ring.available() == 0) {
      return readEmpty();
    }
    int count = ring.read(target, offset, length);
    onConsumed();
    return count;
  }

  @Override
  public int lendReadable(Loan loan) throws IOException {
    return ring.available() == 0 ? readEmpty() : ring.lend(loan);
  }

  @Override
  public void consume(int count) {
    ring.consume(count);
    onConsumed();
  }

  private void onConsumed() {
    if (ring.owesUpdate()) {
      transmitter.flush();
    }
    if (ring.available() == 0) {
      tail.onRingEmpty();
    }
  }

  private int readEmpty() throws SocketException {
    if (cleanEnd) {
      return -1;
    }
    if (ending != null) {
      var cause = new SocketException(ending);
      endpoint.fail(cause);
      throw cause;
    }
    return 0;
  }

  @Override
  public int available() {
    return ring.available();
  }

  @Override
  public int write(MemorySegment source, long offset, int length) throws IOException {
    if (takesLateWrite()) {
      return lateWrite.take(length);
    }
    requireWritable();
    return transmitter.write(source, offset, length);
  }

  @Override
  public int lendWritable(Loan loan, int wanted) throws IOException {
    if (takesLateWrite()) {
      return lateWrite.lend(loan, wanted);
    }
    requireWritable();
    return transmitter.lend(loan, wanted);
  }

  @Override
  public void commit(int count) throws IOException {
    if (lateWrite.commit(count)) {
      return;
    }
    if (count > 0) {
      requireWritable();
    }
    transmitter.commit(count);
  }

  @Override
  public boolean isWritable() {
    return ending != null || transmitter.isWritable();
  }

  private boolean takesLateWrite() {
    return state == CloseState.PEER_CLOSED && !lateWrite.isTaken() && undelivered() == 0;
  }

  private void requireWritable() throws IOException {
    if (ending != null) {
      throw new SocketException(ending);
    }
    if (closedByApplication) {
      throw new ClosedChannelException();
    }
  }

  @Override
  public long undelivered() {
    return transmitter.undelivered();
  }

  @Override
  public void shutdownOutput() {
    fire(CloseState.Event.SHUTDOWN);
    transmitter.flush();
  }

  /** As with TCP, the peer gets a reset if some of its bytes were never read. */
  @Override
  public void close() {
    fire(ring.available() > 0 ? CloseState.Event.ABORT : CloseState.Event.CLOSE);
    stopReading();
    proceed();
  }

  @Override
  public void abort() {
    abortNow();
    stopReading();
    proceed();
  }

  private void stopReading() {
    closedByApplication = true;
    ring.discard();
    tail.finish();
  }

  private void abortNow() {
    transmitter.cutShort();
    fire(CloseState.Event.ABORT);
  }

  private void fire(CloseState.Event event) {
    CloseState.Step step = state.on(event);
    if (step != null) {
      state = step.next();
      transmitter.addCloseFlag(step.flag());
    }
  }

  private void proceed() {
    transmitter.flush();
    settle();
  }

  void onWritable() {
    endpoint.signalWritable();
  }

  @Override
  public void onCdc(Cdc cdc, Link from) {
    order.onCdc(cdc, from);
  }

  /** Acts on the newest CDC. */
  void apply(Cdc cdc) {
    if (ending == null && !applyCursors(cdc)) {
      reset("the peer broke the SMC-R protocol with a cursor that cannot be: " + cdc);
    }
    if (cdc.has(Cdc.DONE | Cdc.CLOSED | Cdc.ABORT) && !tail.holds(cdc, ring.available() == 0)) {
      applyCloseFlags(cdc.flags());
    } else {
      transmitter.flush();
    }
  }

  private boolean applyCursors(Cdc cdc) {
    int arrived = ring.onProduced(cdc);
    if (arrived > 0) {
      if (closedByApplication) {
        ring.discard();
      }
      endpoint.signalReadable();
    }
    return arrived >= 0 && transmitter.onConsumed(cdc.consumer());
  }

  private void applyCloseFlags(int flags) {
    if ((flags & Cdc.ABORT) != 0) {
      transmitter.dropData();
      fire(CloseState.Event.PEER_ABORT);
      end(PEER_RESET);
    } else if ((flags & Cdc.CLOSED) != 0) {
      cleanEnd |= ending == null;
      transmitter.dropData();
      fire(CloseState.Event.PEER_CLOSE);
      end(PEER_CLOSED);
    } else if (!cleanEnd && ending == null) {
      cleanEnd = true;
      fire(CloseState.Event.PEER_DONE);
      endpoint.signalReadable();
    }
    proceed();
  }

  @Override
  public void reset(String cause) {
    abortNow();
    end(cause);
    proceed();
  }

  private void end(String cause) {
    if (ending != null) {
      return;
    }
    ending = cause;
    if (!cleanEnd && ring.available() == 0 && !closedByApplication) {
      endpoint.fail(new SocketException(cause));
    } else {
      endpoint.signalReadable();
      endpoint.signalWritable();
    }
  }

  @Override
  public boolean hasHeard() {
    return order.hasHeard();
  }

  @Override
  public void testLink() {
    if (ending == null) {
      reservation.link().test();
    }
  }

  @Override
  public void onLinkDown(boolean moved) {
    boolean reachable = !moved || transmitter.moveTo(reservation.link());
    if (!reachable) {
      onTargetLost("the RDMA link failed, and the peer gave no key for the other one");
    }
    order.onLinkDown();
    proceed();
  }

  @Override
  public void onRmbDeleted(PeerRmb rmb) {
    if (transmitter.writesTo(rmb)) {
      onTargetLost("Connection reset: the peer withdrew its ring");
    }
  }

  private void onTargetLost(String cause) {
    transmitter.cutShort();
    transmitter.dropData();
    if (ending == null && !transmitter.hasDeliveredFinal()) {
      reset(cause);
    } else {
      proceed();
    }
  }

  @Override
  public void onGroupEnded(String cause) {
    transmitter.stop();
    if (closedByApplication && ending == null && !transmitter.hasDeliveredFinal()) {
      endpoint.fail(new SocketException(cause));
    }
    end(cause);
    settle();
  }

  @Override
  public void onMemoryLost(String cause) {
    transmitter.stop();
    endpoint.fail(new SocketException(cause));
  }

  @Override
  public void onReleased() {
    transmitter.release();
  }

  /** The framework has let go, so what remains is to tell the peer and to free the ring. */
  private void onEndpointEnded() {
    endpointEnded = true;
    if (!transmitter.hasDeliveredFinal()) {
      abortNow();
    }
    stopReading();
    proceed();
  }

  /** Ends the endpoint, and then the reservation, as soon as each is no longer needed. */
  void settle() {
    boolean groupEnded = reservation.group().isEnded();
    if (endpointEnded) {
      boolean delivered = transmitter.hasDeliveredFinal();
      if (groupEnded || (state == CloseState.CLOSED && delivered && transmitter.isIdle())) {
        reservation.release(true, ring.total());
      } else if (delivered) {
        reservation.awaitPeer();
      }
    } else if (closedByApplication && (groupEnded || transmitter.hasDeliveredFinal())) {
      if (ending != null && undelivered() > 0) {
        endpoint.fail(new SocketException(ending));
      } else {
        endpoint.finish();
      }
    }
  }
}
