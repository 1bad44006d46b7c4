package io.proverb.nio.select;

import io.proverb.EventLoop;
import io.proverb.Proverb;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The loop for channels that are in several selectors at once. A connection reports to one loop
 * only, and none of those selectors need be running. Its thread lives while it has a user.
 */
public final class Relay {
  private static final Duration PAUSE = Duration.ofDays(1);

  private final Proverb proverb;
  private volatile @Nullable EventLoop loop;
  private int users;

  /** Makes a relay, which costs nothing until it is used. */
  public Relay(Proverb proverb) {
    this.proverb = proverb;
  }

  synchronized EventLoop acquire() {
    EventLoop current = loop;
    if (current == null) {
      EventLoop started = proverb.newEventLoop();
      loop = started;
      Thread.ofPlatform()
          .daemon()
          .inheritInheritableThreadLocals(false)
          .name("proverb-nio-relay")
          .start(() -> serve(started));
      current = started;
    }
    users++;
    return current;
  }

  synchronized void release() {
    EventLoop current = Objects.requireNonNull(loop);
    if (--users == 0) {
      loop = null;
      current.wakeUp();
    }
  }

  private void serve(EventLoop own) {
    try (own) {
      while (own.equals(loop)) {
        var _ = Thread.interrupted();
        own.run(PAUSE);
      }
    }
  }
}
