package io.proverb.core.resource;

import io.proverb.core.shard.Shard;
import io.proverb.core.status.Failure;
import io.proverb.core.status.Printable;
import io.proverb.core.status.StatusRow;
import io.proverb.plugin.Domain;
import io.proverb.plugin.Scope;
import io.proverb.plugin.Task;
import io.proverb.verbs.Device;
import io.proverb.verbs.Timer;
import io.proverb.verbs.VerbsException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A scope that stands between the shard and a plugin's code, so that a fault costs the scope and no
 * more.
 */
public final class RevocableScope implements Scope {
  private static final Logger LOG = LoggerFactory.getLogger(RevocableScope.class);

  private final ResourceTracker resources;
  private final Shard shard;
  private final @Nullable RevocableScope parent;
  private final String owner;
  private final Set<RevocableScope> children = new LinkedHashSet<>();
  private final List<Runnable> closeActions = new ArrayList<>();
  private final List<BudgetedDomain> domains = new ArrayList<>();
  private final List<StatusRow> rows = new ArrayList<>();

  /** Scheduled timers only, so that a long-lived scope does not collect the others. */
  private final List<ScopedTimer> scheduled = new ArrayList<>();

  private @Nullable Consumer<IOException> onFault;
  private BooleanSupplier inUse = () -> false;
  private boolean closed;
  private boolean released;

  RevocableScope(
      ResourceTracker resources,
      @Nullable RevocableScope parent,
      String owner,
      Consumer<IOException> onFault) {
    this.resources = resources;
    this.shard = resources.shard;
    this.parent = parent;
    this.owner = owner;
    this.onFault = onFault;
  }

  /** Whether the scope has been closed. */
  public boolean isClosed() {
    return closed;
  }

  /**
   * Has a close stop the callbacks at once, but keep what was lent while {@code condition} holds.
   * Whoever ends that must call {@link #close} again.
   */
  public void keepWhile(BooleanSupplier condition) {
    inUse = condition;
  }

  MemoryBudget budget() {
    return resources.budget;
  }

  /** Runs a plugin's callback, unless the scope is closed. */
  public void run(Runnable callback) {
    if (!closed) {
      try {
        callback.run();
      } catch (Throwable fault) {
        fault(fault);
      }
    }
  }

  /** Reports that the plugin threw, revokes the scope, and returns what its users are told. */
  public IOException fault(Throwable fault) {
    report(fault);
    var cause =
        Failure.PLUGIN_FAULT.mark(
            new IOException(
                "internal error in " + owner + ": " + Printable.of(fault.toString()), fault));
    revoke(cause);
    return cause;
  }

  /** Tells the scope's user why, and closes it. */
  public void revoke(IOException cause) {
    Consumer<IOException> listener = onFault;
    onFault = null;
    if (listener != null) {
      try {
        listener.accept(cause);
      } catch (Throwable fault) {
        Objects.requireNonNullElse(parent, this).fault(fault);
      }
    }
    close();
  }

  private void report(Throwable fault) {
    resources.pluginFaults++;
    LOG.error("{} threw, and loses what it was working on", owner, fault);
    shard.poller().onFault(fault);
  }

  @Override
  public long now() {
    return shard.now();
  }

  @Override
  public long recentTime() {
    return shard.recentTime();
  }

  @Override
  public Timer timer(Runnable action) {
    return new ScopedTimer(action);
  }

  @Override
  public Task task(Runnable action) {
    return shard.task(() -> run(action));
  }

  @Override
  public RandomGenerator random() {
    return resources.random;
  }

  @Override
  public Domain openDomain(Device device) throws VerbsException {
    requireOpen();
    var domain = new BudgetedDomain(resources, this, device);
    domains.add(domain);
    return domain;
  }

  @Override
  public StatusRow metrics(String kind, String name) {
    var row = new StatusRow(kind, name, shard::now);
    if (!closed) {
      rows.add(row);
      resources.rows.add(row);
    }
    return row;
  }

  @Override
  public Scope child(Consumer<IOException> onChildFault) {
    requireOpen();
    var child = new RevocableScope(resources, this, owner, onChildFault);
    children.add(child);
    return child;
  }

  @Override
  public void onClose(Runnable action) {
    requireOpen();
    closeActions.add(action);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the scope of " + owner + " is closed");
    }
  }

  @Override
  public void close() {
    closed = true;
    onFault = null;
    if (released || inUse.getAsBoolean()) {
      return;
    }
    released = true;
    List.copyOf(children).forEach(RevocableScope::close);
    rows.forEach(StatusRow::freeze);
    closeActions.reversed().forEach(this::cleanUp);
    domains.reversed().forEach(domain -> cleanUp(domain::close));
    List.copyOf(scheduled).forEach(ScopedTimer::cancel);
    rows.forEach(resources.ledger::retire);
    rows.forEach(resources.rows::remove);
    closeActions.clear();
    domains.clear();
    rows.clear();
    if (parent != null) {
      parent.children.remove(this);
    }
  }

  /** One step of closing. If it fails, the others still run. */
  private void cleanUp(Runnable step) {
    try {
      step.run();
    } catch (Throwable fault) {
      report(fault);
    }
  }

  private final class ScopedTimer implements Timer {
    private final Timer timer;
    private int place = -1;

    ScopedTimer(Runnable action) {
      timer =
          shard.timer(
              () -> {
                cancel();
                run(action);
              });
    }

    @Override
    public void schedule(long delayNs) {
      if (!closed) {
        timer.schedule(delayNs);
        if (place < 0) {
          place = scheduled.size();
          scheduled.add(this);
        }
      }
    }

    @Override
    public void cancel() {
      timer.cancel();
      if (place >= 0) {
        ScopedTimer last = scheduled.getLast();
        scheduled.set(place, last);
        last.place = place;
        scheduled.removeLast();
        place = -1;
      }
    }

    @Override
    public boolean isScheduled() {
      return timer.isScheduled();
    }
  }
}
