package io.proverb.core.resource;

import io.proverb.plugin.Metrics;
import io.proverb.plugin.Scope;
import io.proverb.plugin.SlotPool;
import io.proverb.plugin.Task;
import io.proverb.verbs.MemoryRegion;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The work-request pool: a stack of free slots, and a line of claimants for each priority. */
@SuppressWarnings({"EnumOrdinal", "ReferenceEquality"})
final class FairSlotPool implements SlotPool {
  private static final int CACHE_LINE = 64;

  private final @Nullable MemoryRegion buffers;
  private final long stride;
  private final int[] free;
  private final boolean[] taken;
  private final Line[] lines =
      Stream.of(Priority.values()).map(_ -> new Line()).toArray(Line[]::new);
  private final Task serving;
  private final Metrics metrics;
  private final Metrics.Counter waits;
  private int available;
  private int waiting;
  private int lowestServed = Priority.DATA.ordinal();

  FairSlotPool(
      Scope scope, Metrics metrics, int slots, @Nullable MemoryRegion buffers, long stride) {
    this.buffers = buffers;
    this.stride = stride;
    this.metrics = metrics;
    free = IntStream.range(0, slots).map(i -> slots - 1 - i).toArray();
    taken = new boolean[slots];
    available = slots;
    serving = scope.task(this::serve);
    waits = metrics.counter("waits");
    metrics.gauge("slots", this::size);
    metrics.gauge("slots-in-use", () -> size() - available);
    metrics.gauge("waiting", () -> waiting);
    metrics.gauge("bytes", () -> stride * slots);
  }

  /** Buffers start on cache lines of their own, since a peer may be filling the next one. */
  static long strideFor(int bufferSize) {
    return Math.ceilDiv((long) bufferSize, CACHE_LINE) * CACHE_LINE;
  }

  @Override
  public int size() {
    return free.length;
  }

  @Override
  public int available() {
    return available;
  }

  @Override
  public MemoryRegion region() {
    if (buffers == null) {
      throw new IllegalStateException("this pool has no buffers");
    }
    return buffers;
  }

  @Override
  public long offset(int slot) {
    return Objects.checkIndex(slot, free.length) * stride;
  }

  @Override
  public Claimant claimant(Priority priority, Runnable onTurn) {
    return new Claim(priority.ordinal(), onTurn);
  }

  @Override
  public void release(int slot) {
    if (!taken[slot]) {
      throw new IllegalStateException("slot " + slot + " was released twice");
    }
    taken[slot] = false;
    free[available++] = slot;
    serveSoon();
  }

  @Override
  public void serveDownTo(Priority lowest) {
    lowestServed = lowest.ordinal();
    serveSoon();
  }

  @Override
  public void reportPosted(IntSupplier posted) {
    metrics.gauge("slots-posted", posted::getAsInt);
    metrics.gauge("slots-in-use", () -> size() - available - posted.getAsInt());
  }

  private void serveSoon() {
    if (waiting > 0 && available > 0) {
      serving.request();
    }
  }

  /** Gives one turn, and asks to run again. That way it stops if a claimant closes the scope. */
  private void serve() {
    Claim next = available > 0 ? front(lowestServed) : null;
    if (next != null) {
      next.answered = false;
      next.onTurn.run();
      if (!next.answered) {
        next.withdraw();
      }
      serveSoon();
    }
  }

  private @Nullable Claim front(int lowest) {
    for (int priority = 0; priority <= lowest; priority++) {
      if (lines[priority].first != null) {
        return lines[priority].first;
      }
    }
    return null;
  }

  private static final class Line {
    private @Nullable Claim first;
    private @Nullable Claim last;
  }

  private final class Claim implements Claimant {
    private final int priority;
    private final Runnable onTurn;
    private @Nullable Claim ahead;
    private @Nullable Claim behind;
    private boolean inLine;
    private boolean answered;

    Claim(int priority, Runnable onTurn) {
      this.priority = priority;
      this.onTurn = onTurn;
    }

    @Override
    public int tryTake() {
      answered = true;
      Claim front = waiting == 0 ? null : front(priority);
      if (available == 0 || priority > lowestServed || (front != null && front != this)) {
        join();
        return NONE;
      }
      withdraw();
      int slot = free[--available];
      taken[slot] = true;
      return slot;
    }

    private void join() {
      if (inLine) {
        return;
      }
      Line line = lines[priority];
      inLine = true;
      waiting++;
      waits.add(1);
      ahead = line.last;
      if (ahead == null) {
        line.first = this;
      } else {
        ahead.behind = this;
      }
      line.last = this;
    }

    @Override
    public void withdraw() {
      if (!inLine) {
        return;
      }
      Line line = lines[priority];
      inLine = false;
      waiting--;
      if (ahead == null) {
        line.first = behind;
      } else {
        ahead.behind = behind;
      }
      if (behind == null) {
        line.last = ahead;
      } else {
        behind.ahead = ahead;
      }
      ahead = null;
      behind = null;
      serveSoon();
    }
  }
}
