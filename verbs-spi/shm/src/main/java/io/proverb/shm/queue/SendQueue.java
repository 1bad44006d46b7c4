package io.proverb.shm.queue;

import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Region;
import io.proverb.shm.memory.SharedFile;
import io.proverb.shm.memory.Window;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's send queue. A request is inline out while it is being posted; only one that must
 * wait is copied, and then all behind it are too.
 */
final class SendQueue {

  private static final long TRANSPORT_RETRY_NS = 250_000_000;
  private static final long RNR_RETRY_NS = 50_000_000;
  private static final long ENDLESS = -1;

  private final ShmQueuePair owner;
  private final ShmDomain domain;
  private final ShmCompletionQueue completions;
  private final int depth;
  private final int pieces;
  private final WaitingRequests backlog = new WaitingRequests();

  private Retries retries = Retries.NO_RNR;
  private int psn;
  private boolean mayRead;
  private @Nullable RemoteQueuePair responder;
  private int posted;
  private int finished;
  private int retired;
  private boolean stalled;
  private boolean listed;
  private boolean flushing;
  private int waitingFor;
  private long deadlineNs;

  SendQueue(
      ShmQueuePair owner,
      ShmDomain domain,
      ShmCompletionQueue completions,
      QueueCapacity capacity) {
    this.owner = owner;
    this.domain = domain;
    this.completions = completions;
    depth = capacity.sendDepth();
    pieces = capacity.scatterEntries();
  }

  public void configure(Retries retries, int psn, boolean mayRead) {
    this.retries = retries;
    this.psn = psn;
    this.mayRead = mayRead;
  }

  void post(SendRequest request) {
    check(request);
    if (flushing) {
      finish(request, CompletionStatus.FLUSHED);
    } else if (stalled) {
      hold(request);
    } else {
      Outcome outcome = attempt(request);
      if (outcome == Outcome.DONE) {
        finish(request, CompletionStatus.SUCCESS);
      } else {
        onSetback(request, outcome);
      }
    }
    posted++;
  }

  private void check(SendRequest request) {
    if (posted - retired >= depth) {
      throw new IllegalStateException(
          "the send queue is full: all " + depth + " entries are in use");
    }
    boolean read = request.opcode() == Opcode.READ;
    if (request.entries() > (read ? 1 : pieces)) {
      throw new IllegalArgumentException(
          "this request may have " + (read ? 1 : pieces) + " pieces, not " + request.entries());
    }
    if (request.isInline() && (read || request.totalLength() > ShmDevice.MAX_MESSAGE_BYTES)) {
      throw new IllegalArgumentException(
          "only a send or write of up to " + ShmDevice.MAX_MESSAGE_BYTES + " bytes can be inline");
    }
  }

  private void onSetback(SendRequest request, Outcome outcome) {
    waitingFor = Outcome.DONE.code();
    if (keepsWaiting(outcome)) {
      hold(request);
      stalled = true;
      domain.device().blockedSends().add(this, listed);
      listed = true;
    } else {
      finish(request, outcome.status());
      owner.fail(outcome);
    }
  }

  private void hold(SendRequest request) {
    backlog.add(request, ownsMemory(request));
  }

  /** Written out, because this runs for every request and a loop is slower. */
  private boolean ownsMemory(SendRequest request) {
    int entries = request.entries();
    return (entries < 1 || owns(request.region(0)))
        && (entries < 2 || owns(request.region(1)))
        && (entries < 3 || owns(request.region(2)))
        && (entries < 4 || owns(request.region(3)));
  }

  private boolean owns(@Nullable MemoryRegion memory) {
    return memory == null || (memory instanceof Region region && region.serves(domain));
  }

