package io.proverb.shm.queue;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.SendRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Objects;

/** Copies of the requests that wait in one send queue, with their inline data. */
final class WaitingRequests {
  private static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);
  private static final long MAX_SPARE_BYTES = 4 << 20;

  private static final class Slot {
    private final SendRequest request = new SendRequest();
    private long dataEnd;
  }

  private final ArrayDeque<Slot> waiting = new ArrayDeque<>();
  private final ArrayDeque<Slot> spare = new ArrayDeque<>();
  // A ring of inline data. When it is outgrown, earlier requests keep the old one alive.
  private MemorySegment data = EMPTY;
  private long dataHead;
  private long dataTail;

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  SendRequest first() {
    return waiting.element().request;
  }

  void removeFirst() {
    Slot slot = waiting.remove();
    dataHead = Math.max(dataHead, slot.dataEnd);
    spare.push(slot);
    if (waiting.isEmpty() && data.byteSize() > MAX_SPARE_BYTES) {
      data = EMPTY;
      spare.clear();
    }
  }

  /** Adds a copy of a request. One that is {@code usable} has only this domain's open regions. */
  void add(SendRequest original, boolean usable) {
    Slot slot = spare.isEmpty() ? new Slot() : spare.pop();
    SendRequest copy = start(slot.request, original);
    if (original.isSignalled()) {
      copy.signalled();
    }
    if (original.isInline() && usable) {
      int length = (int) original.totalLength();
      long start = reserve(length);
      long to = start;
      for (int i = 0; i < original.entries(); i++) {
        MemorySegment.copy(
            original.memory(i),
            JAVA_BYTE,
            original.offset(i),
            data,
            JAVA_BYTE,
            to,
            original.length(i));
        to += original.length(i);
      }
      copy.addInline(data, start, length);
    } else {
      for (int i = 0; i < original.entries(); i++) {
        MemoryRegion region = original.region(i);
        if (region != null) {
          copy.add(region, original.offset(i), original.length(i));
        }
      }
    }
    slot.dataEnd = dataTail;
    waiting.add(slot);
  }

  private static SendRequest start(SendRequest copy, SendRequest original) {
    long id = original.id();
    return switch (original.opcode()) {
      case SEND, RECEIVE -> copy.send(id);
      case SEND_WITH_INVALIDATE -> copy.sendWithInvalidate(id, original.remoteKey());
      case WRITE -> copy.write(id, original.remoteAddress(), original.remoteKey());
      case READ -> copy.read(id, original.remoteAddress(), original.remoteKey());
      case BIND -> copy.bind(id, Objects.requireNonNull(original.window()));
    };
  }

  /** The offset of {@code length} unbroken bytes. */
  private long reserve(int length) {
    if (length == 0) {
      return 0;
    }
    long size = data.byteSize();
    long start =
        size == 0 || dataTail % size + length <= size
            ? dataTail
            : Math.ceilDiv(dataTail, size) * size;
    if (start + length - dataHead > size) {
      size = Math.max(length, Math.min(2 * Math.max(size, length), ShmDevice.MAX_MESSAGE_BYTES));
      data = MemorySegment.ofArray(new byte[(int) size]);
      start = Math.ceilDiv(dataTail, size) * size;
      dataHead = start;
    }
    dataTail = start + length;
    return start % size;
  }
}
