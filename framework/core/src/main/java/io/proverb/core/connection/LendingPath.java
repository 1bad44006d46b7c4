package io.proverb.core.connection;

import io.proverb.plugin.LendingStream;
import io.proverb.plugin.Loan;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A stream that is called inside the shard, and whose rings are lent to the caller outside it. */
final class LendingPath extends LockedPath<LendingStream> {
  /** From this size on, a read copies outside the shard, where it holds up no other call. */
  private static final int LARGE_READ = 16 << 10;

  private final Loan lookAhead = new Loan();
  private boolean inputLent;
  private boolean outputLent;

  LendingPath(Session session, LendingStream transport) {
    super(session, transport);
  }

  @Override
  int read(ByteBuffer target) throws IOException {
    int start = target.position();
    shard.enter();
    try {
      int lent = borrowReadable();
      if (lent <= 0) {
        return lent;
      }
      // The second piece is where the ring wraps.
      for (int pieces = 2;
          lent > 0;
          lent = --pieces > 0 && target.hasRemaining() ? borrowMore() : 0) {
        copyOut(target, Math.min(lent, target.remaining()));
      }
      return target.position() - start;
    } finally {
      shard.leave();
    }
  }

  private int borrowMore() throws IOException {
    input.stopWaiting();
    return session.isOpen() && transport().available() > 0 ? borrowReadable() : 0;
  }

  private void copyOut(ByteBuffer target, int count) throws IOException {
    int copied = 0;
    boolean outside = count >= LARGE_READ;
    if (outside) {

      session.resources.pin(input);
      shard.leave();
    }
    try {
      target
          .put(target.position(), input.buffer(), input.loan.offset(), count)
          .position(target.position() + count);
      copied = count;
    } finally {
      if (outside) {
        shard.enter();
        session.resources.unpin(input);
      }
      giveBack(copied);
    }
  }

  private int borrowReadable() throws IOException {
    try {
      shard.poller().onCall();
      int count;
      do {
        session.requireOpen();
        count = inputShut ? -1 : transport().lendReadable(input.loan);
      } while (count == 0 && input.await());
      inputLent = count > 0;
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  private void giveBack(int count) throws IOException {
    inputLent = false;
    try {
      if (!session.scope().isClosed()) {
        transport().consume(count);
      }
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    }
  }

  @Override
  int lendReadable() throws IOException {
    shard.enter();
    try {
      int count = borrowReadable();
      if (count > 0) {
        session.resources.pin(input);
      }
      return count;
    } finally {
      shard.leave();
    }
  }

  @Override
  void consume(int count) throws IOException {
    shard.enter();
    try {
      session.resources.unpin(input);
      giveBack(count);
    } finally {
      shard.leave();
    }
  }

  @Override
  int lendWritable(int wanted) throws IOException {
    shard.enter();
    try {
      shard.poller().onCall();
      int count;
      do {
        requireOutput();
        count = transport().lendWritable(output.loan, wanted);
      } while (count == 0 && awaitRoom());
      if (count > 0) {
        outputLent = true;
        session.resources.pin(output);
      }
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      shard.leave();
    }
  }

  @Override
  int commit(int count, boolean whole) throws IOException {
    shard.enter();
    try {
      outputLent = false;
      if (session.scope().isClosed()) {
        session.requireOpen();
      }
      transport().commit(count);
      return count;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      session.resources.unpin(output);
      shard.leave();
    }
  }

  @Override
  int peek() {
    shard.enter();
    try {
      int count = lookAhead();
      if (count == 0 && !session.events.hasSubscriber()) {
        shard.poller().assist();
        count = lookAhead();
      }
      return count;
    } catch (IOException _) {
      return -1;
    } catch (RuntimeException | Error fault) {
      session.scope().fault(fault);
      return -1;
    } finally {
      shard.leave();
    }
  }

  private int lookAhead() throws IOException {
    session.requireOpen();
    int count = inputLent ? 1 : transport().lendReadable(lookAhead);
    if (count > 0 && !inputLent) {
      lookAhead.set(MemorySegment.NULL, 0);
      transport().consume(0);
    }
    return count;
  }

  @Override
  boolean isWritable() {
    shard.enter();
    try {
      if (!hasRoom()) {
        shard.poller().assist();
      }
      boolean room = hasRoom();
      if (!room) {
        session.noteShortWrite();
      }
      return room;
    } catch (RuntimeException | Error fault) {
      session.scope().fault(fault);
      return true;
    } finally {
      shard.leave();
    }
  }

  private boolean hasRoom() {
    return !session.isOpen() || outputShut || outputLent || transport().isWritable();
  }
}
