package io.proverb.smcr.shared;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.SlotPool;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.wire.Cdc;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sends the CDCs that wake a peer's selector or virtual thread. They carry only flags, so those
 * that wait for a slot merge into one, which still leaves after the connection has ended.
 */
final class PeerSignals {
  private final Endpoint endpoint;
  private final Link link;
  private final int token;
  private final SlotPool.Claimant claimant;
  private final Metrics.Counter sentBytes;
  private final Runnable flush = this::flush;
  private final AtomicInteger due = new AtomicInteger();
  private final Cdc cdc = new Cdc();
  private int sequence;
  private boolean stopped;

  PeerSignals(Endpoint endpoint, Link link, int token) {
    this.endpoint = endpoint;
    this.link = link;
    this.token = token;
    claimant = link.sender.claimant(flush);
    sentBytes = endpoint.metrics().counter("send-bytes");
  }

  /** Sends a flag, from outside the shard. */
  void send(int flag) {
    add(flag);
    endpoint.enter(flush);
  }

  /** Adds a flag to the next CDC. */
  void add(int flag) {
    due.accumulateAndGet(flag, (earlier, added) -> earlier | added);
  }

  /** Sends what is due, or waits in line for it. */
  void flush() {
    int slot = stopped || due.get() == 0 ? SlotPool.NONE : link.sender.take(claimant);
    if (slot != SlotPool.NONE) {
      cdc.set(++sequence, token, 0, 0, due.getAndSet(0));
      link.sender.post(slot, link.sender.prepare(slot, cdc), null, 0);
      sentBytes.add(Cdc.LENGTH);
    }
  }

  /** The link is gone. */
  void stop() {
    stopped = true;
  }
}
