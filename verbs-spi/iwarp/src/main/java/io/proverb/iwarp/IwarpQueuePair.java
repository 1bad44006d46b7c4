package io.proverb.iwarp;

import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A queue pair: its two queues, its state, and the calls to its listener. */
final class IwarpQueuePair implements QueuePair {
  private static final Logger LOG = LoggerFactory.getLogger(IwarpQueuePair.class);

  private enum State {
    UNCONNECTED,
    CONNECTED,
    FAILED,
    CLOSED
  }

  final IwarpDomain domain;
  final IwarpCompletionQueue completions;
  final SendQueue sends;
  final ReceiveQueue receives;
  private final Endpoint endpoint;
  private final QueuePairListener listener;
  private final QueueCapacity capacity;
  private final int number;
  private State state = State.UNCONNECTED;
  private @Nullable Pump pump;

  IwarpQueuePair(
      Endpoint endpoint,
      IwarpDomain domain,
      IwarpCompletionQueue completions,
      QueueCapacity wanted,
      QueuePairListener listener)
      throws VerbsException {
    this.endpoint = endpoint;
    this.domain = domain;
    this.completions = completions;
    this.listener = listener;
    capacity = grant(wanted);
    number = domain.device.nextQueuePairNumber();
    sends = new SendQueue(domain, completions, capacity);
    receives = new ReceiveQueue(domain, completions, capacity);
    domain.queuePairs.add(this);
    completions.queuePairs.add(this);
  }

  private static QueueCapacity grant(QueueCapacity wanted) throws VerbsException {
    DeviceLimits limits = IwarpDevice.LIMITS;
    IwarpDevice.checkSize("a send queue depth", wanted.sendDepth(), 0, limits.queueDepth());
    IwarpDevice.checkSize("a receive queue depth", wanted.receiveDepth(), 0, limits.queueDepth());
    IwarpDevice.checkSize(
        "a scatter list length", wanted.scatterEntries(), 0, limits.scatterEntries());
    return new QueueCapacity(
        wanted.sendDepth(),
        wanted.receiveDepth(),
        Math.max(1, wanted.scatterEntries()),
        Math.clamp(wanted.inlineBytes(), 0, limits.inlineBytes()));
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
  public void connect(DirectPath path) throws VerbsException {
    checkOpen();
    throw IwarpDevice.noDirectConnect();
  }

  @Override
  public void post(SendRequest first) {
    checkOpen();
    if (state == State.UNCONNECTED) {
      throw new IllegalStateException("the queue pair is not connected yet");
    }
    try {
      for (SendRequest request = first; request != null; request = request.next()) {
        sends.add(request);
      }
    } finally {
      if (pump != null) {
        pump.send();
      } else {
        sends.flush();
      }
    }
  }

  @Override
  public void post(ReceiveRequest first) {
    checkOpen();
    for (ReceiveRequest request = first; request != null; request = request.next()) {
      receives.add(request);
      if (state == State.FAILED) {
        receives.flush();
      }
    }
  }

  boolean isUnconnected() {
    return state == State.UNCONNECTED;
  }

  boolean isConnected() {
    return state == State.CONNECTED;
  }

  /** Takes over the socket once the MPA frames have been exchanged. */
  void start(Wire wire, Agreement agreed) {
    LOG.debug("connected to {}: {}", endpoint.peer(), agreed);
    state = State.CONNECTED;
    pump = new Pump(this, wire, agreed, endpoint.options.longUlpdu());
    pump.start();
  }

  void announce(ConnectParameters peer) {
    notifyListener(() -> listener.onEstablished(peer));
  }

  void onFirstFpdu() {
    endpoint.onFirstFpdu();
  }

  void onLost(IOException cause) {
    String how = cause instanceof EOFException ? "" : " (" + cause.getMessage() + ")";
    fail(
        new VerbsException(
            VerbsException.Reason.DISCONNECTED, endpoint.peer() + " disconnected" + how, cause));
  }

  /**
   * Ends the connection, with a Terminate that quotes {@code offender} unless the peer sent one.
   */
  void fail(Fault fault, ByteBuffer offender) {
    TerminateCode code = fault.code();
    if (code != null && pump != null) {
      stop(Terminate.encode(code, offender, pump.usesCrc()));
    }
    fail(fault.toException(endpoint.peer()));
  }

  void fail(VerbsException cause) {
    if (enterFailure()) {
      LOG.debug("{}", cause.getMessage());
      notifyListener(() -> listener.onEnded(cause));
    }
  }

  @Override
  public void disconnect() {
    checkOpen();
    enterFailure();
  }

  private boolean enterFailure() {
    if (state == State.FAILED || state == State.CLOSED) {
      return false;
    }
    state = State.FAILED;
    stop(ByteBuffer.allocate(0));
    sends.flush();
    receives.flush();
    return true;
  }

  private void stop(ByteBuffer farewell) {
    if (pump != null) {
      pump.stop(farewell);
      pump = null;
    }
    endpoint.abandonHandshake();
  }

  private void notifyListener(Runnable call) {
    domain.device.driver.reactor.execute(
        () -> {
          if (state != State.CLOSED) {
            call.run();
          }
        });
  }

  void checkOpen() {
    if (state == State.CLOSED) {
      throw new IllegalStateException("the queue pair is closed");
    }
  }

  @Override
  public void close() {
    state = State.CLOSED;
    stop(ByteBuffer.allocate(0));
    domain.queuePairs.remove(this);
    completions.queuePairs.remove(this);
  }
}
