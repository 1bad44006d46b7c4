package io.proverb.shm.queue;

import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.Holders;
import io.proverb.shm.memory.InFlightCopy;
import io.proverb.shm.memory.KeyedRange;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.memory.SharedFile;
import io.proverb.shm.memory.SlotTable;
import io.proverb.shm.ring.Ring;
import io.proverb.verbs.CompletionStatus;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.Retries;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue pair's life: connecting, failing and closing. Its two queues do the rest. */
public final class ShmQueuePair implements QueuePair {
  private static final int GENERATION_BITS = 8;
  private static final int PSN_MASK = 0xFFFFFF;

  /** How long a peer gets to notice a revocation, before it is taken to be paused. */
  private static final long GRACE_NS = 100_000;

  private static final int ANY_KEY = 0;

  private enum State {
    NEW,
    CONNECTED,
    FAILED,
    CLOSED
  }

  private final ShmDomain domain;
  private final ShmDevice device;
  private final ShmCompletionQueue completions;
  private final QueueCapacity capacity;
  private final QueuePairListener listener;
  private final @Nullable ManagedConnection handshake;
  private final SendQueue sends;
  private final ReceiveQueue receives;
  private final int number;
  private final long record;

  private final List<InFlightCopy> pausedCopies = new ArrayList<>();
  private State state = State.NEW;
  private long remoteDriver;
  private int remoteNumber;
  private @Nullable PeerChannel channel;
  private boolean endKnown;