  private Outcome attempt(SendRequest request) {
    if (!ownsMemory(request)) {
      return Outcome.BAD_MEMORY;
    }
    if (request.totalLength() > ShmDevice.MAX_MESSAGE_BYTES) {
      return Outcome.OVER_LIMIT;
    }
    RemoteQueuePair peer = responder;
    if (peer == null) {
      Outcome outcome = attach();
      return outcome == Outcome.DONE ? attempt(request) : outcome;
    }
    int length = (int) request.totalLength();
    Opcode opcode = request.opcode();
    if (opcode == Opcode.WRITE) {
      return peer.transfer(request, length, HeapLayout.MAY_WRITE);
    }
    if (opcode == Opcode.READ) {
      return mayRead ? peer.transfer(request, length, HeapLayout.MAY_READ) : Outcome.NO_READS;
    }
    if (opcode == Opcode.BIND) {
      return request.window() instanceof Window window && window.serves(domain)
          ? Outcome.DONE
          : Outcome.BAD_MEMORY;
    }
    return peer.send(request, length);
  }

  private Outcome attach() {
    PeerChannel channel = owner.channel();
    SharedFile heap = channel == null ? null : channel.peerHeap();
    if (channel == null || heap == null) {
      return Outcome.NO_CHANNEL;
    }

    RemoteQueuePair peer =
        new RemoteQueuePair(channel.writer(), heap, owner.remoteNumber(), owner.number());
    Outcome outcome = peer.attach(domain.device().context().id(), psn);
    if (outcome == Outcome.DONE) {
      responder = peer;
    }
    return outcome;
  }

  int psn() {
    return psn;
  }

  private boolean keepsWaiting(Outcome outcome) {
    if (!outcome.mayPass()) {
      return false;
    }
    long patienceNs = patienceNs(outcome);
    if (patienceNs == ENDLESS) {
      return true;
    }
    long nowNs = domain.device().context().reactor().now();
    if (waitingFor != outcome.code()) {
      waitingFor = outcome.code();
      deadlineNs = nowNs + patienceNs;
    }
    return nowNs - deadlineNs < 0;
  }

  private long patienceNs(Outcome outcome) {
    int rnr = retries.receiverNotReady();
    return switch (outcome) {
      case NOT_CONNECTED -> (retries.transport() + 1) * TRANSPORT_RETRY_NS;
      case NO_RECEIVE -> rnr == Retries.ENDLESS ? ENDLESS : rnr * RNR_RETRY_NS;
      // The peer may be paused. Its death is noticed at once, by other means.
      default -> ENDLESS;
    };
  }

  /** Carries out what has become possible. Returns whether anything still waits. */
  boolean retry() {
    while (stalled) {
      SendRequest request = backlog.first();
      Outcome outcome = attempt(request);
      if (keepsWaiting(outcome)) {
        return true;
      }
      finish(request, outcome.status());
      backlog.removeFirst();
      waitingFor = Outcome.DONE.code();
      stalled = !backlog.isEmpty();
      if (outcome != Outcome.DONE) {
        owner.fail(outcome);
      }
    }
    listed = false;
    return false;
  }

  /** The poller is about to sleep, so the peer should ring when it has a receive. */
  void askForReceive() {
    if (stalled && responder != null) {
      responder.askForReceive();
    }
  }

  private void finish(SendRequest request, CompletionStatus status) {
    finished++;
    if (request.isSignalled() || status != CompletionStatus.SUCCESS) {
      Opcode opcode = request.opcode();
      completions.add(
          request.id(),
          status,
          opcode == Opcode.SEND_WITH_INVALIDATE ? Opcode.SEND : opcode,
          (int) request.totalLength(),
          owner.number(),
          finished);
    }
  }

  /** The completion of the request with this sequence number was polled. */
  void retire(int sequence) {
    retired = sequence;
  }

  /** Stops for good. What waits is reported as flushed, or else dropped. */
  void stop(boolean report) {
    flushing = true;
    stalled = false;
    responder = null;
    for (; !backlog.isEmpty(); backlog.removeFirst()) {
      if (report) {
        finish(backlog.first(), CompletionStatus.FLUSHED);
      }
    }
  }
}
