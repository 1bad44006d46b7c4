package io.proverb.core.connection;

import io.proverb.plugin.StreamTransport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stream whose transport is called inside the shard.
 *
 * @param <T> the kind of transport
 */
class LockedPath<T extends StreamTransport> extends CopyingPath {
  private final BufferViews sources = new BufferViews();
  private final BufferViews targets = new BufferViews();
  private @Nullable T transport;

  LockedPath(Session session, T transport) {
    super(session);
    this.transport = transport;
  }

  /** The transport of a session that has not been released. */
  final T transport() {
    return Objects.requireNonNull(transport);
  }

  @Override
  final int readTransport(ByteBuffer target) throws IOException {
    MemorySegment view = targets.of(target);
    long offset = BufferViews.offsetOf(target);
    int count;
    shard.enter();
    try {
      shard.poller().onCall();
      do {
        session.requireOpen();
        count = inputShut ? -1 : transport().read(view, offset, Math.min(target.remaining(), STEP));
      } while (count == 0 && input.await());
      target.position(target.position() + Math.max(0, count));
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      shard.leave();
    }
    return count;
  }

  @Override
  final int write(ByteBuffer source) throws IOException {
    MemorySegment view = sources.of(source);
    long offset = BufferViews.offsetOf(source);
    int count;
    shard.enterToCopy(source.remaining());
    try {
      shard.poller().onCall();
      do {
        requireOutput();
        count = transport().write(view, offset, Math.min(source.remaining(), STEP));
      } while (count == 0 && awaitRoom());
      source.position(source.position() + count);
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      shard.leave();
    }
    return count;
  }

  final boolean awaitRoom() throws InterruptedIOException {
    boolean again = output.await();
    if (!again) {
      session.noteShortWrite();
    }
    return again;
  }

  @Override
  final int availableInTransport() throws IOException {
    shard.enter();
    try {
      shard.poller().assist();
      return session.isOpen() ? transport().available() : 0;
    } catch (RuntimeException | Error fault) {
      throw session.fault(fault);
    } finally {
      shard.leave();
    }
  }

  @Override
  final void sendEnd() throws IOException {
    transport().shutdownOutput();
  }

  @Override
  public final void close() {
    transport().close();
  }

  @Override
  public final void abort() {
    transport().abort();
  }

  @Override
  public final long undelivered() {
    return transport().undelivered();
  }

  @Override
  public final void detach() {
    super.detach();
    transport = null;
  }
}
