package io.proverb.smcr.link;

import io.proverb.plugin.SlotPool;
import io.proverb.plugin.WorkQueue;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.ReceiveRequest;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Keeps a link's receives posted, and copies messages out of them. */
final class LinkReceiver {
  private final WorkQueue queue;
  private final SlotPool slots;
  private final MemoryRegion region;
  private final MemorySegment memory;
  private final @Nullable MemoryRegion overflow;
  private final int headBytes;
  private final ReceiveRequest request = new ReceiveRequest();
  private int posted;

  LinkReceiver(LinkQueues queues) {
    queue = queues.queue();
    slots = queues.receives();
    region = slots.region();
    memory = region.memory();
    boolean scatters = queue.capacity().scatterEntries() > 1;
    overflow = scatters ? queues.longBuffers() : null;
    headBytes = scatters || queues.longBuffers() == null ? Llc.LENGTH : Llc.MAX_LENGTH;
  }

  /** Takes every slot for the life of the link, and posts it. */
  void postAll() {
    slots.reportPosted(this::posted);
    SlotPool.Claimant claimant = slots.claimant(SlotPool.Priority.DATA, () -> {});
    while (slots.available() > 0) {
      post(claimant.tryTake());
    }
  }

  /** The receives that have not completed. */
  int posted() {
    return posted;
  }

  void post(int slot) {
    request.receive(queue.requestId(slot)).add(region, slots.offset(slot), headBytes);
    if (overflow != null) {
      request.add(overflow, LinkQueues.LONG_RECEIVE, Llc.MAX_LENGTH - headBytes);
    }
    queue.post(request);
    posted++;
  }

  void onCompleted() {
    posted--;
  }

  /** Copies out a message if it is a CDC. */
  boolean readCdc(int slot, int length, Cdc into) {
    return length >= Cdc.LENGTH && into.read(memory, slots.offset(slot));
  }

  /** Copies out any message. */
  ByteBuffer read(int slot, int length) {
    var bytes = MemorySegment.ofArray(new byte[length]);
    int head = Math.min(length, headBytes);
    MemorySegment.copy(memory, slots.offset(slot), bytes, 0, head);
    if (overflow != null) {
      MemorySegment.copy(overflow.memory(), LinkQueues.LONG_RECEIVE, bytes, head, length - head);
    }
    return bytes.asByteBuffer();
  }
}
