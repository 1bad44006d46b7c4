package io.proverb.ibverbs;

import io.proverb.verbs.Completion;
import io.proverb.verbs.ConnectParameters;
import io.proverb.verbs.QueueCapacity;
import io.proverb.verbs.QueuePairConfig;
import io.proverb.verbs.QueuePairListener;
import io.proverb.verbs.VerbsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a device really does, found by trying it: drivers advertise windows that they cannot
 * allocate, and no query tells the inline size.
 *
 * @param inlineBytes the inline size that a queue pair was granted
 * @param windows whether a type 2 memory window could be allocated
 */
record Features(int inlineBytes, boolean windows) {
  private static final Logger LOG = LoggerFactory.getLogger(Features.class);

  /** Makes and uses one of each queue, which also loads their classes. */
  static Features probe(IbvDevice device, boolean advertisesWindows) {
    try (IbvCompletionQueue completions = IbvCompletionQueue.create(device, 2);
        IbvDomain domain = IbvDomain.create(device)) {
      QueueCapacity wish = new QueueCapacity(1, 1, 1, RequestWriter.MAX_INLINE_BYTES);
      IbvQueuePair queuePair =
          IbvQueuePair.create(domain, 1, new QueuePairConfig(completions, wish), new Deaf());
      completions.poll(Completion.batch(1));
      return new Features(
          queuePair.capacity().inlineBytes(), advertisesWindows && hasWindows(domain));
    } catch (VerbsException e) {
      LOG.warn("using no inline data and no windows on {}: {}", device, e.getMessage());
      return new Features(0, false);
    }
  }

  private static boolean hasWindows(IbvDomain domain) {
    try {
      domain.windows().free(domain.windows().take());
      return true;
    } catch (CallException e) {
      LOG.debug("{} advertises memory windows, and has none: {}", domain.device(), e.getMessage());
      return false;
    }
  }

  private static final class Deaf implements QueuePairListener {
    @Override
    public void onEstablished(ConnectParameters peer) {}

    @Override
    public void onEnded(VerbsException cause) {}
  }
}
