package io.proverb.smcr.link;

import io.proverb.plugin.Scope;
import io.proverb.verbs.Timer;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the answer to an LLC request, and fails the link if none comes. A peer that may merely
 * be paused gets any time, for as long as its device acknowledges a probe in each period.
 */
public final class AnswerTimer {
  private final Timer timer;
  private final long periodNs;
  private @Nullable Link link;
  private String request = "";

  /** Makes a timer that is not running. */
  public AnswerTimer(Scope scope, long periodNs) {
    this.periodNs = periodNs;
    timer = scope.timer(this::onOverdue);
  }

  /** Starts to wait for the answer to {@code name} on {@code carrier}. */
  public void start(Link carrier, String name) {
    link = carrier;
    request = name;
    timer.schedule(periodNs);
  }

  /** Waits no longer. */
  public void stop() {
    link = null;
    timer.cancel();
  }

  boolean isRunning() {
    return link != null;
  }

  private void onOverdue() {
    if (link != null && link.isActive() && link.peerMayPause()) {
      link.sender.probe();
      timer.schedule(periodNs);
    } else if (link != null) {
      link.failUnanswered(request);
    }
  }
}
