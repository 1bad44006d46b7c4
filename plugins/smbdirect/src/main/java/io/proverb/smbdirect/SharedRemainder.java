package io.proverb.smbdirect;

import io.proverb.plugin.Domain;
import io.proverb.plugin.Endpoint;
import io.proverb.verbs.Access;
import io.proverb.verbs.Capability;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.Device;
import io.proverb.verbs.LinkType;
import io.proverb.verbs.SharedRegion;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Memory of the receiver's in which the sender keeps the part of a message that waits for credits.
 * That part still travels in fragments. The receiver looks here only when the sender disconnects or
 * dies in the middle of the message, and so loses nothing that a send accepted.
 *
 * <p>Each end offers its region in the private data of the connection, which older peers ignore.
 * The region has no pages until it is used. Its first word is the number of the message above the
 * offset from which its bytes are here, or 0.
 */
final class SharedRemainder {
  static final int DATA = 64;

  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  /** Spells "rem1". */
  private static final int MAGIC = 0x72656D31;

  private static final int OFFER_BYTES = 20;

  /** Only whole pages can be given back. */
  private static final long LARGEST_PAGE = 64 << 10;

  /** Where a peer's region is. */
  record Offer(long address, int key, int bytes) {
    static @Nullable Offer of(ByteBuffer data) {
      return data.remaining() >= OFFER_BYTES && data.getInt() == MAGIC
          ? new Offer(data.getLong(), data.getInt(), data.getInt())
          : null;
    }
  }

  private final SharedRegion region;

  private SharedRemainder(SharedRegion region) {
    this.region = region;
  }

  /** Only on a link of memory is the peer sure to be Proverb, and no stranger to the offer. */
  static boolean suits(Device device) {
    return device.linkType() == LinkType.MEMORY
        && device.capabilities().contains(Capability.SHARED_MEMORY)
        && device.capabilities().contains(Capability.PRIVATE_DATA);
  }

  /** This end's region, if the device can share one. */
  static @Nullable SharedRemainder reserve(Endpoint endpoint, Domain domain, int longestMessage) {
    long bytes = Math.ceilDiv(DATA + longestMessage, LARGEST_PAGE) * LARGEST_PAGE;
    try {
      return suits(domain.device())
          ? new SharedRemainder(domain.reserve(bytes, Access.LOCAL))
          : null;
    } catch (VerbsException e) {
      endpoint.note("a long message may be cut if its sender is killed: " + e.getMessage());
      return null;
    }
  }

  ConnectParameters addOffer(ConnectParameters own) {
    ByteBuffer offer =
        ByteBuffer.allocate(OFFER_BYTES)
            .putInt(MAGIC)
            .putLong(region.address())
            .putInt(region.remoteKey())
            .putInt((int) region.memory().byteSize());
    return new ConnectParameters(
        own.initiatorDepth(), own.responderResources(), own.retries(), offer.flip());
  }

  /** The sender says that a message's bytes are here from {@code offset} on, which is above 0. */
  static void publish(MemorySegment memory, int number, int offset) {
    WORD.setRelease(memory, 0L, (long) number << 32 | offset);
  }

  /** The sender is about to overwrite them. */
  static void withdraw(MemorySegment memory) {
    WORD.setRelease(memory, 0L, 0L);
    VarHandle.storeStoreFence();
  }

  /** Adds the missing part of the message that was cut. Returns false if it is not here. */
  boolean complete(Reassembly train, Inbox inbox) {
    MemorySegment memory = region.memory();
    long word = (long) WORD.getAcquire(memory, 0L);
    int arrived = train.length() - train.owed();
    if ((int) (word >>> 32) != train.number() || (int) word <= 0 || (int) word > arrived) {
      return false;
    }
    inbox.addCopy(memory, DATA + arrived, train.owed());
    VarHandle.acquireFence();
    return (long) WORD.getAcquire(memory, 0L) == word;
  }
}
