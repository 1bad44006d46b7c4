package io.proverb.core.connection;

import io.proverb.core.status.RepeatFilter;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What the sessions of an instance share. Thread-safe.
 *
 * @param outside runs an application's callbacks
 * @param losses keeps warnings of dropped bytes from flooding the log
 * @param exiting set once the process has begun to exit
 */
public record SessionServices(Executor outside, RepeatFilter losses, AtomicBoolean exiting) {
  /** Makes them for a new instance. */
  public SessionServices(Executor outside) {
    this(outside, new RepeatFilter(), new AtomicBoolean());
  }
}
