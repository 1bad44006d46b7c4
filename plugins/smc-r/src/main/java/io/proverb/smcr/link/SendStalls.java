package io.proverb.smcr.link;

import io.proverb.plugin.Metrics;

/** Times the waits for a turn to send, under the cause that each began with. */
public final class SendStalls {
  private final Metrics.Stall credits;
  private final Metrics.Stall slots;
  private boolean running;

  public SendStalls(Metrics metrics) {
    credits = metrics.stall("credits");
    slots = metrics.stall("slots");
  }

  boolean isRunning() {
    return running;
  }

  public void begin(boolean lacksCredit) {
    if (!running) {
      running = true;
      (lacksCredit ? credits : slots).begin();
    }
  }

  public void end() {
    if (running) {
      running = false;
      credits.end();
      slots.end();
    }
  }
}
