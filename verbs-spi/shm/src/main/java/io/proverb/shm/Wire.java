package io.proverb.shm;

import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What two drivers share, however many queue pairs join them: a lane each way, a doorbell each, and
 * each other's heap. It lasts until either driver closes or dies.
 */
final class Wire implements ControlLine.Handler {
  private static final long FILE_BYTES = 2 * Lane.BYTES;

  private record Notice(int kind, int target, int source, int detail) {}

  private final ShmDevice device;
  private final long peer;
  private final SharedFile file;
  private final Doorbell doorbell;
  private final ControlLine line;
  private final LaneReader reader;
  private final LaneWriter writer;
  private final Set<ShmQueuePair> users = new LinkedHashSet<>();
  private final ArrayDeque<Notice> notices = new ArrayDeque<>();
  private @Nullable SharedFile peerHeap;
  private boolean broken;
  private boolean closed;
  private boolean peerGone;

  private Wire(ShmDevice device, long peer, SharedFile file, ControlLine line, boolean caller)
      throws VerbsException {
    this.device = device;
    this.peer = peer;
    this.file = file;
    this.line = line;
    reader = new LaneReader(file.address() + (caller ? 0 : Lane.BYTES));
    writer = new LaneWriter(file.address() + (caller ? Lane.BYTES : 0));
    try {
      doorbell = new Doorbell(device.context().reactor());
    } catch (VerbsException e) {
      file.close();
      throw e;
    }
  }

  /** Opens a wire over a line to the peer's driver. It is up once the peer has answered. */
  static Wire call(ShmDevice device, long peer, ControlLine line) throws VerbsException {
    Wire wire = new Wire(device, peer, SharedFile.create("proverb-wire", FILE_BYTES), line, true);
    try {
      wire.file.reserve(0, FILE_BYTES);
      line.listen(wire);
    } catch (VerbsException e) {
      wire.close();
      throw e;
    }
    wire.greet(device.heap().file().descriptor(), wire.doorbell.peerEnd(), wire.file.descriptor());
    wire.file.closeDescriptor();
    return wire;
  }

  /** Answers a peer's {@link #call}. */
  static Wire answer(ShmDevice device, ControlLine line, ControlMessage message, int[] descriptors)
      throws VerbsException {
    if (!(message instanceof ControlMessage.Hello hello) || descriptors.length != 3) {
      throw ControlLine.unexpected(message);
    }
    SharedFile file = SharedFile.attach(descriptors[2], FILE_BYTES, FILE_BYTES);
    file.closeDescriptor();
    Wire wire = new Wire(device, hello.driver(), file, line, false);
    try {
      wire.attach(hello, descriptors);
    } catch (VerbsException e) {
      line.reject(e.getMessage());
      wire.close();
      throw e;
    }
    wire.greet(device.heap().file().descriptor(), wire.doorbell.peerEnd());
    line.close();
    return wire;
  }

  private void greet(int... descriptors) {
    line.send(
        new ControlMessage.Hello(device.context().id(), Membarrier.isAvailable()), descriptors);
    doorbell.releasePeerEnd();
  }

  private void attach(ControlMessage.Hello hello, int[] descriptors) throws VerbsException {
    doorbell.watch(this::onRung, this::onPeerGone);
    peerHeap = SharedFile.attach(descriptors[0], HeapLayout.MIN_BYTES, HeapLayout.MAX_BYTES);
    writer.attach(descriptors[1], hello.issuesBarriers());
    descriptors[1] = -1;
  }

  @Override
  public void onMessage(ControlMessage message, int[] descriptors) throws VerbsException {
    if (message instanceof ControlMessage.Reject reject) {
      throw new VerbsException(Reason.REFUSED, "the peer cannot share memory: " + reject.reason());
    }
    if (!(message instanceof ControlMessage.Hello hello)
        || hello.driver() != peer
        || descriptors.length != 2) {
      throw ControlLine.unexpected(message);
    }
    attach(hello, descriptors);
    line.close();
    List.copyOf(users).forEach(ShmQueuePair::onWireUp);
    // Whatever was put in the lane before now rang no bell.
    writer.ring();
    onRung();
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (!closed) {
      device.wires().drain(peer);
      List.copyOf(users).forEach(queuePair -> queuePair.end(cause));
      device.wires().remove(this);
      close();
      if (peerGone && device.wires().to(peer).isEmpty()) {
        device.reservations().onPeerGone(peer);
      }
    }
  }

