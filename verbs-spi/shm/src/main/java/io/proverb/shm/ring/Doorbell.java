package io.proverb.shm.ring;

import io.proverb.linux.NativeChannel;
import io.proverb.linux.Syscall;
import io.proverb.shm.control.UnixSocket;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A socket in the reactor's selector whose other end goes to the peer. A byte wakes the reactor
 * with no thread in between, and the end of the stream says that the peer is gone.
 */
public final class Doorbell {
  private static final int READ_BYTES = 256;

  /** What is sent, and where it is read to. Nobody looks at it. */
  private static final MemorySegment SCRATCH = Arena.ofAuto().allocate(READ_BYTES);

  private final NativeChannel channel;
  private int peerEnd;
  private boolean unread;

  public Doorbell(Reactor reactor) throws VerbsException {
    int[] ends = UnixSocket.pair();
    peerEnd = ends[1];
    try {
      channel = NativeChannel.open(reactor, ends[0]);
    } catch (VerbsException e) {
      releasePeerEnd();
      throw e;
    } finally {
      Syscall.close(ends[0]);
    }
  }

  /** Rings a peer's doorbell. A full socket has rung already, and a dead peer shows elsewhere. */
  static void ring(int wakeFd) {
    Syscall.SENDTO.attempt(wakeFd, SCRATCH.address(), 1, UnixSocket.MSG_DONTWAIT_NOSIGNAL);
  }

  public int peerEnd() {
    return peerEnd;
  }

  /** Lets go of the peer's end once it is on its way, so that the peer alone holds it. */
  public void releasePeerEnd() {
    Syscall.close(peerEnd);
    peerEnd = -1;
  }

  /** When the ring has an entry, that goes first, and the socket is read at a {@link #reset}. */
  public void watch(RingReader ring, Runnable onRung, Runnable onPeerGone) throws VerbsException {
    channel.watch(
        () -> {
          unread = !unread && ring.peek() != 0;
          (unread || answer() ? onRung : onPeerGone).run();
        });
  }

  /**
   * Catches up on reading, before a last look at the ring. An end of the stream stays to be seen.
   */
  public void reset() {
    if (unread) {
      unread = false;
      answer();
    }
  }

  /** Returns false at the end of the stream. */
  private boolean answer() {
    return Syscall.READ.quick(channel.descriptor(), SCRATCH.address(), READ_BYTES, 0) != 0;
  }

  public void close() {
    releasePeerEnd();
    channel.close();
  }
}
