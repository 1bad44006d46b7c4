package io.proverb.smcr.link;

import io.proverb.plugin.Scope;
import io.proverb.smcr.settings.Options;
import io.proverb.smcr.wire.Llc;
import io.proverb.verbs.Timer;

/**
 * Tests a link that has been silent or stuck for a keepalive period, and fails it if no echo comes.
 */
final class Keepalive {
  private final Link link;
  private final Scope scope;
  private final Options options;
  private final Timer timer;
  private final AnswerTimer echo;
  private long lastHeardNs;
  private long messagesAtLastLook;

  Keepalive(Link link, Scope scope, Options options) {
    this.link = link;
    this.scope = scope;
    this.options = options;
    timer = scope.timer(this::onTimer);
    echo = new AnswerTimer(scope, options.linkTimeoutNs);
  }

  /** The link is known to work: it was just confirmed, or has echoed a test. */
  void restart() {
    echo.stop();
    lastHeardNs = scope.now();
    timer.schedule(options.keepaliveNs);
  }

  void stop() {
    timer.cancel();
    echo.stop();
  }

  void onHeard() {
    lastHeardNs = scope.recentTime();
  }

  void test() {
    if (!echo.isRunning()) {
      timer.cancel();
      echo.start(link, "TEST LINK");
      link.send(new Llc.TestLink(false, 0, 0));
    }
  }

  private void onTimer() {
    long silentNs = scope.now() - lastHeardNs;
    boolean stuck = link.sender.isStalled() && link.sender.messages() == messagesAtLastLook;
    messagesAtLastLook = link.sender.messages();
    if (stuck || silentNs >= options.keepaliveNs) {
      test();
    } else {
      timer.schedule(options.keepaliveNs - silentNs);
    }
  }
}
