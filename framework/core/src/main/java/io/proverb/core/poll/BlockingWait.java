package io.proverb.core.poll;

import io.proverb.core.shard.WaitStrategy;

/** Polls once and then sleeps: the least processor time, and a wake-up in every message's path. */
public final class BlockingWait implements WaitStrategy {
  /** It has no state. */
  public static final BlockingWait INSTANCE = new BlockingWait();

  private BlockingWait() {}

  @Override
  public boolean spin(Source source, long timeoutNs) {
    return source.poll(0) == Found.READY;
  }
}
