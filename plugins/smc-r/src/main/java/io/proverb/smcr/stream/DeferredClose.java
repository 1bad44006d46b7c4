package io.proverb.smcr.stream;

import io.proverb.plugin.Scope;
import io.proverb.smcr.wire.Cdc;
import io.proverb.smcr.wire.PeerId;
import io.proverb.verbs.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/**
 * Holds back an end of stream that may be premature. Linux waits only 2 s for a slow reader, then
 * says that it is done or closed, and goes on to send what it still has as the ring empties. Such
 * an end also says that the writer is blocked. It is believed only once the ring has been empty for
 * a while.
 */
final class DeferredClose {
  private static final long QUIET_NS = TimeUnit.MILLISECONDS.toNanos(500);

  private final IntConsumer onEnd;
  private final Timer timer;
  private boolean distrusting;
  private int heldFlags;

  /** {@code onEnd} gets the flags that were held. A Proverb peer's end is never held. */
  DeferredClose(Scope scope, long peerId, IntConsumer onEnd) {
    this.onEnd = onEnd;
    distrusting = !PeerId.isProverb(peerId);
    timer = scope.timer(this::finish);
  }

  /** Takes a CDC that has a close flag, and returns whether that must wait. */
  boolean holds(Cdc cdc, boolean ringEmpty) {
    timer.cancel();
    heldFlags = distrusting && cdc.has(Cdc.BLOCKED) && !cdc.has(Cdc.ABORT) ? cdc.flags() : 0;
    if (ringEmpty) {
      onRingEmpty();
    }
    return heldFlags != 0;
  }

  void onRingEmpty() {
    if (heldFlags != 0) {
      timer.schedule(QUIET_NS);
    }
  }

  /** Waits no longer. */
  void finish() {
    int flags = heldFlags;
    heldFlags = 0;
    distrusting = false;
    if (flags != 0) {
      onEnd.accept(flags);
    }
  }
}
