package io.proverb.verbs.testkit;

import io.proverb.verbs.Capability;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.DirectPath;
import io.proverb.verbs.Opcode;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.ReceiveRequest;
import io.proverb.verbs.ScatterList;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A queue pair as its user and a test see it. Its {@link Transport} moves the work. */
final class SimQueuePair extends Resource implements SimulatedQueuePair {
  final SimDomain domain;
  final SimDriver driver;
  final SimulatedDevice device;
  final SimCompletionQueue completions;
  final WorkQueue sends;
  final WorkQueue receives;
  final Transport transport;
  long rnrEvents;

  private final int number;
  private final QueueCapacity capacity;
  private final QueuePairListener listener;
  private final @Nullable SimConnection connection;
  private boolean ended;

  SimQueuePair(
      SimDomain domain,
      SimCompletionQueue completions,
      QueueCapacity capacity,
      QueuePairListener listener,
      @Nullable SimConnection connection) {
    super(domain);
    this.domain = domain;
    this.completions = completions;
    this.capacity = capacity;
    this.listener = listener;
    this.connection = connection;
    driver = domain.context.driver;
    device = domain.context.device;
    number = fabric.nextQueuePairNumber();
    sends =
        new WorkQueue(
            "send", capacity.sendDepth(), capacity.scatterEntries(), capacity.inlineBytes());
    receives = new WorkQueue("receive", capacity.receiveDepth(), capacity.scatterEntries(), 0);
    transport = new Transport(this);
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
    synchronized (fabric.lock) {
      enter(SetupCall.CONNECT);
      if (connection != null || transport.path.isSet()) {
        throw new IllegalStateException(this + " is managed, or already connected");
      }
      SimulatedDevice.checkMtu(path.mtu());
      device.checkLimit(
          "a read depth",
          path.readDepth(),
          0,
          Math.min(device.limits.initiatorDepth(), device.limits.responderResources()));
      transport.path.set(path);
    }
  }

  @Override
  public void post(SendRequest first) {
    synchronized (fabric.lock) {
      checkOpen();
      if (!transport.path.mayPost && !transport.failed) {
        throw new IllegalStateException(this + " is not connected; wait until it is established");
      }
      try {
        boolean head = true;
        for (SendRequest request = first; request != null; request = request.next()) {
          check(request);
          sends.vacant().load(request);
          sends.commit();
          if (request.window() instanceof SimWindow window) {
            window.bindingOn = this;
          }
          if (fabric.tap != null) {
            fabric.tap.accept(describe(request, head));
          }
          head = false;
        }
      } finally {
        transport.onPosted();
      }
    }
  }

  @Override
  public void post(ReceiveRequest first) {
    synchronized (fabric.lock) {
      checkOpen();
      try {
        boolean head = true;
        for (ReceiveRequest request = first; request != null; request = request.next()) {
          checkPieces(request, capacity.scatterEntries());
          receives.vacant().load(request);
          receives.commit();
          if (fabric.tap != null) {
            fabric.tap.accept(
                new PostedRequest(
                    this,
                    request.id(),
                    Opcode.RECEIVE,
                    true,
                    false,
                    false,
                    head,
                    request.next() == null,
                    request.totalLength(),
                    0,
                    0,
                    ByteBuffer.allocate(0)));
          }
          head = false;
        }
      } finally {
        transport.onPosted();
      }
    }
  }

  @Override
  public SharedMemory map(long address, int remoteKey, long length) throws VerbsException {
    synchronized (fabric.lock) {
      return SimMapping.of(this, address, remoteKey, length);
    }
  }

  private void check(SendRequest request) {
    Opcode opcode = request.opcode();
    checkPieces(request, opcode == Opcode.READ ? 1 : capacity.scatterEntries());
    if (request.isInline() && opcode == Opcode.READ) {
      throw new IllegalArgumentException("an RDMA read needs registered memory, not inline data");
    }
    if (request.isInline() && request.totalLength() > capacity.inlineBytes()) {
      throw new IllegalArgumentException(
          request.totalLength()
              + " bytes are inline, but "
              + this
              + " was granted "
              + capacity.inlineBytes());
    }
    if (opcode == Opcode.SEND_WITH_INVALIDATE && !device.has(Capability.SEND_WITH_INVALIDATE)) {
      throw new IllegalArgumentException(device + " lacks " + Capability.SEND_WITH_INVALIDATE);
    }
    if (opcode == Opcode.BIND) {
      if (!(request.window() instanceof SimWindow window) || !window.needsBind()) {
        throw new IllegalArgumentException(request.window() + " takes no bind on " + device);
      }
      window.checkOpen();
    }
  }

