package io.proverb.smcr.stream;

import io.proverb.smcr.group.RegisteredBuffer;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Clc;
import io.proverb.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that have been accepted and cannot be forgotten yet, in a ring that is indexed by
 * stream position. It is the registered send buffer if the connection has one. Otherwise it is a
 * little heap memory, made on first need, in which writes merge while no slot or credit is free.
 */
final class SendBuffer {
  private final @Nullable RegisteredBuffer registered;
  private final RingGeometry geometry;
  private @Nullable MemorySegment heap;

  SendBuffer(@Nullable RegisteredBuffer registered) {
    this.registered = registered;
    geometry = new RingGeometry(registered == null ? Clc.MIN_RING : registered.size);
  }

  int size() {
    return geometry.size();
  }

  /** The bytes that can be added now. Without a send buffer, only what the peer has room for. */
  int space(SendWindow window) {
    return registered == null
        ? Math.min(size(), window.room()) - window.unposted()
        : size() - window.undelivered();
  }

  void put(long position, MemorySegment source, long offset, int length) {
    geometry.put(memory(), position, source, offset, length);
  }

  /** Adds bytes that do not cross the end of this ring to an RDMA write. */
  void addTo(SendRequest write, Link link, long position, int length) {
    if (registered == null) {
      write.addInline(memory(), geometry.offset(position), length);
    } else {
      write.add(registered.on(link), geometry.offset(position), length);
    }
  }

  private MemorySegment memory() {
    if (registered != null) {
      return registered.memory();
    }
    if (heap == null) {
      heap = MemorySegment.ofArray(new byte[size()]);
    }
    return heap;
  }
}
