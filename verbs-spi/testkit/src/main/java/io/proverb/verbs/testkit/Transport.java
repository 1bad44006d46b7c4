package io.proverb.verbs.testkit;

import io.proverb.verbs.Capability;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.Retries;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.util.Objects;

/**
 * The reliable-connected transport of one queue pair. A request takes two moves: it reaches the
 * peer, and later its acknowledgement completes it. A read's data comes with the second. A
 * receive's completion is a move of its own.
 */
final class Transport extends Mover {
  /** 4.096 microseconds times 2 to the 14th: InfiniBand's customary local ACK timeout. */
  static final long ACK_TIMEOUT_NS = 4096L << 14;

  static final long RNR_DELAY_NS = 1_280_000;

  private static final int MOVES = 3;

  final PeerPath path;
  boolean failed;
  boolean paused;
  boolean holdingSends;
  boolean holdingReceives;
  int requestsUntilBreak;
  int strayCompletions;

  private final SimQueuePair owner;
  private final SimulatedFabric fabric;
  private final WorkQueue sends;
  private final WorkQueue receives;
  private final Timer retryTimer;
  private boolean backingOff;
  private boolean awaitingReceive;
  private int timeouts;
  private int rnrRetries;
  private int readsInFlight;

  Transport(SimQueuePair owner) {
    this.owner = owner;
    fabric = owner.fabric;
    sends = owner.sends;
    receives = owner.receives;
    path = new PeerPath(owner);
    retryTimer =
        owner.driver.reactor.timer(
            () -> {
              synchronized (owner.fabric.lock) {
                backingOff = false;
                owner.fabric.wake(this);
              }
            });
  }

  void onPosted() {
    if (failed) {
      sends.flushUnexecuted();
      receives.flushUnexecuted();
    }
    wakeBothEnds();
    fabric.flow();
  }

  void onReceived() {
    // Data from the peer establishes a connection whose last handshake message is still under way.
    path.mayPost = true;
    fabric.list(this);
    if (!fabric.reordering) {
      reportReceives();
    }
  }

  private void wakeBothEnds() {
    fabric.list(this);
    SimQueuePair peer = path.peer();
    if (peer != null && peer.transport.awaitingReceive) {
      fabric.list(peer.transport);
    }
  }

  @Override
  boolean move() {
    if (owner.isClosed()) {
      return false;
    }
    int first = fabric.choose(MOVES);
    for (int i = 0; i < MOVES; i++) {
      boolean moved =
          switch ((first + i) % MOVES) {
            case 0 -> transmit();
            case 1 -> reportSend();
            default -> reportReceive();
          };
      if (moved) {
        return true;
      }
    }
    return false;
  }

  private boolean transmit() {
    if (failed || paused || backingOff || sends.unexecuted() == 0) {
      return false;
    }
    Work work = sends.nextToExecute();
    if (work.opcode == Opcode.READ && readsInFlight >= Math.max(1, path.initiatorDepth)) {
      return false;
    }
    SimQueuePair responder = path.responder();
    if (work.window != null) {
      finish(
          work,
          work.window.bind(owner) ? CompletionStatus.SUCCESS : CompletionStatus.LOCAL_PROTECTION);
    } else if (work.length > owner.device.limits.messageBytes()) {
      finish(work, CompletionStatus.LOCAL_LENGTH);
    } else if (!work.isRegisteredIn(owner.domain)) {
      finish(work, CompletionStatus.LOCAL_PROTECTION);
    } else if (responder == null) {
      onNoAnswer();
    } else if (work.opcode == Opcode.READ
        && readsInFlight >= Math.max(1, responder.transport.path.responderResources)) {
      finishRemote(
          work,
          Responder.refuse(
              responder,
              CompletionStatus.REMOTE_INVALID_REQUEST,
              "read deeper than this end serves"));
    } else if (work.opcode == Opcode.READ || work.opcode == Opcode.WRITE) {
      finishRemote(work, Responder.access(responder, work, work.opcode == Opcode.WRITE));
    } else if (responder.receives.unexecuted() > 0) {
      finishRemote(work, Responder.receive(responder, work));
    } else if (awaitingReceive) {
      return false;
    } else {
      onReceiverNotReady(work, responder);
    }
    return true;
  }

  private void onReceiverNotReady(Work work, SimQueuePair responder) {
    responder.rnrEvents++;
    responder.host.rnrEvents++;
    int allowed = path.retries.receiverNotReady();
    if (!owner.device.has(Capability.RNR_RETRY)) {
      finishRemote(
          work,
          Responder.refuse(
              responder, CompletionStatus.RNR_RETRY_EXCEEDED, "sent with no receive posted"));
    } else if (allowed == Retries.ENDLESS) {
      // Waiting for the receive, and not for a timer, lets a stalled simulation come to rest.
      awaitingReceive = true;
    } else if (rnrRetries++ < allowed) {
      backOff(RNR_DELAY_NS);
    } else {
      finish(work, CompletionStatus.RNR_RETRY_EXCEEDED);
    }
  }

