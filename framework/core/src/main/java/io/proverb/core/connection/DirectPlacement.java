package io.proverb.core.connection;

import io.proverb.BufferDescriptor;
import io.proverb.DirectBuffer;
import io.proverb.Grant;
import io.proverb.Transfer;
import io.proverb.core.resource.ResourceTracker;
import io.proverb.core.shard.Shard;
import io.proverb.core.shard.Waits;
import io.proverb.core.status.Ledger;
import io.proverb.plugin.Metrics;
import io.proverb.plugin.Placement;
import io.proverb.verbs.Access;
import io.proverb.verbs.MemoryRegion;
import io.proverb.verbs.MemoryWindow;
import io.proverb.verbs.Opcode;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's direct buffers, grants and transfers. Memory is freed only once the device is
 * done with it.
 */
final class DirectPlacement {
  private final Session session;
  private final ResourceTracker resources;
  private final Shard shard;
  private final PieceCopier pieces;
  private final Supplier<@Nullable BooleanSupplier> pendingCopy = this::pendingCopy;
  private final Set<Buffer> buffers = new LinkedHashSet<>();
  private final int maxTransferSize;
  private final Map<Integer, Window> windowsByKey = new HashMap<>();
  private final Set<Operation> running = new LinkedHashSet<>();
  private final Metrics.Counter invalidatedByPeer;
  private final Metrics.Counter placedBytes;
  private @Nullable Placement plugin;

  DirectPlacement(
      Session session, ResourceTracker resources, PieceCopier pieces, @Nullable Placement plugin) {
    this.pieces = pieces;
    this.session = session;
    this.resources = resources;
    this.shard = session.shard;
    this.plugin = plugin;
    maxTransferSize = plugin == null ? 0 : plugin.maxTransferSize();
    invalidatedByPeer = session.metrics().counter("grants-invalidated-by-peer");
    placedBytes = session.metrics().counter(Ledger.PLACED_BYTES);
    session.metrics().gauge("grants", windowsByKey::size);
  }

  int maxTransferSize() {
    return maxTransferSize;
  }

