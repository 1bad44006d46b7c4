package io.proverb.shm.queue;

import io.proverb.shm.control.ControlMessage;
import io.proverb.shm.control.ControlSocket;
import io.proverb.shm.memory.HeapLayout;
import io.proverb.shm.memory.PeerMappings;
import io.proverb.shm.memory.Raw;
import io.proverb.shm.memory.SharedFile;
import io.proverb.shm.ring.Doorbell;
import io.proverb.shm.ring.Membarrier;
import io.proverb.shm.ring.Ring;
import io.proverb.shm.ring.RingReader;
import io.proverb.shm.ring.RingWriter;
import io.proverb.verbs.VerbsException;
import io.proverb.verbs.VerbsException.Reason;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What two drivers share, however many queue pairs join them: a ring each way, a doorbell each, and
 * each other's heap. It lasts until either driver closes or dies.
 */
public final class PeerChannel implements ControlSocket.Handler, PeerMappings.Peer {
  private static final long FILE_BYTES = 2 * Ring.BYTES;

  private final ShmDevice device;
  private final long peer;
  private final SharedFile file;
  private final Doorbell doorbell;
  private final ControlSocket line;
  private final RingReader reader;
  private final RingWriter writer;
  private final Set<ShmQueuePair> users = new LinkedHashSet<>();

  private @Nullable SharedFile peerHeap;
  private boolean broken;
  private boolean closed;
  private boolean peerGone;

  private PeerChannel(
      ShmDevice device, long peer, SharedFile file, ControlSocket line, boolean caller)
      throws VerbsException {
    this.device = device;
    this.peer = peer;
    this.file = file;
    this.line = line;
    reader = new RingReader(file.address() + (caller ? 0 : Ring.BYTES));
    writer = new RingWriter(file.address() + (caller ? Ring.BYTES : 0));
    try {
      doorbell = new Doorbell(device.context().reactor());
    } catch (VerbsException e) {
      file.close();
      throw e;
    }
  }

  /** Opens a channel over a line to the peer's driver. It is up once the peer has answered. */
  static PeerChannel call(ShmDevice device, long peer, ControlSocket line) throws VerbsException {
    PeerChannel channel =
        new PeerChannel(device, peer, SharedFile.create("proverb-rings", FILE_BYTES), line, true);
    try {
      channel.file.reserve(0, FILE_BYTES);
      line.listen(channel);
    } catch (VerbsException e) {
      channel.close();
      throw e;
    }
    channel.greet(
        device.heap().file().descriptor(), channel.doorbell.peerEnd(), channel.file.descriptor());
    channel.file.closeDescriptor();
    return channel;
  }

  /** Answers a peer's {@link #call}. */
  static PeerChannel answer(
      ShmDevice device, ControlSocket line, ControlMessage message, int[] descriptors)
      throws VerbsException {
    if (!(message instanceof ControlMessage.Hello hello) || descriptors.length != 3) {
      throw ControlSocket.unexpected(message);
    }
    SharedFile file = SharedFile.attach(descriptors[2], FILE_BYTES, FILE_BYTES);
    file.closeDescriptor();
    PeerChannel channel = new PeerChannel(device, hello.driver(), file, line, false);
    try {
      channel.attach(hello, descriptors);
    } catch (VerbsException e) {
      line.reject(e.getMessage());
      channel.close();
      throw e;
    }
    channel.greet(device.heap().file().descriptor(), channel.doorbell.peerEnd());
    line.close();
    return channel;
  }

  private void greet(int... descriptors) {
    line.send(
        new ControlMessage.Hello(device.context().id(), Membarrier.isAvailable()), descriptors);
    doorbell.releasePeerEnd();
  }

