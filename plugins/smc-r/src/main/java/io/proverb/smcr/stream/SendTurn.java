package io.proverb.smcr.stream;

import io.proverb.plugin.Endpoint;
import io.proverb.plugin.SlotPool;
import io.proverb.smcr.link.Link;
import io.proverb.smcr.link.SendStalls;
import io.proverb.verbs.Timer;
import java.util.concurrent.TimeUnit;

/**
 * One connection's place in its link's line for slots (rule 9). A connection without a send buffer
 * has nothing to post when its turn comes, so it keeps the slot while its writer wakes up.
 */
final class SendTurn {
  private static final long KEEP_LIMIT_NS = TimeUnit.MILLISECONDS.toNanos(10);

  private final Runnable onTurn;
  private final SendStalls stalls;
  private final Timer keepLimit;
  private Link link;
  private SlotPool.Claimant claimant;
  private int kept = SlotPool.NONE;
  private boolean inLine;

  SendTurn(Endpoint endpoint, Link link, Runnable onTurn) {
    this.link = link;
    this.onTurn = onTurn;
    stalls = new SendStalls(endpoint.metrics());
    keepLimit = endpoint.scope().timer(this::giveBack);
    claimant = link.sender.claimant(this::onFront);
  }

  private void onFront() {
    inLine = false;
    stalls.end();
    onTurn.run();
  }

  /** Takes a slot, or waits in line and returns {@link SlotPool#NONE}. */
  int take() {
    int slot = kept;
    kept = SlotPool.NONE;
    if (slot == SlotPool.NONE && !inLine) {
      slot = link.sender.take(claimant);
      if (slot == SlotPool.NONE) {
        inLine = true;
        stalls.begin(link.sender.lacksCredit());
      }
    }
    return slot;
  }

  /** Sets a slot aside for the next {@link #take}, or waits in line and returns false. */
  boolean keep() {
    kept = take();
    if (kept != SlotPool.NONE && !keepLimit.isScheduled()) {
      keepLimit.schedule(KEEP_LIMIT_NS);
    }
    return kept != SlotPool.NONE;
  }

  /** Whether {@link #take} would give a slot. If not, this waits in line. */
  boolean isFree() {
    if (kept != SlotPool.NONE) {
      return true;
    }
    kept = take();
    boolean free = kept != SlotPool.NONE;
    giveBack();
    return free;
  }

  /** Returns the slot that was set aside, if any. */
  void giveBack() {
    if (kept != SlotPool.NONE) {
      link.sender.giveBack(kept);
      kept = SlotPool.NONE;
    }
  }

  /** Leaves the line. */
  void leave() {
    giveBack();
    claimant.withdraw();
    inLine = false;
    stalls.end();
  }

  void moveTo(Link survivor) {
    leave();
    link = survivor;
    claimant = link.sender.claimant(this::onFront);
  }
}
