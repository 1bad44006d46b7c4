package io.proverb.core.connection;

import io.proverb.core.poll.EventSource;
import io.proverb.core.shard.Poller;
import io.proverb.core.shard.WaitStrategy;
import io.proverb.core.shard.Waits;
import io.proverb.plugin.ConcurrentStream;
import io.proverb.verbs.WakeUpBoost;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A stream with shared cursors. Reading and writing take no shard, and a platform thread sleeps on
 * the cursor.
 */
final class ConcurrentPath extends StreamPath implements EventSource.Probe {
  private final Wait forBytes = new Wait(input, EventSource.READABLE);
  private final Wait forRoom = new Wait(output, EventSource.WRITABLE);

  /** Threads that are looking at the stream without having a direction. */
  private final AtomicInteger onlookers = new AtomicInteger();

  private @Nullable ConcurrentStream stream;

  ConcurrentPath(Session session, ConcurrentStream stream) {
    super(session);
    this.stream = stream;
  }

  /**
   * The stream, for a thread that is inside the shard, or found the session open once counted as a
   * user.
   */
  private ConcurrentStream stream() {
    return Objects.requireNonNull(stream);
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    int lent = lendReadable();
    if (lent <= 0) {
      return lent;
    }
    int count = copyOut(target, lent);
    boolean wraps = input.loan.offset() + count == input.buffer().capacity();
    if (wraps && target.hasRemaining() && stream().available() > 0) {
      count += copyOut(target, stream().lendReadable(input.loan));
    }

    return count;
  }

  private int copyOut(ByteBuffer target, int lent) throws IOException {
    int copied = 0;
    try {
      int count = Math.clamp(lent, 0, Math.min(target.remaining(), STEP));
      target
          .put(target.position(), input.buffer(), input.loan.offset(), count)
          .position(target.position() + count);
      copied = count;
    } finally {
      consume(copied);
    }
    return copied;
  }

  @Override
  int write(ByteBuffer source) throws IOException {
    int room = lendWritable(Math.min(source.remaining(), STEP));
    if (room == 0) {
      return 0;
    }
    int copied = 0;
    try {
      output.buffer().put(output.loan.offset(), source, source.position(), room);
      copied = room;
    } finally {
      commit(copied, true);
    }
    source.position(source.position() + room);
    return room;
  }