  private void attach(ControlMessage.Hello hello, int[] descriptors) throws VerbsException {
    doorbell.watch(reader, this::onRung, this::onPeerGone);
    peerHeap = SharedFile.attachHeap(peer, descriptors[0]);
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
      throw ControlSocket.unexpected(message);
    }
    attach(hello, descriptors);
    line.close();
    List.copyOf(users).forEach(ShmQueuePair::onChannelUp);
    // Whatever was put in the ring before now rang no bell.
    writer.wakeReader();
    onRung();
  }

  @Override
  public void onEnded(VerbsException cause) {
    if (!closed) {
      device.channels().drain(peer);
      List.copyOf(users).forEach(queuePair -> queuePair.end(cause));
      device.channels().remove(this);
      close();
      if (peerGone && device.channels().to(peer).isEmpty()) {
        device.heap().reservations().onPeerGone(peer);
      }
    }
  }

  private void onPeerGone() {
    peerGone = true;
    onEnded(new VerbsException(Reason.DISCONNECTED, "the peer's process closed or died"));
  }

  private void onRung() {
    device.channels().serve(this);
    flush();
    device.blockedSends().retry();
  }

  @Override
  public long peer() {
    return peer;
  }

  @Override
  public @Nullable SharedFile peerHeap() {
    return peerHeap;
  }

  /** Takes the peer's answer now, if it has come. Its first sends may have overtaken it. */
  void takeAnswer() {
    if (peerHeap == null) {
      line.read();
    }
  }

  @Override
  public boolean isPeerGone() {
    return peerGone;
  }

  public RingReader reader() {
    return reader;
  }

  public RingWriter writer() {
    return writer;
  }

  void join(ShmQueuePair queuePair) {
    users.add(queuePair);
  }

  void leave(ShmQueuePair queuePair) {
    users.remove(queuePair);
  }

  /**
   * Sends word about a connection, behind all that is in the ring, and wakes the peer's reactor.
   */
  public void tell(int kind, int target, int source, int detail) {
    if (!closed) {
      writer.announce(kind, target, source, 0, detail);
    }
  }

  /**
   * Asks for the doorbell. Returns whether a barrier must come before the last look at the ring.
   */
  boolean sleep() {
    resetDoorbell();
    return reader.sleep();
  }

  void resetDoorbell() {
    doorbell.reset();
  }

  /** Publishes what waits for room in the ring. */
  void flush() {
    if (!closed) {
      writer.flush();
    }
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
    int kind = Ring.kind(header);
    int length = Ring.length(header);
    int payload = kind == Ring.INLINE ? length : 0;
    if (length < 0 || payload > Ring.MAX_PAYLOAD) {
      corrupt();
      return;
    }
    long entry = reader.entry();
    long second = Raw.getLong(entry + Ring.SOURCE_AND_DETAIL);
    int detail = (int) second;
    int source = (int) (second >>> 32);
    ShmQueuePair target = device.queuePair(Ring.target(header));
    if (target != null && !target.isConnectedTo(peer, source)) {
      target = null;
    }
    if (kind > Ring.PLACED) {
      takeNotice(header, target, source, detail);
    } else if (target != null) {
      target
          .receives()
          .deliver(kind == Ring.INLINE ? entry + Ring.HEADER_BYTES : 0, length, detail);
    }
    if (reader.advance(payload)) {
      writer.wakeReader();
    }
  }

  private void takeNotice(long header, @Nullable ShmQueuePair target, int source, int detail) {
    if (Ring.kind(header) == Ring.ENDED) {
      if (target != null) {
        target.onPeerEnded(Outcome.of(detail));
      }
    } else if (target == null || !target.onPeerReady(this)) {
      tell(
          Ring.ENDED,
          source & HeapLayout.MAX_QUEUE_PAIR_NUMBER,
          Ring.target(header),
          Outcome.DONE.code());
    }
  }

  private void corrupt() {
    broken = true;
    VerbsException cause =
        new VerbsException(Reason.PEER_VIOLATION, "the peer wrote a malformed entry in its ring");
    device
        .context()
        .later(
            () ->
                List.copyOf(device.channels().to(peer)).forEach(channel -> channel.onEnded(cause)));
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