  private void onPeerGone() {
    peerGone = true;
    onEnded(new VerbsException(Reason.DISCONNECTED, "the peer's process closed or died"));
  }

  private void onRung() {
    device.wires().serve(this);
    sendNotices();
    device.stalls().retry();
  }

  long peer() {
    return peer;
  }

  /** The peer's heap, once the wire is up. */
  @Nullable SharedFile peerHeap() {
    return peerHeap;
  }

  /** Takes the peer's answer now, if it has come. Its first sends may have overtaken it. */
  void takeAnswer() {
    if (peerHeap == null) {
      line.read();
    }
  }

  boolean isPeerGone() {
    return peerGone;
  }

  LaneReader reader() {
    return reader;
  }

  LaneWriter writer() {
    return writer;
  }

  void join(ShmQueuePair queuePair) {
    users.add(queuePair);
  }

  void leave(ShmQueuePair queuePair) {
    users.remove(queuePair);
  }

  /**
   * Sends word about a connection, behind all that is in the lane, and wakes the peer's reactor.
   */
  void tell(int kind, int target, int source, int detail) {
    notices.add(new Notice(kind, target, source, detail));
    sendNotices();
  }

  private void sendNotices() {
    while (!closed && !notices.isEmpty() && writer.hasRoom(0)) {
      Notice notice = notices.remove();
      writer.publish(notice.kind, notice.target, notice.source, 0, notice.detail);
      writer.ring();
    }
  }

  /** Whether a notice waits for room, which later entries must not take first. */
  boolean hasNotices() {
    return !notices.isEmpty();
  }

  /** Hands up to {@code limit} entries to their queue pairs, and returns how many there were. */
  int drain(int limit) {
    int count = 0;
    for (; count < limit && !broken; count++) {
      long header = reader.peek();
      if (header == 0) {
        break;
      }
      take(header);
    }
    return count;
  }

  private void take(long header) {
    int kind = Lane.kind(header);
    int length = Lane.length(header);
    int payload = kind == Lane.CARRIED ? length : 0;
    if (length < 0 || payload > Lane.MAX_PAYLOAD) {
      corrupt();
      return;
    }
    long entry = reader.entry();
    long second = Raw.getLong(entry + Lane.SOURCE_AND_DETAIL);
    int detail = (int) second;
    int source = (int) (second >>> 32);
    ShmQueuePair target = device.queuePair(Lane.target(header));
    if (target != null && !target.isConnectedTo(peer, source)) {
      target = null;
    }
    if (kind > Lane.PLACED) {
      takeNotice(header, target, source, detail);
    } else if (target != null) {
      target
          .receives()
          .deliver(kind == Lane.CARRIED ? entry + Lane.HEADER_BYTES : 0, length, detail);
    }
    if (reader.advance(payload)) {
      writer.ring();
    }
  }

  private void takeNotice(long header, @Nullable ShmQueuePair target, int source, int detail) {
    if (Lane.kind(header) == Lane.ENDED) {
      if (target != null) {
        target.onPeerEnded(Outcome.of(detail));
      }
    } else if (target == null || !target.onPeerReady(this)) {
      tell(
          Lane.ENDED,
          source & HeapLayout.MAX_QUEUE_PAIR_NUMBER,
          Lane.target(header),
          Outcome.DONE.code());
    }
  }

  private void corrupt() {
    broken = true;
    VerbsException cause =
        new VerbsException(Reason.PEER_VIOLATION, "the peer wrote a malformed entry in its ring");
    device
        .context()
        .later(() -> List.copyOf(device.wires().to(peer)).forEach(wire -> wire.onEnded(cause)));
  }

  /** Whether the peer may still be in the copy that this mark stood for. */
  boolean mayStillShow(long mark) {
    return closed ? !peerGone : reader.mark() == mark;
  }

  void close() {
    if (closed) {
      return;
    }
    closed = true;
    broken = true;
    line.close();
    doorbell.close();
    writer.close();
    file.close();
    if (peerHeap != null) {
      peerHeap.close();
    }
  }
}
