package io.proverb.shm.queue;

import io.proverb.shm.control.Resource;
import io.proverb.verbs.Reactor;
import io.proverb.verbs.Timer;
import java.util.ArrayList;
import java.util.List;

/** The send queues that wait for something. Polls and doorbells retry them, and so does a timer. */
final class BlockedSends implements Resource {
  private static final long FIRST_DELAY_NS = 1_000_000;
  private static final long LAST_DELAY_NS = 32_000_000;

  private final List<SendQueue> queues = new ArrayList<>();
  private final Timer timer;
  private long delayNs;

  BlockedSends(Reactor reactor) {
    timer = reactor.timer(this::onTimer);
  }

  void add(SendQueue queue, boolean alreadyListed) {
    if (!alreadyListed) {
      queues.add(queue);
    }
    if (delayNs != FIRST_DELAY_NS) {
      delayNs = FIRST_DELAY_NS;
      timer.schedule(delayNs);
    }
  }

  void retry() {
    if (!queues.isEmpty()) {
      retryAll();
    }
  }

  private void retryAll() {
    for (int i = queues.size() - 1; i >= 0; i--) {
      if (!queues.get(i).retry()) {
        queues.remove(i);
      }
    }
  }

  void askForReceives() {
    for (int i = 0; i < queues.size(); i++) {
      queues.get(i).askForReceive();
    }
  }

  private void onTimer() {
    askForReceives();
    retry();
    delayNs = queues.isEmpty() ? 0 : Math.min(2 * delayNs, LAST_DELAY_NS);
    if (delayNs > 0) {
      timer.schedule(delayNs);
    }
  }

  @Override
  public void close() {
    timer.cancel();
    queues.clear();
  }
}
