package io.proverb.core.connection;

import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Signal;
import io.proverb.core.status.Failure;
import io.proverb.core.uri.UriSettings;
import io.proverb.settings.Units;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Waits, before an instance or its process ends, until what connections accepted has left. */
public final class Flush {
  private static final long CHECK_NS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Session session;
  private long fewestBytes;
  private long lastProgressNs;

  private Flush(Session session, long startNs) {
    this.session = session;
    fewestBytes = session.undelivered();
    lastProgressNs = startNs;
  }

  /**
   * From inside {@code shard}, waits for its sessions. One whose peer has taken nothing for {@code
   * linger}, counted from {@code startNs}, is aborted with a warning.
   */
  public static void await(Shard shard, Collection<Session> sessions, long startNs) {
    List<Flush> waiting = new ArrayList<>();
    sessions.forEach(session -> waiting.add(new Flush(session, startNs)));
    var pause = new Signal(shard);
    waiting.removeIf(flush -> flush.session.isFlushed());
    while (!waiting.isEmpty()) {
      shard.awaitUninterruptibly(pause, () -> false, CHECK_NS);
      long nowNs = shard.now();
      waiting.removeIf(flush -> flush.isOver(nowNs));
    }
  }

  private boolean isOver(long nowNs) {
    if (session.isFlushed()) {
      return true;
    }
    long bytes = session.undelivered();
    if (bytes < fewestBytes) {
      fewestBytes = bytes;
      lastProgressNs = nowNs;
    }
    Duration linger = session.settings().get(UriSettings.LINGER);
    if (nowNs - lastProgressNs < linger.toNanos()) {
      return false;
    }
    session.abort(
        Failure.LINGER_EXPIRED.mark(
            new SocketTimeoutException(
                "this end is stopping, and the peer took nothing for linger="
                    + Units.formatDuration(linger))));
    return true;
  }
}