  ShmQueuePair(
      ShmDomain domain,
      ShmCompletionQueue completions,
      QueueCapacity capacity,
      QueuePairListener listener,
      @Nullable ManagedConnection handshake)
      throws VerbsException {
    this.domain = domain;
    this.completions = completions;
    this.capacity = capacity;
    this.listener = listener;
    this.handshake = handshake;
    device = domain.device();
    SlotTable<ShmQueuePair> table = device.queuePairs();
    int slot = table.take();
    number = table.generation(slot, GENERATION_BITS) * HeapLayout.QUEUE_PAIR_SLOTS + slot;
    record = device.heap().address() + HeapLayout.queuePair(number);
    sends = new SendQueue(this, domain, completions, capacity);
    try {
      receives = new ReceiveQueue(this, domain, completions, capacity);
    } catch (VerbsException e) {
      table.free(slot);
      throw e;
    }
    receives.describe(record);
    Raw.putLong(record + HeapLayout.QP_DOMAIN, domain.id());
    Raw.release(record + HeapLayout.QP_STATE, HeapLayout.state(number, 0));
    table.set(slot, this);
    completions.join(this);
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public QueueCapacity capacity() {
    return capacity;
  }

  SendQueue sends() {
    return sends;
  }

  ReceiveQueue receives() {
    return receives;
  }

  long remoteDriver() {
    return remoteDriver;
  }

  int remoteNumber() {
    return remoteNumber;
  }

  /** The channel on which this end sends. */
  public @Nullable PeerChannel channel() {
    return channel;
  }

  public boolean isNew() {
    return state == State.NEW;
  }

  boolean isConnectedTo(long driver, int source) {
    return remoteDriver == driver && remoteNumber == source && source != 0;
  }

  @Override
  public void connect(DirectPath path) throws VerbsException {
    if (handshake != null || state != State.NEW) {
      throw new IllegalStateException("only a new, unmanaged queue pair can be connected directly");
    }
    int remote = path.remoteQueuePair();
    if (remote < 1
        || remote > HeapLayout.MAX_QUEUE_PAIR_NUMBER
        || !ShmDevice.isShm(path.remoteGid())) {
      throw new VerbsException(
          Reason.UNREACHABLE,
          "queue pair " + remote + " at " + path.remoteGid() + " is not on shm");
    }
    PeerChannel reached = device.channels().reach(path.remoteGid().low());
    sends.configure(path.retries(), path.localPsn() & PSN_MASK, path.readDepth() != 0);
    open(reached.peer(), remote, path.remotePsn() & PSN_MASK);
    use(reached);
  }

  /** Lets one remote queue pair of a managed connection send to this one. */
  public void open(long driver, int remote, Retries retries, boolean mayRead) {
    sends.configure(retries, 0, mayRead);
    open(driver, remote, 0);
  }

  private void open(long driver, int remote, int remotePsn) {
    remoteDriver = driver;
    remoteNumber = remote;
    state = State.CONNECTED;
    Raw.putLong(record + HeapLayout.QP_REMOTE_DRIVER, driver);
    Raw.putInt(record + HeapLayout.QP_REMOTE_PSN, remotePsn);
    Raw.putInt(record + HeapLayout.QP_HOLDER_BIT, domain.assignBit(driver));
    Raw.release(record + HeapLayout.QP_STATE, HeapLayout.state(number, remote));
  }

  public void use(PeerChannel chosen) {
    channel = chosen;
    chosen.join(this);
    if (chosen.peerHeap() != null) {
      onChannelUp();
    }
  }

  void onChannelUp() {
    if (handshake != null && state == State.CONNECTED) {
      handshake.onChannelUp(Objects.requireNonNull(channel));
    }
  }

  /** The connecting end is ready. Returns false if this end no longer wants the connection. */
  boolean onPeerReady(PeerChannel from) {
    if (state != State.CONNECTED || channel != null) {
      return false;
    }
    use(from);
    return true;
  }

  public void reportEstablished(ConnectParameters peer) {
    report(() -> listener.onEstablished(peer));
  }

  private void report(Runnable event) {
    device
        .context()
        .later(
            () -> {
              if (state != State.CLOSED) {
                event.run();
              }
            });
  }

  @Override
  public void post(SendRequest first) {
    if (state != State.CONNECTED && state != State.FAILED) {
      throw misuse();
    }
    for (SendRequest request = first; request != null; request = request.next()) {
      sends.post(request);
    }
  }

  @Override
  public void post(ReceiveRequest first) {
    if (state == State.CLOSED) {
      throw misuse();
    }
    receives.post(first);
  }

  @Override
  public SharedMemory map(long address, int remoteKey, long length) throws VerbsException {
    List.copyOf(device.channels().to(remoteDriver)).forEach(PeerChannel::takeAnswer);
    for (PeerChannel candidate : device.channels().to(remoteDriver)) {
      SharedFile heap = candidate.peerHeap();
      if (state == State.CONNECTED && heap != null) {
        RemoteQueuePair peer = new RemoteQueuePair(candidate.writer(), heap, remoteNumber, number);
        if (peer.attach(device.context().id(), sends.psn()) == Outcome.DONE) {
          int bit = peer.holderBit();
          Holders holders = peer.join(address, remoteKey, length, bit);
          return device.mappings().add(candidate, remoteKey, holders, bit, address, length);
        }
      }
    }
    throw new VerbsException(
        Reason.DISCONNECTED, "cannot map memory: the queue pairs are not both connected");
  }

  private IllegalStateException misuse() {
    return new IllegalStateException(
        state == State.CLOSED ? "the queue pair is closed" : "the queue pair is not connected yet");
  }

  @Override
  public void disconnect() {
    if (state == State.CLOSED) {
      throw misuse();
    }
    endKnown = true;
    fail(Outcome.DONE);
  }

  void onPeerEnded(Outcome outcome) {
    CompletionStatus status =
        switch (outcome) {
          case SHORT_RECEIVE -> CompletionStatus.LOCAL_LENGTH;
          case BAD_RECEIVE -> CompletionStatus.LOCAL_PROTECTION;
          default -> null;
        };
    String cause =
        switch (outcome) {
          case DONE, GONE -> "the peer disconnected";
          case BAD_KEY -> "the peer tried to use memory that it was not granted";
          case SHORT_RECEIVE -> "the peer sent a message longer than the receive";
          default -> "the peer's request failed: " + outcome.status().description();
        };
    boolean violation = outcome.failsResponder() && outcome != Outcome.BAD_RECEIVE;
    receives.refuse(status, violation ? Reason.PEER_VIOLATION : Reason.DISCONNECTED, cause);
  }

  /** Fails the queue pair and tells its listener why. */
  public void end(VerbsException cause) {
    // Failing takes in what the peer sent last, which may be a better cause.
    fail(Outcome.DONE);
    if (!endKnown) {
      endKnown = true;
      report(() -> listener.onEnded(cause));
    }
  }

  /** Flushes both queues, after the sends that the peer has completed. */
  void fail(Outcome outcome) {
    if (state == State.NEW || state == State.CONNECTED) {
      stop(State.FAILED, outcome);
      device.channels().drain(remoteDriver);
      receives.takePlaced();
      receives.flush();
      if (outcome == Outcome.GONE && handshake != null) {
        end(new VerbsException(Reason.DISCONNECTED, "the peer disconnected"));
      }
    }
  }

  private void stop(State next, Outcome outcome) {
    state = next;
    Raw.release(record + HeapLayout.QP_STATE, 0);
    sends.stop(next == State.FAILED);
    if (channel != null && (handshake != null || outcome.failsResponder())) {
      channel.tell(Ring.ENDED, remoteNumber, number, outcome.code());
    }
    if (handshake != null) {
      handshake.hangUp();
    }
    expel(ANY_KEY);
  }

  /** Sees to it that the peer does not go on using a key that was just revoked. */
  void evict(int key) {
    if (state == State.CONNECTED) {
      expel(key);
    }
  }

  private void expel(int key) {
    for (PeerChannel inbound : device.channels().to(remoteDriver)) {
      inbound.reader().synchronize(HeapLayout.isWindow(key));
      long mark = inbound.reader().mark();
      if (InFlightCopy.numberOf(mark) == number && (key == ANY_KEY || key == (int) mark)) {
        awaitExit(new InFlightCopy(inbound::mayStillShow, mark));
      }
    }
  }

  private void awaitExit(InFlightCopy copy) {
    long startNs = System.nanoTime();
    while (copy.isInside()) {
      if (System.nanoTime() - startNs > GRACE_NS) {
        pausedCopies.add(copy);
        KeyedRange grant = device.heap().grant(copy.key());
        if (grant != null && grant.domain == domain) {
          grant.region().abandonTo(copy);
        }
        return;
      }
      Thread.onSpinWait();
    }
  }

  @Override
  public void close() {
    if (state == State.CLOSED) {
      return;
    }
    if (state != State.FAILED) {
      stop(State.CLOSED, Outcome.DONE);
    }
    state = State.CLOSED;
    if (channel != null) {
      channel.leave(this);
    }
    device.queuePairs().free(HeapLayout.queuePairSlot(number));
    receives.free(pausedCopies);
    completions.leave(this);
    domain.forget(this);
  }
}