  private void checkPieces(ScatterList request, int most) {
    if (request.entries() > most) {
      throw new IllegalArgumentException(
          "the request has " + request.entries() + " pieces, but may have " + most + " on " + this);
    }
  }

  private PostedRequest describe(SendRequest request, boolean head) {
    boolean send =
        request.opcode() == Opcode.SEND || request.opcode() == Opcode.SEND_WITH_INVALIDATE;
    byte[] payload = new byte[send ? Math.toIntExact(request.totalLength()) : 0];
    if (send) {
      Work.gather(request, MemorySegment.ofArray(payload));
    }
    return new PostedRequest(
        this,
        request.id(),
        request.opcode(),
        request.isSignalled(),
        request.isSolicited(),
        request.isInline(),
        head,
        request.next() == null,
        request.totalLength(),
        request.remoteAddress(),
        request.remoteKey(),
        ByteBuffer.wrap(payload));
  }

  void establish(ConnectParameters peer) {
    if (!transport.failed) {
      transport.path.mayPost = true;
      driver.deliver(this, () -> listener.onEstablished(peer));
    }
  }

  /** Fails the queue pair, and tells its listener unless that has heard or asked for the end. */
  void end(VerbsException.Reason reason, String message) {
    transport.fail();
    if (!ended) {
      ended = true;
      VerbsException cause = new VerbsException(reason, message);
      driver.deliver(this, () -> listener.onEnded(cause));
    }
  }

  @Override
  public void disconnect() {
    synchronized (fabric.lock) {
      checkOpen();
      hangUp();
      fabric.flow();
    }
  }

  private void hangUp() {
    ended = true;
    transport.fail();
    if (connection != null) {
      connection.hangUp();
    }
  }

  @Override
  void release() {
    fabric.queuePairs.remove(number);
    completions.users.remove(this);
    transport.cancelTimer();
    hangUp();
  }

  @Override
  public SimulatedHost host() {
    return host;
  }

  @Override
  public SimulatedDevice device() {
    return device;
  }

  @Override
  public Optional<SimulatedQueuePair> peer() {
    synchronized (fabric.lock) {
      return Optional.ofNullable(transport.path.peer());
    }
  }

  @Override
  public boolean isFailed() {
    synchronized (fabric.lock) {
      return transport.failed;
    }
  }

  @Override
  public int postedReceives() {
    synchronized (fabric.lock) {
      return receives.unexecuted();
    }
  }

  @Override
  public int outstandingSends() {
    synchronized (fabric.lock) {
      return sends.inUse();
    }
  }

  @Override
  public long rnrEvents() {
    synchronized (fabric.lock) {
      return rnrEvents;
    }
  }

  @Override
  public void holdSendCompletions(boolean hold) {
    fabric.change(() -> transport.holdingSends = hold);
  }

  @Override
  public void holdReceiveCompletions(boolean hold) {
    fabric.change(() -> transport.holdingReceives = hold);
  }

  @Override
  public void pause(boolean paused) {
    fabric.change(() -> transport.paused = paused);
  }

  @Override
  public void breakNow() {
    fabric.change(() -> end(VerbsException.Reason.DEVICE_FAILURE, "injected failure of " + this));
  }

  @Override
  public void breakAfter(int requests) {
    if (requests <= 0) {
      breakNow();
    } else {
      fabric.change(() -> transport.requestsUntilBreak = requests);
    }
  }

  @Override
  public void completeNextUnsignalled() {
    fabric.change(() -> transport.strayCompletions++);
  }

  @Override
  public String toString() {
    return "queue pair " + number + " on " + device;
  }
}
