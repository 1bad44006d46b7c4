package io.proverb.smbdirect;

import io.proverb.plugin.Scope;
import io.proverb.settings.Units;
import io.proverb.verbs.Timer;
import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.TimeUnit;

/** The timers of an established connection, which doubt a silent peer and reassure a held one. */
final class Keepalive {
  /** Half the idle interval of Windows and Linux. */
  private static final long SLOWEST_HEARTBEAT_NS = TimeUnit.SECONDS.toNanos(60);

  /** Well inside the 5 s that a peer waits once its idle interval is over. */
  private static final long FIRST_HEARTBEAT_NS = TimeUnit.SECONDS.toNanos(1);

  /** What the timers ask of the connection. */
  interface Actions {
    /** Sends a message, which asks for a response if it is a probe. */
    void sendKeepalive(boolean probe);

    /** Sends something that fails if the peer's host is gone, and not if its process is paused. */
    void probeHost();

    /** Ends the connection. */
    void fail(IOException cause);
  }

  private final Scope scope;
  private final Options options;
  private final Credits credits;
  private final Actions actions;
  private final Timer idle;
  private final Timer heartbeat;
  private final Timer closing;
  private final long intervalNs;
  private final long heartbeatNs;
  private long lastHeardNs;
  private int probes;

  Keepalive(Scope scope, Options options, Credits credits, Actions actions) {
    this.scope = scope;
    this.options = options;
    this.credits = credits;
    this.actions = actions;
    idle = scope.timer(this::onIdle);
    heartbeat = scope.timer(this::onHeartbeat);
    closing =
        scope.timer(
            () -> {
              onClosing();
              actions.probeHost();
            });
    intervalNs = options.keepalive().toNanos();
    heartbeatNs =
        intervalNs == 0 ? SLOWEST_HEARTBEAT_NS : Math.min(intervalNs / 2, SLOWEST_HEARTBEAT_NS);
  }

  void start() {
    lastHeardNs = scope.now();
    if (intervalNs > 0) {
      idle.schedule(intervalNs);
    }
  }

  /**
   * A close waits for a live peer however long, so it must notice a lost one whatever the settings.
   */
  void onClosing() {
    closing.schedule(SLOWEST_HEARTBEAT_NS / 2);
  }

  void stop() {
    closing.cancel();
    idle.cancel();
    heartbeat.cancel();
  }

  /** Only notes the time. The timer works out what is left when it fires. */
  void onReceived(long nowNs) {
    lastHeardNs = nowNs;
    if (probes > 0) {
      probes = 0;
      idle.schedule(intervalNs);
    }
  }

  /** A peer without credits cannot probe, and would give up unless it hears from this end. */
  void onStarvingPeer() {
    if (!heartbeat.isScheduled()) {
      heartbeat.schedule(Math.min(FIRST_HEARTBEAT_NS, heartbeatNs));
    }
  }

  private void onHeartbeat() {
    if (credits.isStarvingPeer()) {
      heartbeat.schedule(heartbeatNs);
      actions.sendKeepalive(false);
    }
  }

  private void onIdle() {
    long silenceNs = scope.now() - lastHeardNs;
    if (credits.isStarvingPeer()) {
      probes = 0;
      idle.schedule(intervalNs);
    } else if (probes == 0 && silenceNs < intervalNs) {
      idle.schedule(intervalNs - silenceNs);
    } else if (probes < 2) {
      // cifs.ko ignores a lone probe. The wait starts even if no credit lets the probe leave.
      probes++;
      idle.schedule(options.keepaliveTimeout().toNanos() / 2);
      actions.sendKeepalive(true);
    } else if (!options.silenceIsLoss()) {
      idle.schedule(intervalNs);
      actions.probeHost();
    } else {
      actions.fail(
          new SocketException(
              "the peer is lost: it was silent for %s (keepalive) and answered no probe within %s"
                  .formatted(
                      Units.formatDuration(options.keepalive()),
                      Units.formatDuration(options.keepaliveTimeout()))));
    }
  }
}
