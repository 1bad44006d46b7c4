package io.proverb.core.poll;

import io.proverb.core.shard.Poller;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Waiter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The shards on which an event loop has connections. The loop polls them all. It sleeps in one, its
 * home, which follows its traffic; the others are then served by their own threads.
 */
@SuppressWarnings("ReferenceEquality")
final class LoopShards {
  /** Moving costs a wake-up, so it takes this many sleeps in a row that another shard ended. */
  private static final int MOVE_AFTER = 3;

  private final Map<Shard, Integer> connections = new LinkedHashMap<>();
  private volatile Shard[] polled = {};
  private Shard home;
  private Shard candidate;
  private int streak;

  LoopShards(Shard first) {
    home = first;
    candidate = first;
  }

  /** Counts a connection in or out. Guarded by the loop. */
  void count(Shard shard, int change) {
    int before = connections.size();
    connections.merge(shard, change, (a, b) -> a + b == 0 ? null : a + b);
    if (connections.size() != before) {
      polled = connections.keySet().toArray(Shard[]::new);
    }
  }

  boolean isEmpty() {
    return polled.length == 0;
  }

  Shard home() {
    return home;
  }

  /** The first poll of a run. A shard that is locked is being served by whoever is inside. */
  void assist() {
    for (Shard shard : polled) {
      if (shard.tryEnter()) {
        try {
          shard.poller().assist();
        } finally {
          shard.leave();
        }
      }
    }
  }

  void poll(long spunNs) {
    for (Shard shard : polled) {
      if (shard.tryEnter()) {
        try {
          shard.poller().poll(spunNs);
        } finally {
          shard.leave();
        }
      }
    }
  }

  /** Sleeps in the home shard or, if there are any, with the foreign channels. */
  void sleep(Waiter waiter, @Nullable ForeignChannels foreign, long timeoutNs) {
    Shard[] shards = polled;
    boolean atHome = false;
    for (Shard shard : shards) {
      atHome |= shard == home;
    }
    home = atHome || shards.length == 0 ? home : shards[0];
    Shard place = foreign == null ? home : null;
    for (Shard shard : shards) {
      if (shard != place) {
        shard.poller().addSleeper();
      }
    }
    try {
      if (foreign != null) {
        home.counters().sleeps().increment();
        foreign.collect(waiter, timeoutNs);
      } else {
        sleepAtHome(
            waiter,
            shards.length == 0 ? Poller.Manner.FOR_ARRIVALS : Poller.Manner.SLEEP,
            timeoutNs);
      }
    } finally {
      for (Shard shard : shards) {
        if (shard != place) {
          shard.poller().removeSleeper();
        }
      }
    }
  }

  private void sleepAtHome(Waiter waiter, Poller.Manner manner, long timeoutNs) {
    home.enter();
    try {
      home.poller().sleep(waiter, manner, timeoutNs);
    } finally {
      home.leave();
    }
  }

  /** Hears which shard's event ended a sleep. */
  void onWokenBy(Shard shard) {
    streak = shard == candidate ? Math.min(streak + 1, MOVE_AFTER) : 1;
    candidate = shard;
    home = streak == MOVE_AFTER ? shard : home;
  }
}