  @Override
  int lendReadable() throws IOException {
    try {
      int count;
      do {
        session.requireOpen();
        count = inputShut ? -1 : stream().lendReadable(input.loan);
      } while (count == 0 && forBytes.await());
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  @Override
  void consume(int count) throws IOException {
    try {
      stream().consume(count);
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  @Override
  int lendWritable(int wanted) throws IOException {
    try {
      int count;
      do {
        requireOutput();
        count = stream().lendWritable(output.loan, wanted);
      } while (count == 0 && forRoom.await());
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  @Override
  int commit(int count, boolean whole) throws IOException {
    try {
      stream().commit(count);
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  @Override
  int available() {
    onlookers.incrementAndGet();
    try {
      return session.isOpen() ? stream().available() : 0;
    } finally {
      stopLooking();
    }
  }

  @Override
  int peek() {
    if (ready(EventSource.READABLE) == 0) {
      session.events.expect(this, EventSource.READABLE);
      return 0;
    }
    return available() > 0 ? 1 : peekAsReader();
  }

  /**
   * Either the stream has ended, or another thread has just taken its bytes. Only a reader can
   * tell.
   */
  private int peekAsReader() {
    try {
      if (!input.begin(Waits.NO_WAIT)) {
        return session.isOpen() ? 0 : -1;
      }
      try {
        int count = lendReadable();
        if (count > 0) {
          consume(0);
        }
        return count;
      } finally {
        input.end();
      }
    } catch (IOException _) {
      return -1;
    }
  }

  @Override
  boolean isWritable() {
    boolean room = ready(EventSource.WRITABLE) != 0;
    if (!room) {
      session.events.expect(this, EventSource.WRITABLE);
    }
    return room;
  }

  @Override
  public int ready(int events) {
    onlookers.incrementAndGet();
    try {
      return ((events & EventSource.READABLE) != 0 && forBytes.isOver() ? EventSource.READABLE : 0)
          | ((events & EventSource.WRITABLE) != 0 && forRoom.isOver() ? EventSource.WRITABLE : 0);
    } finally {
      stopLooking();
    }
  }

  @Override
  public void requestSignals(int events) {
    onlookers.incrementAndGet();
    try {
      if ((events & EventSource.READABLE) != 0 && session.isOpen()) {
        stream().requestReadableSignal();
      }
      if ((events & EventSource.WRITABLE) != 0 && session.isOpen()) {
        session.noteShortWrite();
        stream().requestWritableSignal();
      }
    } finally {
      stopLooking();
    }
  }

  private void stopLooking() {
    onlookers.decrementAndGet();
    if (session.heldBack) {
      shard.execute(session::resume);
    }
  }

  @Override
  public boolean isInUse() {
    return super.isInUse() || onlookers.get() > 0;
  }

  @Override
  public void wakeReader() {
    if (forBytes.asleep) {
      stream().wakeReader();
    }
  }

  @Override
  public void wakeWriter() {
    if (forRoom.asleep) {
      stream().wakeWriter();
    }
  }

  @Override
  void sendEnd() throws IOException {
    stream().shutdownOutput();
  }

  @Override
  public void close() {
    stream().close();
  }

  @Override
  public void abort() {
    stream().abort();
  }

  @Override
  public long undelivered() {
    return stream().undelivered();
  }

  @Override
  public void detach() {
    super.detach();
    stream = null;
  }

  /** The waiting of whichever thread has one direction. */
  private final class Wait implements WaitStrategy.Source {
    private final Direction direction;
    private final int event;
    private final boolean reads;
    private @Nullable InterruptHook hook;
    private volatile boolean asleep;

    Wait(Direction direction, int event) {
      this.direction = direction;
      this.event = event;
      reads = event == EventSource.READABLE;
    }

    boolean isOver() {
      return !session.isOpen()
          || (reads ? stream().isReadable() || inputShut : stream().isWritable() || outputShut);
    }

    @Override
    public WaitStrategy.Found poll(long spunNs) {
      return isOver() ? WaitStrategy.Found.READY : WaitStrategy.Found.NOTHING;
    }

    /** False means that the call may not wait. */
    boolean await() throws InterruptedIOException {
      long timeoutNs = direction.leftNs;
      if (timeoutNs < 0) {
        session.events.expect(ConcurrentPath.this, event);
        return false;
      }
      Waits.check(timeoutNs, direction.verb);
      long startNs = Waits.start(shard, timeoutNs);
      shard.counters().spins().increment();
      if (!direction.signal.strategy().spin(this, timeoutNs)) {
        long leftNs = Waits.left(shard, timeoutNs, startNs);
        if (shard.poller().mayBlockThread()) {
          sleepOnCursor(leftNs);
        } else {
          sleepInShard(leftNs);
        }
      }
      direction.leftNs = Waits.left(shard, timeoutNs, startNs);
      return true;
    }

    private void sleepOnCursor(long leftNs) {
      if (hook == null || !hook.isOpen()) {
        hook =
            new InterruptHook(
                () ->
                    shard.runOrExecute(reads ? session::signalReadable : session::signalWritable));
      }
      shard.counters().sleeps().increment();
      shard.poller().addSleeper();
      asleep = true;
      WakeUpBoost boost = direction.signal.strategy().boost();
      hook.arm();
      try {
        if (boost != null) {
          boost.begin();
        }
        if (leftNs > 0 && !isOver()) {
          if (reads) {
            stream().awaitReadable(leftNs);
          } else {
            stream().awaitWritable(leftNs);
          }
        }
      } finally {
        if (boost != null) {
          boost.end();
        }
        hook.disarm();
        asleep = false;
        shard.poller().removeSleeper();
      }
    }

    private void sleepInShard(long leftNs) {
      shard.enter();
      try {
        requestSignals(event);
        if (!isOver()) {
          shard.await(direction.signal, Poller.Manner.SLEEP, leftNs);
        }
      } finally {
        shard.leave();
      }
    }
  }
}
