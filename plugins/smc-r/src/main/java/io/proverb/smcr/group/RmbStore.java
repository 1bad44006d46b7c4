package io.proverb.smcr.group;

import io.proverb.settings.Units;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.Access;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A group's RMBs. A few are kept for a while after their connections, still registered and known to
 * the peer, which makes the next connect cheap. They never pass to another group.
 */
final class RmbStore {
  private static final int MAX_SPARES = 4;
  private static final long SPARE_LIFE_NS = TimeUnit.SECONDS.toNanos(10);
  private static final int MAX_SEND_BUFFER = 4 << 20;

  private final LinkGroup group;
  private final List<Rmb> all = new ArrayList<>();
  private final Deque<Rmb> spares = new ArrayDeque<>();
  private final Set<Rmb> withdrawn = new LinkedHashSet<>();
  private final Timer spareExpiry;

  RmbStore(LinkGroup group) {
    this.group = group;
    spareExpiry = group.scope.timer(this::withdrawSpares);
  }

  /** Every RMB that has not been freed. */
  List<Rmb> all() {
    return all;
  }

  /**
   * Finds or makes an RMB, halving it for as long as memory is short.
   *
   * @param notes hears why the ring is smaller than wanted
   */
  Rmb take(int wanted, Link link, Consumer<String> notes) throws VerbsException {
    boolean buffered = group.terms().allowsFailover() || link.sender.inlineBytes() < Clc.MIN_RING;
    long allowance = link.queues().domain().allowance();
    int size = wanted;
    while (size > Clc.MIN_RING && size + (buffered ? sendBufferFor(size) : 0L) > allowance) {
      size /= 2;
    }
    String cause = "registered memory is running short";
    Rmb rmb = takeSpare(size, wanted);
    while (rmb == null) {
      try {
        rmb = allocate(size, buffered);
      } catch (VerbsException failure) {
        if (failure.reason() != VerbsException.Reason.NO_RESOURCES || size == Clc.MIN_RING) {
          throw failure;
        }
        size /= 2;
        cause = String.valueOf(failure.getMessage());
      }
    }
    if (rmb.ring.size < wanted) {
      notes.accept(
          "rmb-size is %s in place of %s: %s"
              .formatted(Units.formatSize(rmb.ring.size), Units.formatSize(wanted), cause));
    }
    return rmb;
  }

  private static int sendBufferFor(int ringBytes) {
    return Math.min(ringBytes, MAX_SEND_BUFFER);
  }

  /** If none fits, one makes way, so that spares never add to the keys that the peer must hold. */
  private @Nullable Rmb takeSpare(int least, int most) {
    for (Rmb spare : spares) {
      if (spare.ring.size >= least && spare.ring.size <= most) {
        spares.remove(spare);
        return spare;
      }
    }
    if (!spares.isEmpty()) {
      withdraw(spares.removeLast());
    }
    return null;
  }

  private Rmb allocate(int size, boolean buffered) throws VerbsException {
    List<Link> links = group.links();
    var ring = new RegisteredBuffer(links, size, Access.REMOTE_WRITE);
    try {
      var rmb =
          new Rmb(
              ring,
              buffered ? new RegisteredBuffer(links, sendBufferFor(size), Access.LOCAL) : null);
      all.add(rmb);
      return rmb;
    } catch (VerbsException failure) {
      ring.free(links);
      throw failure;
    }
  }

  /** Takes back an RMB that the peer is known to write no more, and clears what it did write. */
  void recycle(Rmb rmb, long bytesWritten) {
    if (group.isUp() && rmb.standing == Rmb.Standing.KNOWN && spares.size() < MAX_SPARES) {
      rmb.ring.memory().asSlice(0, Math.min(bytesWritten, rmb.ring.size)).fill((byte) 0);
      spares.addFirst(rmb);
      spareExpiry.schedule(SPARE_LIFE_NS);
    } else {
      withdraw(rmb);
    }
  }

  /**
   * Frees an RMB once the peer has agreed to forget it; a write to a freed one would kill the link.
   */
  void withdraw(Rmb rmb) {
    if (group.isEnded()) {
      free(rmb);
    } else {
      withdrawn.add(rmb);
      group.rkeys.delete(rmb, () -> free(rmb));
    }
  }

  private void withdrawSpares() {
    while (!spares.isEmpty()) {
      withdraw(spares.removeLast());
    }
  }

  private void free(Rmb rmb) {
    all.remove(rmb);
    withdrawn.remove(rmb);
    rmb.buffers().forEach(buffer -> buffer.free(group.links()));
  }

  void shareWith(Link link) throws VerbsException {
    for (Rmb rmb : all) {
      for (RegisteredBuffer buffer : rmb.buffers()) {
        buffer.shareWith(link);
      }
    }
  }

  void forget(Link link) {
    all.forEach(rmb -> rmb.buffers().forEach(buffer -> buffer.forget(link)));
  }

  void onGroupEnded() {
    withdrawSpares();
    List.copyOf(withdrawn).forEach(this::free);
  }
}
