package io.proverb.core.shard;

import java.util.function.BooleanSupplier;

/**
 * Work that only polling moves on, and for which no thread may be waiting: a handshake, a close, a
 * message that needs a completion. While one is pending, the shard is never left unpolled.
 */
public final class PollDemand {
  private final Shard shard;
  private final BooleanSupplier pending;
  private boolean listed;

  /** Makes a demand that, once raised, lasts until {@code pending} is first found false. */
  public PollDemand(Shard shard, BooleanSupplier pending) {
    this.shard = shard;
    this.pending = pending;
  }

  /** Starts it, from inside the shard. */
  public void raise() {
    if (!listed) {
      listed = true;
      shard.add(this);
    }
  }

  boolean unlistIfOver() {
    listed = pending.getAsBoolean();
    return !listed;
  }
}
