package io.proverb.smbdirect;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.WorkQueue;
import io.proverb.verbs.SharedMemory;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Room for the one outgoing message that cannot leave from the caller's memory. It is the peer's
 * {@link SharedRemainder} where there is one, and otherwise the heap.
 */
final class HeldMessage {
  private static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);

  private final Endpoint endpoint;
  private final WorkQueue queue;
  private final Runnable onAllocated;
  private final SharedRemainder.@Nullable Offer offer;
  private @Nullable SharedMemory mapping;
  private MemorySegment memory = EMPTY;
  private ByteBuffer view = EMPTY.asByteBuffer();
  private @Nullable MemorySegment sharedWord;
  private boolean used;

  HeldMessage(
      Endpoint endpoint,
      WorkQueue queue,
      SharedRemainder.@Nullable Offer offer,
      Runnable onAllocated) {
    this.endpoint = endpoint;
    this.queue = queue;
    this.offer = offer;
    this.onAllocated = onAllocated;
  }

  /** The message's bytes, each at its offset in the message. */
  MemorySegment memory() {
    return memory;
  }

  /** Keeps a range of a message of {@code length} bytes. */
  void copy(MemorySegment source, long offset, int from, int to, int length) {
    makeRoom(length);
    MemorySegment.copy(source, JAVA_BYTE, offset + from, memory, JAVA_BYTE, from, to - from);
  }

  /** The same for a message that is given in parts. */
  void gather(ByteBuffer[] parts, int from, int to, int length) {
    makeRoom(length);
    int at = 0;
    for (ByteBuffer part : parts) {
      int start = Math.max(from, at);
      int end = Math.min(to, at + part.remaining());
      if (start < end) {
        view.put(start, part, part.position() + start - at, end - start);
      }
      at += part.remaining();
    }
  }

  /** Lets the peer finish a message that has begun. Returns false if it cannot see this memory. */
  boolean publish(int number, int from) {
    if (sharedWord != null) {
      SharedRemainder.publish(sharedWord, number, from);
    }
    return sharedWord != null;
  }

  private void makeRoom(int length) {
    used = true;
    if (sharedWord != null) {
      SharedRemainder.withdraw(sharedWord);
    }
    if (length > memory.byteSize()) {
      int size = Math.clamp(2 * memory.byteSize(), length, 1 << 30);
      if (!share(length, size)) {
        sharedWord = null;
        memory = MemorySegment.ofArray(new byte[size]);
      }
      view = memory.asByteBuffer();
      onAllocated.run();
    }
  }

  private boolean share(int least, int wanted) {
    if (offer == null || offer.bytes() - (long) SharedRemainder.DATA < least) {
      return false;
    }
    int size = Math.min(wanted, offer.bytes() - SharedRemainder.DATA);
    try {
      if (mapping == null) {
        mapping = queue.map(endpoint.scope(), offer.address(), offer.key(), offer.bytes());
      }
      mapping.commit(0, SharedRemainder.DATA + size);
      sharedWord = mapping.memory();
      memory = sharedWord.asSlice(SharedRemainder.DATA, size);
      return true;
    } catch (VerbsException goneOrShortOfMemory) {
      return false;
    }
  }

  /** Frees the room unless it was used since the last call. Returns whether any is left. */
  boolean trim() {
    if (!used && memory.byteSize() > 0) {
      if (mapping != null) {
        mapping.discard(0, mapping.memory().byteSize());
      }
      sharedWord = null;
      memory = EMPTY;
      view = EMPTY.asByteBuffer();
    }
    used = false;
    return memory.byteSize() > 0;
  }
}
