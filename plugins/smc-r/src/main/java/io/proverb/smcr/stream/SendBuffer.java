package io.proverb.smcr.stream;

import io.proverb.plugin.Loan;
import io.proverb.smcr.group.RegisteredBuffer;
import io.proverb.smcr.link.Link;
import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.SendRequest;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that have been accepted and cannot be forgotten yet, in a ring that is indexed by
 * stream position. It is the registered send buffer if the connection has one. Otherwise it is a
 * little memory, made at the first loan, from which lent bytes are posted inline.
 */
final class SendBuffer {
  private static final int MOST_STAGED = 64 << 10;

  private final @Nullable RegisteredBuffer registered;
  private final RingGeometry geometry;
  private @Nullable MemoryRegion staging;

  SendBuffer(@Nullable RegisteredBuffer registered, int inlineBytes) {
    this.registered = registered;
    geometry =
        new RingGeometry(
            registered == null
                ? Integer.highestOneBit(Math.min(MOST_STAGED, inlineBytes))
                : registered.size);
  }

  boolean isRegistered() {
    return registered != null;
  }

  int size() {
    return geometry.size();
  }

  /**
   * The bytes that can be added now. Without a send buffer, only what can leave as one transfer.
   */
  int space(SendWindow window) {
    if (registered != null) {
      return size() - window.undelivered();
    }
    return window.unposted() > 0 ? 0 : Math.min(size(), window.room());
  }

  void put(long position, MemorySegment source, long offset, int length) {
    geometry.put(memory(), position, source, offset, length);
  }

  /** Lends the room that follows the accepted bytes, as far as it lies in one piece. */
  int lend(Loan loan, int wanted, SendWindow window, Link link) throws VerbsException {
    if (registered == null && staging == null) {
      staging = link.queues().domain().allocate(size(), Access.LOCAL);
    }
    loan.set(memory(), geometry.offset(window.accepted()));
    return Math.min(Math.min(wanted, space(window)), geometry.untilEnd(window.accepted()));
  }

  /** Adds bytes that do not cross the end of this ring to an RDMA write. */
  void addTo(SendRequest write, Link link, long position, int length) {
    if (registered == null) {
      write.addInline(memory(), geometry.offset(position), length);
    } else {
      write.add(registered.on(link), geometry.offset(position), length);
    }
  }

  /** Frees what was made here. A connection without a send buffer never changes its link. */
  void free(Link link) {
    if (staging != null) {
      link.queues().domain().free(staging);
    }
  }

  private MemorySegment memory() {
    return registered == null ? Objects.requireNonNull(staging).memory() : registered.memory();
  }
}