  DirectBuffer allocate(long size) throws IOException {
    shard.enter();
    try {
      return new Buffer(plugin().domain().allocate(size, Access.LOCAL));
    } finally {
      shard.leave();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  Transfer start(
      Opcode direction, List<BufferDescriptor> ranges, DirectBuffer local, long offset, int length)
      throws IOException {
    if (!(local instanceof Buffer buffer) || buffer.owner() != this) {
      throw new IllegalArgumentException("the buffer belongs to another connection");
    }
    if (length > maxTransferSize) {
      throw new IllegalArgumentException(
          "one transfer moves at most " + maxTransferSize + " bytes, not " + length);
    }
    shard.enter();
    try {
      Placement placement = plugin();
      buffer.check(offset, length);
      var operation = new Operation(buffer, null, length);
      if (length == 0) {
        operation.succeeded();
      } else if (direction == Opcode.READ) {
        session.scope().run(() -> placement.read(ranges, buffer.region, offset, operation));
      } else {
        session.scope().run(() -> placement.write(ranges, buffer.region, offset, operation));
      }
      pieces.finish(length, pendingCopy);
      return operation;
    } finally {
      shard.leave();
    }
  }

  private @Nullable BooleanSupplier pendingCopy() {
    return plugin == null ? null : plugin.pendingCopy();
  }

  void onInvalidated(int key) {
    Window window = windowsByKey.get(key);
    if (window != null) {
      window.invalidatedByPeer = true;
      invalidatedByPeer.add(1);
    }
  }

  /** The application has closed the connection. Transfers that have begun go on. */
  void closeBuffers() {
    List.copyOf(buffers).forEach(Buffer::close);
  }

  /** The scope has closed. The application's buffers keep their contents until it closes them. */
  void onEnded(IOException cause) {
    plugin = null;
    List.copyOf(running).forEach(operation -> operation.failed(cause));
  }

  private Placement plugin() throws IOException {
    session.requireOpen();
    if (plugin == null) {
      throw new UnsupportedOperationException(session.info.scheme() + " has no direct placement");
    }
    return plugin;
  }

  private final class Buffer implements DirectBuffer {
    private final MemoryRegion region;
    private final MemorySegment memory;
    private final Runnable letGo;
    private final Set<Window> windows = new LinkedHashSet<>();
    private int operations;
    private boolean closed;

    Buffer(MemoryRegion region) {
      this.region = region;
      this.memory = region.memory();
      this.letGo = resources.hold(region);
      buffers.add(this);
    }

    DirectPlacement owner() {
      return DirectPlacement.this;
    }

    void check(long offset, int length) {
      if (closed) {
        throw new IllegalStateException("the buffer is closed");
      }
      if (offset < 0 || length < 0 || offset > memory.byteSize() - length) {
        throw new IllegalArgumentException(
            "%d bytes from offset %d are outside a buffer of %d"
                .formatted(length, offset, memory.byteSize()));
      }
    }

    @Override
    public MemorySegment memory() {
      return memory;
    }

    @Override
    public Grant grantRead(long offset, int length) throws IOException {
      return grant(offset, length, Access.REMOTE_READ);
    }

    @Override
    public Grant grantWrite(long offset, int length) throws IOException {
      return grant(offset, length, Access.REMOTE_WRITE);
    }

    private Grant grant(long offset, int length, Access access) throws IOException {
      shard.enter();
      try {
        Placement placement = plugin();
        check(offset, length);
        if (length == 0) {
          throw new IllegalArgumentException("a grant needs at least one byte");
        }
        var window =
            new Window(
                this, placement.domain().createWindow(region, offset, length, access), length);
        if (window.verbs.needsBind()) {
          window.bind(placement);
        }
        return window;
      } finally {
        shard.leave();
      }
    }

    @Override
    public void close() {
      shard.run(
          () -> {
            closed = true;
            List.copyOf(windows).forEach(Window::revoke);
            freeWhenUnused();
          });
    }

    void freeWhenUnused() {
      if (closed && operations == 0 && buffers.remove(this)) {
        letGo.run();
        if (plugin != null) {
          plugin.domain().free(region);
        }
      }
    }
  }

  private final class Window implements Grant {
    private final Buffer buffer;
    private final MemoryWindow verbs;
    private final BufferDescriptor descriptor;
    private volatile boolean invalidatedByPeer;
    private boolean binding;
    private boolean revoked;

    Window(Buffer buffer, MemoryWindow verbs, int length) {
      this.buffer = buffer;
      this.verbs = verbs;
      descriptor = new BufferDescriptor(verbs.address(), verbs.remoteKey(), length);
      buffer.windows.add(this);
      windowsByKey.put(descriptor.token(), this);
    }

    void bind(Placement placement) throws IOException {
      binding = true;
      var operation = new Operation(buffer, this, 0);
      session.scope().run(() -> placement.bind(verbs, operation));
      try {
        operation.awaitInside(Shard.FOREVER);
      } catch (IOException e) {
        revoke();
        throw e;
      }
    }

    void onBindEnded() {
      binding = false;
      if (revoked) {
        revoke();
      }
    }

    void revoke() {
      revoked = true;
      if (!binding && buffer.windows.remove(this)) {
        windowsByKey.remove(descriptor.token(), this);
        verbs.close();
      }
    }

    @Override
    public BufferDescriptor descriptor() {
      return descriptor;
    }

    @Override
    public boolean wasInvalidatedByPeer() {
      return invalidatedByPeer;
    }

    @Override
    public void close() {
      shard.run(this::revoke);
    }
  }

  /** A read, write or bind. */
  private final class Operation implements Transfer, Placement.Outcome {
    private final Buffer buffer;
    private final @Nullable Window bound;
    private final int length;
    private @Nullable IOException failure;
    private volatile boolean done;

    Operation(Buffer buffer, @Nullable Window bound, int length) {
      this.length = length;
      this.buffer = buffer;
      this.bound = bound;
      buffer.operations++;
      running.add(this);
    }

    @Override
    public void succeeded() {
      end(null);
    }

    @Override
    public void failed(IOException cause) {
      end(cause);
    }

    private void end(@Nullable IOException cause) {
      if (running.remove(this)) {
        placedBytes.add(cause == null ? length : 0);
        failure = cause;
        done = true;
        buffer.operations--;
        if (bound != null) {
          bound.onBindEnded();
        }
        buffer.freeWhenUnused();
        session.signalTransferDone();
      }
    }

    @Override
    public boolean isDone() {
      return done;
    }

    @Override
    public void await() throws IOException {
      await(Shard.FOREVER);
    }

    @Override
    public void await(Duration timeout) throws IOException {
      await(Waits.nanos(timeout));
    }

    private void await(long timeoutNs) throws IOException {
      shard.enter();
      try {
        awaitInside(timeoutNs);
      } finally {
        shard.leave();
      }
    }

    void awaitInside(long timeoutNs) throws IOException {
      for (long leftNs = timeoutNs; !done; ) {
        session.requireOpen();
        leftNs = Waits.await(shard, session.transferDone, leftNs, "the transfer");
      }
      if (failure != null) {
        throw failure;
      }
    }
  }
}
