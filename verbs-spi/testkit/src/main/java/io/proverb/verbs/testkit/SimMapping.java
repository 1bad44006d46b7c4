package io.proverb.verbs.testkit;

import io.proverb.verbs.Capability;
import io.proverb.verbs.QueuePair;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.MemorySegment;

/** A peer's shared region, as {@link QueuePair#map} gives it. Only its driver outlives it. */
final class SimMapping extends Resource implements SimSharedMemory {
  private final SharedPages.View view;

  private SimMapping(SimDriver driver, SharedPages pages, long start, long length) {
    super(driver);
    view = pages.view(this, start, length);
  }

  static SimMapping of(SimQueuePair queuePair, long address, int key, long length)
      throws VerbsException {
    if (!queuePair.device.has(Capability.SHARED_MEMORY)) {
      throw queuePair.device.unsupported("mapping a peer's memory");
    }
    queuePair.enter(SetupCall.MAP);
    SimQueuePair peer = queuePair.transport.path.responder();
    if (peer == null || queuePair.transport.failed) {
      throw new VerbsException(VerbsException.Reason.DISCONNECTED, queuePair + " is not connected");
    }
    if (queuePair.fabric.keys.find(key) instanceof SimSharedRegion region
        && region.domain == peer.domain) {
      long start = address - region.address();
      if (start >= 0
          && start % Long.BYTES == 0
          && length > 0
          && start <= region.memory().byteSize() - length) {
        return new SimMapping(queuePair.driver, region.pages, start, length);
      }
    }
    throw new VerbsException(
        VerbsException.Reason.PEER_VIOLATION,
        "the peer shares no %d bytes at 0x%x under key 0x%x".formatted(length, address, key));
  }

  @Override
  public SharedPages.View view() {
    return view;
  }

  @Override
  public MemorySegment memory() {
    return view.range;
  }

  @Override
  void release() {
    view.release();
  }

  @Override
  public String toString() {
    return "mapping of " + view.range.byteSize() + " bytes on " + host;
  }
}
