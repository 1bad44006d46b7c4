package io.proverb.smcr.group;

import io.proverb.smcr.link.Link;
import io.proverb.verbs.MemoryRegion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The registered memory of one connection: the ring that the peer writes, which is an RMB with one
 * element, and a send buffer unless the link can write from the application's own memory.
 */
public final class Rmb implements RingMemory {
  /** What the peer knows of the ring's keys. */
  enum Standing {
    UNANNOUNCED,
    KNOWN,
    REFUSED
  }

  public final RegisteredBuffer ring;
  public final @Nullable RegisteredBuffer sendBuffer;
  Standing standing = Standing.UNANNOUNCED;

  Rmb(RegisteredBuffer ring, @Nullable RegisteredBuffer sendBuffer) {
    this.ring = ring;
    this.sendBuffer = sendBuffer;
  }

  @Override
  public int ringBytes() {
    return ring.size;
  }

  @Override
  public MemoryRegion regionOn(Link link) {
    return ring.on(link);
  }

  List<RegisteredBuffer> buffers() {
    return sendBuffer == null ? List.of(ring) : List.of(ring, sendBuffer);
  }
}