  private void onNoAnswer() {
    if (timeouts++ <= path.retries.transport()) {
      backOff(ACK_TIMEOUT_NS);
      return;
    }
    if (path.isUp()) {
      acknowledgeDelivered();
    }
    if (!failed) {
      if (sends.unreported() > 0 && !path.isUp()) {
        sends.unreported(0).status = CompletionStatus.RETRY_EXCEEDED;
        failFrom(1);
      } else {
        sends.markExecuted(CompletionStatus.RETRY_EXCEEDED);
        failFrom(sends.unreported());
      }
    }
  }

  private void backOff(long delayNs) {
    backingOff = true;
    long dueNs = fabric.clock.getAsLong() + delayNs;
    owner.driver.deliver(
        owner, () -> retryTimer.schedule(Math.max(0, dueNs - fabric.clock.getAsLong())));
  }

  void cancelTimer() {
    retryTimer.cancel();
  }

  private void finishRemote(Work work, CompletionStatus status) {
    boolean unheard =
        work.opcode != Opcode.READ && !owner.device.has(Capability.ACKNOWLEDGED_COMPLETION);
    if (status != CompletionStatus.SUCCESS && unheard) {
      sends.markExecuted(CompletionStatus.SUCCESS);
      failAfterDelivery();
      owner.end(VerbsException.Reason.DISCONNECTED, status.description());
    } else {
      finish(work, status);
    }
  }

  private void finish(Work work, CompletionStatus status) {
    if (status != CompletionStatus.SUCCESS) {
      acknowledgeDelivered();
      if (!failed) {
        sends.markExecuted(status);
        failFrom(sends.unreported());
      }
      return;
    }
    if (failed) {
      return; // The peer's completion overflowed a queue that both ends share.
    }
    sends.markExecuted(status);
    readsInFlight += work.opcode == Opcode.READ ? 1 : 0;
    timeouts = 0;
    rnrRetries = 0;
    awaitingReceive = false;
    if (requestsUntilBreak > 0 && --requestsUntilBreak == 0) {
      owner.breakNow();
    }
    boolean prompt = !fabric.reordering;
    while (prompt) {
      prompt = reportSend();
    }
  }

  private boolean reportSend() {
    if (holdingSends || owner.host.holdingSends || sends.unreported() == 0) {
      return false;
    }
    if (!failed) {
      if (backingOff && !path.isUp()) {
        return false;
      }
      if (!path.isUp() && sends.unreported(0).window == null) {
        onNoAnswer();
        return true;
      }
      acknowledge(0);
    }
    Work work = sends.takeToReport();
    if (work.signalled || work.status != CompletionStatus.SUCCESS) {
      owner.completions.add(work);
    } else if (strayCompletions > 0) {
      strayCompletions--;
      owner.completions.add(work);
    }
    return true;
  }

  /**
   * Takes the answer to a delivered request. That of a read brings the data, and may still fail.
   */
  private void acknowledge(int index) {
    Work work = sends.unreported(index);
    if (work.opcode != Opcode.READ) {
      return;
    }
    readsInFlight--;
    SimQueuePair peer = Objects.requireNonNull(path.peer());
    work.status =
        work.isRegisteredIn(owner.domain)
            ? Responder.access(peer, work, true)
            : CompletionStatus.LOCAL_PROTECTION;
    if (work.status == CompletionStatus.REMOTE_ACCESS && peer.isClosed()) {
      work.status = CompletionStatus.RETRY_EXCEEDED; // Nobody is left to refuse it.
    }
    if (work.status != CompletionStatus.SUCCESS) {
      failFrom(index + 1);
    }
  }

  private void acknowledgeDelivered() {
    for (int i = 0; i < sends.unreported() && !failed; i++) {
      acknowledge(i);
    }
  }

  private boolean reportReceive() {
    if (holdingReceives || owner.host.holdingReceives || receives.unreported() == 0) {
      return false;
    }
    owner.completions.add(receives.takeToReport());
    return true;
  }

  private void reportReceives() {
    boolean more = true;
    while (more) {
      more = reportReceive();
    }
  }

  /** Fails with the acknowledgements that are under way lost, so delivered requests flush too. */
  void fail() {
    failFrom(0);
  }

  /**
   * Fails behind the acknowledgements that are under way, so delivered sends and writes succeed.
   */
  void failAfterDelivery() {
    int kept = 0;
    while (kept < sends.unreported() && sends.unreported(kept).opcode != Opcode.READ) {
      kept++;
    }
    failFrom(kept);
  }

  /** Flushes everything but the first {@code kept} unreported requests and the filled receives. */
  private void failFrom(int kept) {
    if (failed) {
      return;
    }
    failed = true;
    for (int i = kept; i < sends.unreported(); i++) {
      sends.unreported(i).status = CompletionStatus.FLUSHED;
    }
    sends.flushUnexecuted();
    if (!owner.isClosed()) {
      reportReceives();
    }
    receives.flushUnexecuted();
    wakeBothEnds();
  }
}
