package io.proverb.ibverbs;

import io.proverb.verbs.DeviceLimits;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.VerbsException;
import java.lang.foreign.Arena;

/**
 * An {@code ibv_qp} that has just been made.
 *
 * @param capacity the lower of what was asked for and what the device granted
 */
record NewQueuePair(long qp, QueueCapacity capacity) {
  private static final int MIN_INLINE_BYTES = 32;

  /** Some devices refuse an inline size that is too large, and others lower it silently. */
  static NewQueuePair create(IbvDomain domain, IbvCompletionQueue completions, QueueCapacity wish)
      throws VerbsException {
    IbvDevice device = domain.device();
    DeviceLimits limits = device.limits();
    device.checkLimit("the send queue's depth", wish.sendDepth(), 1, limits.queueDepth());
    device.checkLimit("the receive queue's depth", wish.receiveDepth(), 1, limits.queueDepth());
    device.checkLimit(
        "the number of pieces in a request", wish.scatterEntries(), 1, limits.scatterEntries());
    int inline = Math.clamp(wish.inlineBytes(), 0, limits.inlineBytes());
    while (true) {
      try {
        return attempt(domain, completions, wish, inline);
      } catch (CallException e) {
        if (inline == 0) {
          throw e.explain(
              "make a queue pair for %d sends and %d receives on %s"
                  .formatted(wish.sendDepth(), wish.receiveDepth(), device));
        }
        inline = inline > MIN_INLINE_BYTES ? inline / 2 : 0;
      }
    }
  }

  private static NewQueuePair attempt(
      IbvDomain domain, IbvCompletionQueue completions, QueueCapacity wish, int inline)
      throws CallException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Field.QP_INIT.allocate(arena);
      Field.QP_INIT_CONTEXT.set(attributes, IbvDevice.nextSerial());
      Field.QP_INIT_TYPE.set(attributes, C.IBV_QPT_RC);
      Field.QP_INIT_SEND_CQ.set(attributes, completions.cq());
      Field.QP_INIT_RECV_CQ.set(attributes, completions.cq());
      Field.QP_INIT_SEND_WR.set(attributes, wish.sendDepth());
      Field.QP_INIT_RECV_WR.set(attributes, wish.receiveDepth());
      Field.QP_INIT_SEND_SGE.set(attributes, wish.scatterEntries());
      Field.QP_INIT_RECV_SGE.set(attributes, wish.scatterEntries());
      Field.QP_INIT_INLINE.set(attributes, inline);
      long qp = Call.IBV_CREATE_QP.create(domain.pd(), attributes);
      int pieces =
          Math.min(
              Field.QP_INIT_SEND_SGE.getInt(attributes), Field.QP_INIT_RECV_SGE.getInt(attributes));
      return new NewQueuePair(
          qp,
          new QueueCapacity(
              Math.min(wish.sendDepth(), Field.QP_INIT_SEND_WR.getInt(attributes)),
              Math.min(wish.receiveDepth(), Field.QP_INIT_RECV_WR.getInt(attributes)),
              Math.min(wish.scatterEntries(), pieces),
              Math.min(inline, Field.QP_INIT_INLINE.getInt(attributes))));
    }
  }
}
