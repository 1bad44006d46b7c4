package io.proverb.smcr.group;

import io.proverb.plugin.Task;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.Timer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection's place in its group: a token and an RMB. It is made during the handshake, and lasts
 * beyond the application's close until the peer can no longer write the ring.
 */
public final class Reservation {
  /** How long the peer gets to close its end, before the ring is withdrawn from it. */
  private static final long PEER_CLOSE_LIMIT_NS = TimeUnit.SECONDS.toNanos(60);

  private final LinkGroup group;
  final int token;
  private final RingMemory memory;
  private Link link;
  private @Nullable Task handshake;
  private @Nullable GroupMember stream;
  private @Nullable Cdc early;
  private @Nullable Timer deadline;
  private String lost = "";
  private boolean sawLinkFail;
  private boolean released;

  Reservation(LinkGroup group, Link link, int token, RingMemory memory, Task handshake) {
    this.group = group;
    this.link = link;
    this.token = token;
    this.memory = memory;
    this.handshake = handshake;
  }

  public LinkGroup group() {
    return group;
  }

  public RingMemory memory() {
    return memory;
  }

  /** Whether the connection's cursors are words beside its rings. */
  public boolean sharesCursors() {
    return memory instanceof SharedRmb;
  }

  /** Has the ring announced to the peer, unless that knows it or will from a first contact. */
  public void announce(boolean firstContact) {
    if (!(memory instanceof Rmb rmb)) {
      return;
    }
    if (firstContact) {
      rmb.standing = Rmb.Standing.KNOWN;
    } else if (rmb.standing == Rmb.Standing.UNANNOUNCED) {
      group.rkeys.confirm(rmb, this::wake);
    }
  }

  /** Whether the peer knows the ring's keys, or will from the next handshake message. */
  public boolean isAnnounced() {
    return !(memory instanceof Rmb rmb) || rmb.standing == Rmb.Standing.KNOWN;
  }

  /** Whether the peer has refused the ring's keys. */
  public boolean wasRefused() {
    return memory instanceof Rmb rmb && rmb.standing == Rmb.Standing.REFUSED;
  }

  /** The link that this end sends on. */
  public Link link() {
    return link;
  }

  /** Why the group has ended, or empty. */
  public String lost() {
    return lost;
  }

  /** Whether the ring can still be read. */
  public boolean hasMemory() {
    return !released;
  }

  /** The ring, as an Accept or Confirm describes it. */
  public Clc.Ring describe() {
    MemoryRegion region = memory.regionOn(link);
    return new Clc.Ring(
        region.remoteKey(), region.address(), 1, memory.ringBytes(), token, sharesCursors());
  }

  void wake() {
    if (handshake != null) {
      handshake.request();
    }
  }

  /** Ends the handshake, and hands over what the peer sent before it was over. */
  public void attach(GroupMember established) {
    handshake = null;
    stream = established;
    if (early != null) {
      established.onCdc(early, link);
      early = null;
    }
    if (group.isEnded()) {
      established.onGroupEnded(lost);
    }
  }

  void onCdc(Cdc cdc, Link from) {
    if (stream != null) {
      stream.onCdc(cdc, from);
    } else if (!cdc.has(Cdc.VALIDATION)) {
      early = cdc.mergedInto(early);
    }
  }

  /** The application has closed, and the peer has been told. */
  boolean isClosedHere() {
    return deadline != null;
  }

  /**
   * The handshake has failed.
   *
   * @param peerMayWrite whether the peer was told of the ring, and may think that it is connected
   */
  public void cancel(boolean peerMayWrite) {
    handshake = null;
    if (sharesCursors()) {
      release(false, 0);
    } else if (peerMayWrite && !group.isEnded()) {
      awaitPeer();
    } else {
      release(true, 0);
    }
  }

  /** Keeps the ring for a peer that may still write it, but not for ever. */
  public void awaitPeer() {
    if (deadline == null) {
      deadline = group.scope.timer(() -> release(false, 0));
      deadline.schedule(PEER_CLOSE_LIMIT_NS);
      group.review();
    }
  }

  /**
   * Gives the place up. After a failover the peer may yet repeat writes that had already arrived,
   * so such a ring is not used again.
   *
   * @param clean whether the peer is known to be done with the ring
   */
  public void release(boolean clean, long bytesWritten) {
    if (released) {
      return;
    }
    released = true;
    if (deadline != null) {
      deadline.cancel();
    }
    if (stream != null) {
      stream.onReleased();
    }
    group.connections.remove(this);
    boolean reusable = clean && !sawLinkFail && group.link(Link::isDraining) == null;
    switch (memory) {
      case Rmb rmb when reusable -> group.rmbs.recycle(rmb, bytesWritten);
      case Rmb rmb -> group.rmbs.withdraw(rmb);
      case SharedRmb rmb when reusable && group.isUp() ->
          group.sharedRmbs.recycle(rmb, bytesWritten);
      case SharedRmb rmb -> rmb.free();
    }
  }

  void onLinkDown(Link down, Link survivor) {
    sawLinkFail = true;
    boolean moved = down.equals(link);
    if (moved) {
      link = survivor;
    }
    if (stream != null) {
      stream.onLinkDown(moved);
    }
  }

  void onRmbDeleted(PeerRmb deleted) {
    if (stream != null) {
      stream.onRmbDeleted(deleted);
    }
  }

  void onGroupEnded(String cause) {
    lost = cause;
    if (stream != null) {
      stream.onGroupEnded(cause);
    } else if (handshake != null) {
      handshake.request();
    } else {
      release(false, 0);
    }
  }

  void onMemoryLost(String cause) {
    lost = cause;
    released = true;
    wake();
    if (stream != null) {
      stream.onMemoryLost(cause);
    }
  }
}
